"""What every launcher driver does. A driver yields wherever it has to wait for the launcher."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import Any, ClassVar, TypeVar

from tt_core import clock
from tt_core.settings import Settings
from tt_launcher_driver.controls import Control, Setting
from tt_launcher_driver.guard import LastResort

Result = TypeVar("Result")
Steps = Generator[None, None, Result]
WRITE_TIMEOUT_S = 0.5  # the longest that a driver may block


class LinkError(Exception):
    """The launcher did not answer as it should, or is gone."""


def wait(seconds: float) -> Steps[None]:
    end_s = clock.now_s() + seconds
    while clock.now_s() < end_s:
        yield


class Driver(ABC):
    """Any step may raise `LinkError`, and any may be the last: a stop abandons the rest.

    A class is found by its entry point in the group `tt.launchers`, whose name is the launcher's.
    """

    title: ClassVar[str] = ""  # for menus; its name if empty
    controls: ClassVar[tuple[Control, ...]]
    # Its fields become parameters of the launcher's node, and start with the launcher's name.
    settings_model: ClassVar[type[Settings]] = Settings
    keep_alive_s: ClassVar[float]  # between pings, while it is armed and throws nothing

    def __init__(self, port: str, settings: Any) -> None:
        """Touches no hardware. An empty `port` is the driver's usual one."""
        self.port, self.settings = port, settings

    def check(self) -> None:  # noqa: B027 - most have nothing to check
        """Raises `InputError` if it is already clear that it can never connect."""

    @abstractmethod
    def connect(self) -> Steps[None]: ...

    def idle(self) -> Steps[None]:
        """Keeps the link up while the launcher is disarmed. It must move nothing."""
        yield from ()

    @abstractmethod
    def ping(self, turning: bool) -> Steps[None]: ...

    @abstractmethod
    def aim(self, setting: Setting, previous: Setting | None) -> Steps[None]:
        """Set the wheels and head, and end when they are there. With no `previous` the wheels are still."""

    @abstractmethod
    def throw(self) -> Steps[bool]:
        """Sends the command for one ball in its first step, and never again. Whether there was a ball."""

    @abstractmethod
    def stop(self) -> bool:
        """Stops the wheels now, without waiting for a reply. False if there is no link to do it by."""

    @abstractmethod
    def last_resort(self) -> LastResort:
        """How another process can stop the wheels, if this one dies or hangs."""

    @abstractmethod
    def close(self) -> None:
        """Drops the link, whatever state it is in. `connect` may follow."""
