"""The launcher's safety: one state machine, in one thread.

    disconnected --connects--> disarmed --arm--> armed --throw--> one ball
                               disarmed <------- armed    disarm, silence or a suspension
    disconnected <------------------------------ any      a fault on the line
    stopped      <------------------------------ any      the emergency stop, until `release`

The driver's work is a generator that only `step` advances, and only after `_check`. Every way out of
`armed` is `_halt`, which drops that generator and stops the wheels, so nothing is left that could throw.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from tt_core import clock
from tt_launcher_driver import guard
from tt_launcher_driver.controls import Setting, completed, fault
from tt_launcher_driver.driver import LinkError, Steps, wait
from tt_launcher_driver.settings import LauncherSettings

State = Literal["disconnected", "disarmed", "armed", "stopped"]
Throw = Literal["thrown", "empty", "unknown", "refused"]
STEP_S = 0.025
RECONNECT_S = 1.0
SUSPENSION_S = guard.PATIENCE_S - 0.2  # so that a pause which set off the guard is always noticed here
SUSPENDED = "the program was suspended"
STOP_IS_ON = "the emergency stop is on"


class Launcher:
    """Call `step` every `STEP_S`. A request returns why it was refused, or nothing."""

    def __init__(self, settings: LauncherSettings, stop_file: Path, watched: Iterable[str] = ()) -> None:
        """The emergency stop is on while `stop_file` exists. Each of `watched` must keep being heard."""
        self._driver = settings.make_driver()
        self.controls = self._driver.controls
        self._stop_file, self._latched = stop_file, stop_file.exists()
        self._quiet_s, self._heard_s = settings.quiet_s, dict.fromkeys(watched, 0.0)
        self._suspensions = clock.Suspensions(SUSPENSION_S)
        self._mode: State = "disconnected"
        self._work: Iterator[None] = self._connect(0.0)
        self._guard: guard.Guard | None = None
        self._ball: tuple[int, Setting] | None = None  # the request in hand
        self._fate: Throw = "refused"  # of that ball, were it to end now
        self._turning = False
        self._reason = ""
        self.last_throw: tuple[int, Throw] | None = None

    @property
    def state(self) -> State:
        return "stopped" if self._latched else self._mode

    @property
    def problem(self) -> str:
        """What is wrong with the line."""
        if self._mode != "disconnected":
            return ""
        return self._reason + "; its wheels may still be turning, so switch it off" * self._turning

    @property
    def reason(self) -> str:
        """Why it is not armed, unless it was simply asked not to be."""
        return STOP_IS_ON if self._latched else self.problem or self._reason

    def step(self) -> None:
        self._check()
        try:
            next(self._work, None)
        except LinkError as error:
            self._halt(str(error))
            self._disconnect(str(error))

    def hear(self, who: str) -> None:
        self._check()  # a late word must not hide the silence before it
        self._heard_s[who] = clock.now_s()

    def arm(self) -> str:
        if hindrance := self._check():
            return hindrance
        if self.state != "disarmed":
            return self._refusal()
        self._guard = guard.Guard(self._driver.last_resort())
        self._mode, self._reason, self._work = "armed", "", self._serve()
        return ""

    def throw(self, number: int, setting: Setting) -> str:
        """One attempt, never repeated. Its result follows in `last_throw`."""
        self._check()
        if self.state != "armed":
            return self._refusal()
        if refusal := "a ball is already being thrown" if self._ball else fault(self.controls, setting):
            return refusal
        self._ball, self._fate = (number, completed(self.controls, setting)), "refused"
        return ""

    def disarm(self) -> None:
        if self._mode == "armed":
            self._halt("")

    def emergency_stop(self) -> None:
        self._latched = True
        try:
            self._stop_file.touch()
        finally:
            self._halt("")

    def release(self) -> str:
        self._check()
        if self._suspensions.just_woke():  # it may have been sent before the stop that it would undo
            return f"{SUSPENDED}: release the stop again"
        self._stop_file.unlink(missing_ok=True)
        self._latched = False
        return ""

    def close(self) -> None:
        self._halt("")
        self._driver.close()

    def _check(self) -> str:
        """Halts unless it is safe to be armed at this moment, and returns what stands against that."""
        if not self._latched and self._stop_file.exists():
            self.emergency_stop()
        quiet = [who for who, heard_s in self._heard_s.items() if clock.now_s() - heard_s > self._quiet_s]
        if self._suspensions.just_woke():
            hindrance = SUSPENDED
        elif self._guard and not self._guard.reassure():
            hindrance = "the launcher's guard process ended"
        else:
            hindrance = f"{quiet[0]} has gone quiet" if quiet else ""
        if hindrance and self._mode == "armed":
            self._halt(hindrance)
        return hindrance

    def _refusal(self) -> str:
        return self.reason or f"the launcher is {self.state}"

    def _halt(self, reason: str) -> None:
        if self._mode != "disconnected":
            self._mode, self._reason, self._work = "disarmed", reason, self._driver.idle()
        if self._ball:
            self.last_throw, self._ball = (self._ball[0], self._fate), None
        try:
            self._stop_wheels()
        except LinkError as error:
            self._disconnect(str(error))
        if self._guard:
            self._guard.dismiss()
            self._guard = None

    def _stop_wheels(self) -> None:
        if self._driver.stop():
            self._turning = False

    def _disconnect(self, reason: str) -> None:
        self._driver.close()
        self._mode, self._reason, self._work = "disconnected", reason, self._connect(RECONNECT_S)

    def _connect(self, delay_s: float) -> Steps[None]:
        yield from wait(delay_s)
        yield from self._driver.connect()
        self._stop_wheels()
        self._mode, self._reason = "disarmed", ""
        yield from self._driver.idle()

    def _serve(self) -> Steps[None]:
        previous = None
        yield from self._driver.ping(self._turning)
        while True:
            ping_s = clock.now_s() + self._driver.keep_alive_s
            while self._ball is None and clock.now_s() < ping_s:
                yield
            if self._ball is None:
                yield from self._driver.ping(self._turning)
                continue
            number, setting = self._ball
            self._turning = True
            yield from self._driver.aim(setting, previous)
            yield  # so that the ball leaves straight after a `_check`
            self._fate = "unknown"
            thrown = yield from self._driver.throw()
            self.last_throw, self._ball = (number, "thrown" if thrown else "empty"), None
            previous = setting
