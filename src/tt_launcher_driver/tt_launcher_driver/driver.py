"""What every launcher driver does. A driver never blocks: it yields wherever it has to wait."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Protocol, TypeVar

from tt_core import clock

Result = TypeVar("Result")
Steps = Generator[None, None, Result]
LEAST_WHEELS = 0.1  # both together; the Robo-Pong's own app throws no slower


def wait(seconds: float) -> Steps[None]:
    end_s = clock.now_s() + seconds
    while clock.now_s() < end_s:
        yield


@dataclass(frozen=True)
class Setting:
    """A launcher's raw controls. What they do to a ball is learnt, not known."""

    top: float = 0.0  # wheel speeds, 0 to 1
    bottom: float = 0.0
    pan: float = 0.0  # -1 to 1
    tilt: float = 0.0

    def fault(self) -> str:
        """Why no ball may be thrown like this; empty if one may."""
        for name, lowest in (("top", 0), ("bottom", 0), ("pan", -1), ("tilt", -1)):
            if not lowest <= (value := getattr(self, name)) <= 1:
                return f"{name} must be from {lowest} to 1, not {value:g}"
        if self.top + self.bottom < LEAST_WHEELS:
            return f"top and bottom must add up to at least {LEAST_WHEELS}, or the ball sticks in the wheels"
        return ""


class Driver(Protocol):
    """Any step may raise `LinkError`, and any may be the last: a stop abandons the rest."""

    baud: int
    keep_alive_s: float
    stop_commands: list[bytes]

    def connect(self) -> Steps[None]: ...

    def ping(self, turning: bool) -> Steps[None]: ...

    def aim(self, setting: Setting, previous: Setting | None) -> Steps[None]:
        """Set the wheels and head, and end when they are there. With no `previous` the wheels are still."""

    def throw(self) -> Steps[bool]:
        """Whether there was a ball to throw."""
