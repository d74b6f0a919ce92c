"""A driver behind the safety rules. It may be called from several threads."""

import threading
import time
from contextlib import suppress
from typing import Literal

from tt_launcher_driver.driver import Driver, Halted, LinkError, Setting, Wire
from tt_launcher_driver.maestro import Maestro
from tt_launcher_driver.robopong import RoboPong
from tt_launcher_driver.settings import LauncherSettings

State = Literal["disconnected", "disarmed", "armed", "stopped"]
Throw = Literal["thrown", "empty", "unknown", "refused"]


class NoCable:
    """A machine that feeds by itself."""

    keep_alive_s = 60.0

    def connect(self) -> None:
        """There is no line to open."""

    ping = stop = connect

    def aim(self, setting: Setting) -> None:
        raise LinkError("a launcher with no cable cannot be told to throw")

    def throw(self) -> bool:
        return False


class Launcher:
    """Nothing flies unless armed, and anything that goes wrong stops the wheels and disarms."""

    def __init__(self, settings: LauncherSettings, patience: float = 1.0) -> None:
        """`patience` scales every wait, for an emulator that runs faster than real time."""
        self._wire = wire = Wire(settings.port, patience)
        drivers: dict[str, Driver] = {
            "robopong": RoboPong(wire),
            "maestro": Maestro(wire, settings),
            "none": NoCable(),
        }
        self._driver = drivers[settings.driver]
        self._line = threading.Lock()
        self._connected = self._armed = self._latched = self._closed = False
        self._used_s = 0.0
        self.stops = 0  # so that a request made before a stop cannot undo it
        self.reason = ""  # of the last stop

    @property
    def state(self) -> State:
        if self._latched:
            return "stopped"
        return "armed" if self._armed else "disarmed" if self._connected else "disconnected"

    def connect(self) -> bool:
        """Always leaves the launcher disarmed with its wheels still."""
        with self._line:
            if self._connected or self._closed:
                return self._connected
            self._wire.halt.clear()
            try:
                self._driver.connect()
                self._driver.stop()
                self._connected = True
            except LinkError as error:
                self._fail(error)
            except Halted:
                pass
            return self._connected

    def arm(self, stops: int | None = None) -> bool:
        """`stops` is its value when arming was asked for."""
        stops = self.stops if stops is None else stops
        with self._line:
            if self._latched or not self._connected or self._closed:
                return False
            self._wire.halt.clear()
            try:
                if stops == self.stops:
                    self._driver.ping()
                    self._armed, self.reason = True, ""
            except LinkError as error:
                self._fail(error)
            except Halted:
                pass
            self._armed &= stops == self.stops
            return self._armed

    def throw(self, setting: Setting) -> Throw:
        """One attempt, never repeated. It is `unknown` if the ball may have left."""
        with self._line:
            if not self._armed:
                return "refused"
            result: Throw = "refused"
            try:
                self._driver.aim(setting.clamped())
                result = "unknown"
                result = "thrown" if self._driver.throw() else "empty"
            except LinkError as error:
                self._fail(error)
            except Halted:
                pass
            self._used_s = time.monotonic()
            return result

    def keep_alive(self) -> None:
        with self._line:
            if self._armed and time.monotonic() - self._used_s > self._driver.keep_alive_s:
                self._used_s = time.monotonic()
                try:
                    self._driver.ping()
                except LinkError as error:
                    self._fail(error)
                except Halted:
                    pass

    def disarm(self, reason: str) -> None:
        """Ends any wait in another thread at once."""
        self.stops += 1
        self._armed, self.reason = False, reason
        while True:
            self._wire.halt.set()
            if self._line.acquire(timeout=0.02):
                break
        try:
            self._armed = False
            self._driver.stop()
        except LinkError:
            self._connected = False
        finally:
            self._line.release()

    def emergency_stop(self) -> None:
        self._latched = True
        self.disarm("the emergency stop was pressed")

    def release(self) -> None:
        self._latched = False

    def close(self) -> None:
        self._closed = True
        self.disarm("the program ended")
        self._wire.close()

    def _fail(self, error: LinkError) -> None:
        self.stops += 1
        self._armed = self._connected = False
        self.reason = str(error)
        with suppress(LinkError):
            self._driver.stop()
        self._wire.close()
