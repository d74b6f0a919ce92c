"""The drill node's end of the launcher node's services and state. No wait for an answer is endless."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from std_srvs.srv import Trigger

from tt_core import clock
from tt_core.ros import convert, qos
from tt_core.ros.node import TableNode
from tt_launcher_driver.controls import Control, Setting
from tt_launcher_driver.launcher import Throw as Result
from tt_msgs.msg import LauncherState
from tt_msgs.srv import Throw

SILENT_S = 3.0
ARMING_S = 5.0
LEAVING_S = 1.0  # for a ball whose throw had been sent when the stop came
THROW_S = 20.0  # longer than the drivers' own time-outs


@dataclass
class Arming:
    """One use of the launcher, from a start or a resume until the next pause or end."""

    wanted_s: float
    asked: bool = False
    granted: bool = False
    refusal: str = ""


class LauncherLink:
    def __init__(self, node: TableNode, on_result: Callable[[Result], None]) -> None:
        self._on_result = on_result
        self._latest, self._heard_s = LauncherState(), -math.inf
        self._arming: Arming | None = None
        self._disarming: Any = None  # the future of the last request
        self._throw_id: int | None = None
        self._thrown_s = self._clear_s = 0.0
        self._arm, self._disarm = (
            node.create_client(Trigger, f"launcher/{name}") for name in ("arm", "disarm")
        )
        self._throw = node.create_client(Throw, "launcher/throw")
        node.create_subscription(LauncherState, "launcher/state", self._on_state, qos.LATCHED)

    @property
    def ready(self) -> bool:
        """For the next ball."""
        return bool(self._arming and self._arming.granted and self._throw_id is None and not self.failure())

    @property
    def controls(self) -> list[Control]:
        """As the driver declares them; it need not be installed on this host."""
        return [
            Control(one.name, one.effect, one.lowest, one.highest, one.usual) for one in self._latest.controls
        ]

    @property
    def stopped(self) -> bool:
        return bool(self._latest.state == "stopped")

    @property
    def ball_may_leave(self) -> bool:
        """Although the launcher has been disarmed."""
        return clock.now_s() < self._clear_s

    def obstacle(self) -> str:
        """What keeps the launcher from being armed, for as long as it does."""
        services = self._arm, self._disarm, self._throw
        if clock.now_s() - self._heard_s > SILENT_S or not all(one.service_is_ready() for one in services):
            return "the launcher's node is not running"
        if self._latest.state in ("stopped", "disconnected"):
            return str(self._latest.reason or "the launcher is not connected")
        return ""

    def failure(self) -> str:
        """Why the launcher that was wanted is not armed, or does not throw."""
        if (arming := self._arming) is None:
            return ""
        if not arming.granted:
            late = clock.now_s() - arming.wanted_s > ARMING_S
            return arming.refusal or ("the launcher did not arm" if late else "")
        if self._latest.state != "armed":
            return str(self._latest.reason or "the launcher was disarmed")
        lost = self._throw_id is not None and clock.now_s() - self._thrown_s > THROW_S
        return "the launcher did not answer" if lost else ""

    def arm(self) -> None:
        """Call again and again. It asks only once, so it cannot undo a stop."""
        if self._arming is None:
            self._arming = Arming(clock.now_s())
            if self._latest.state == "armed":  # by a drill node that has died since
                self._disarming = self._disarm.call_async(Trigger.Request())
        settled = self._disarming is None or self._disarming.done()
        if settled and not self._arming.asked and self._latest.state == "disarmed":
            self._arming.asked = True
            self._arm.call_async(Trigger.Request()).add_done_callback(partial(self._on_armed, self._arming))

    def disarm(self) -> None:
        if self._arming:
            if self._throw_id is not None:
                self._clear_s = clock.now_s() + LEAVING_S
            asked, self._arming = self._arming.asked, None
            self._disarming = self._disarm.call_async(Trigger.Request()) if asked else None

    def throw(self, setting: Setting) -> None:
        self._throw_id, self._thrown_s = time.time_ns(), clock.now_s()
        request = Throw.Request(
            id=self._throw_id, names=list(setting), values=convert.floats(setting.values())
        )
        reply = self._throw.call_async(request)
        reply.add_done_callback(partial(self._on_throw_reply, self._throw_id))

    def start_afresh(self) -> None:
        """Forget the answers that an earlier drill was owed, and the time spent preparing this one."""
        self._throw_id = self._disarming = None
        self._heard_s = clock.now_s()

    def _on_armed(self, arming: Arming, future: Any) -> None:
        arming.refusal = "" if future.result().success else future.result().message

    def _on_throw_reply(self, throw_id: int, future: Any) -> None:
        if throw_id == self._throw_id and not future.result().accepted:
            self._answer("refused")

    def _on_state(self, message: Any) -> None:
        self._latest, self._heard_s = message, clock.now_s()
        if self._arming and self._arming.asked and message.state == "armed":
            self._arming.granted = True
        if message.throw_id == self._throw_id:
            self._answer(message.throw_result)

    def _answer(self, result: Result) -> None:
        self._throw_id = None
        self._on_result(result)
