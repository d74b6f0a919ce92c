"""A launcher's controls, as its driver declares them. What they do to a ball in numbers is learnt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Effect = Literal["top_wheel", "bottom_wheel", "speed", "spin", "pan", "tilt", "none"]
Setting = Mapping[str, float]  # a value for each control, by its name
LEAST_WHEELS = 0.1  # of two wheels' shares together; the Robo-Pong's own app throws no slower


@dataclass(frozen=True)
class Control:
    name: str
    effect: Effect  # what grows with it; aiming leaves a control with `none` at `usual`
    lowest: float
    highest: float
    usual: float  # for a throw that does not name it

    def share(self, value: float) -> float:
        """From 0 at its lowest to 1 at its highest."""
        return (value - self.lowest) / (self.highest - self.lowest)

    def at(self, share: float) -> float:
        return min(max(self.lowest + share * (self.highest - self.lowest), self.lowest), self.highest)


TWO_WHEELS = (
    Control("top", "top_wheel", 0.0, 1.0, 0.3),
    Control("bottom", "bottom_wheel", 0.0, 1.0, 0.3),
    Control("pan", "pan", -1.0, 1.0, 0.0),
    Control("tilt", "tilt", -1.0, 1.0, 0.3),
)


def completed(controls: Sequence[Control], setting: Setting) -> Setting:
    return {control.name: control.usual for control in controls} | dict(setting)


def fault(controls: Sequence[Control], setting: Setting) -> str:
    """Why no ball may be thrown like this; empty if one may."""
    known, setting = {control.name: control for control in controls}, completed(controls, setting)
    for name, value in setting.items():
        if (control := known.get(name)) is None:
            return f"this launcher has no control {name!r}; it has {', '.join(known)}"
        if not control.lowest <= value <= control.highest:
            return f"{name} must be from {control.lowest:g} to {control.highest:g}, not {value:g}"
    wheels = [control for control in controls if control.effect in ("top_wheel", "bottom_wheel")]
    if len(wheels) == 2 and sum(wheel.share(setting[wheel.name]) for wheel in wheels) < LEAST_WHEELS:
        names = " and ".join(wheel.name for wheel in wheels)
        return (
            f"{names} must add up to at least {LEAST_WHEELS} of one's range, or the ball sticks in the wheels"
        )
    return ""
