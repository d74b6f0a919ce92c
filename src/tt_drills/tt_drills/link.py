"""The drill node's end of the launcher node's services and state."""

import time
from collections.abc import Callable
from typing import Any

from std_srvs.srv import Trigger

from tt_core.ros import qos
from tt_core.ros.node import TableNode
from tt_launcher_driver.driver import Setting
from tt_launcher_driver.launcher import Throw as Result
from tt_msgs.msg import LauncherState
from tt_msgs.srv import Throw

ARMING_S = 5.0


class LauncherLink:
    def __init__(self, node: TableNode, on_result: Callable[[Result], None]) -> None:
        self._node, self._on_result = node, on_result
        self._latest = LauncherState(state="disconnected")
        self._throw_id: int | None = None
        self._asked_s: float | None = None
        self._was_armed = False
        self._arm, self._disarm = (
            node.create_client(Trigger, f"launcher/{name}") for name in ("arm", "disarm")
        )
        self._throw = node.create_client(Throw, "launcher/throw")
        node.create_subscription(LauncherState, "launcher/state", self._on_state, qos.LATCHED)

    @property
    def armed(self) -> bool:
        return self._asked_s is not None and bool(self._latest.state == "armed")

    @property
    def busy(self) -> bool:
        return self._throw_id is not None

    def obstacle(self) -> str:
        """Why the launcher cannot be used, or has stopped since it was armed; empty if all is well."""
        state, reason = self._latest.state, self._latest.reason
        if not (self._arm.service_is_ready() and self._throw.service_is_ready()):
            return "the launcher's node is not running"
        if state == "stopped":
            return "the emergency stop is on"
        if state == "disconnected":
            return str(reason or "the launcher is not connected")
        if (
            self._asked_s is not None
            and state != "armed"
            and (self._was_armed or time.monotonic() - self._asked_s > ARMING_S)
        ):
            return str(reason or "the launcher was disarmed")
        return ""

    def arm(self) -> None:
        if self._asked_s is None and self._latest.state == "disarmed":
            self._asked_s = time.monotonic()
            self._arm.call_async(Trigger.Request())

    def disarm(self) -> None:
        if self._asked_s is not None:
            self._disarm.call_async(Trigger.Request())
        self._asked_s, self._was_armed = None, False

    def throw(self, setting: Setting) -> None:
        self._throw_id = time.time_ns()
        values = {name: float(value) for name, value in vars(setting).items()}
        self._throw.call_async(Throw.Request(id=self._throw_id, **values)).add_done_callback(self._on_reply)

    def forget_throw(self) -> None:
        self._throw_id = None

    def _on_reply(self, future: Any) -> None:
        if not future.result().accepted:
            self._answer("refused")

    def _on_state(self, message: Any) -> None:
        self._latest = message
        self._was_armed |= self.armed
        if message.throw_id == self._throw_id:
            self._answer(message.throw_result)

    def _answer(self, result: Result) -> None:
        self._throw_id = None
        self._on_result(result)
