"""Between a launcher's declared controls and the four things that any launcher does to a ball."""

from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from tt_launcher_driver.controls import Control, Setting

PROPELLING = {"top_wheel", "bottom_wheel", "speed"}
SLOWEST_WHEEL = 0.03


class Effects(NamedTuple):
    speed: float  # 0 to 1
    spin: float  # -1 to 1; with two wheels, how much faster the top one is
    pan: float  # -1 to 1
    tilt: float


def unaimable(controls: Sequence[Control]) -> str:
    """Why a launcher cannot place its feeds; empty if it can."""
    has = {"speed" if control.effect in PROPELLING else control.effect for control in controls}
    missing = [effect for effect in ("speed", "pan", "tilt") if effect not in has]
    return f"a drill cannot aim this launcher: it has no control of {' or '.join(missing)}" if missing else ""


def effects_of(controls: Sequence[Control], setting: Setting) -> Effects:
    shares = {control.effect: control.share(setting[control.name]) for control in controls}
    speed = mean(share for effect, share in shares.items() if effect in PROPELLING)
    spin = shares.get("top_wheel", 0.0) - shares.get("bottom_wheel", 0.0) + 2 * shares.get("spin", 0.5) - 1
    return Effects(speed, spin, 2 * shares["pan"] - 1, 2 * shares["tilt"] - 1)


def setting_for(controls: Sequence[Control], wanted: Effects) -> Setting:
    """The spin gives way where the launcher has too little of it, or none."""
    has = {control.effect for control in controls}
    spun_by_wheels = {"top_wheel", "bottom_wheel"} <= has and "spin" not in has
    room = min(wanted.speed - SLOWEST_WHEEL, 1 - wanted.speed) * spun_by_wheels
    apart = min(max(wanted.spin / 2, -room), room)
    shares = {
        "top_wheel": wanted.speed + apart,
        "bottom_wheel": wanted.speed - apart,
        "speed": wanted.speed,
        "spin": (wanted.spin + 1) / 2,
        "pan": (wanted.pan + 1) / 2,
        "tilt": (wanted.tilt + 1) / 2,
    }
    return {one.name: one.at(shares[one.effect]) if one.effect in shares else one.usual for one in controls}
