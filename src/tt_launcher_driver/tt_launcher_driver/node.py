"""The launcher node: arms, throws and stops on request, and stops by itself when anything goes quiet."""

import queue
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from std_srvs.srv import Trigger

from tt_core.errors import InputError
from tt_core.ros import qos
from tt_core.ros.node import TableNode, run_node
from tt_launcher_driver.driver import Setting
from tt_launcher_driver.launcher import Launcher
from tt_launcher_driver.settings import LauncherSettings
from tt_msgs.msg import DrillState, LauncherState, TrajectoryArray
from tt_msgs.srv import Throw

RECONNECT_S = 1.0


class LauncherNode(TableNode):
    """The serial line is slow, so one thread works it while this one stays free to stop it."""

    def __init__(self) -> None:
        super().__init__("launcher")
        self._settings = self.read_settings(LauncherSettings)
        if self.get_parameter("use_sim_time").value:
            raise InputError("the launcher does not run on simulated time: a replay must not throw balls")
        self._launcher = Launcher(self._settings)
        self._jobs: queue.Queue[Callable[[], object]] = queue.Queue(maxsize=1)
        self._heard_s = {"the camera": 0.0, "the drill": 0.0}
        self._last_throw = (0, "")
        self._sent = LauncherState()
        self._key_pressed = threading.Event()
        self._publisher = self.create_publisher(LauncherState, "launcher/state", qos.LATCHED)
        self.create_subscription(
            TrajectoryArray, "trajectories", lambda _: self._hear("the camera"), qos.EVENTS
        )
        self.create_subscription(DrillState, "drill/state", self._on_drill, qos.EVENTS)
        actions: dict[str, Callable[[], object]] = {
            "arm": self._arm,
            "disarm": lambda: self._launcher.disarm(""),
            "emergency_stop": self._launcher.emergency_stop,
            "release": self._launcher.release,
        }
        for name, action in actions.items():
            self.create_service(Trigger, f"launcher/{name}", self._trigger(action))
        self.create_service(Throw, "launcher/throw", self._on_throw)
        signal.signal(signal.SIGUSR1, lambda *_: self._key_pressed.set())  # the terminal's stop key
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        self.every(0.05, self._watch)
        self.every(1.0, self._report)

    def close(self) -> None:
        self._launcher.close()

    def _work(self) -> None:
        while True:
            if not self._launcher.connect():
                time.sleep(RECONNECT_S)
            try:
                self._jobs.get(timeout=0.1)()
            except queue.Empty:
                self._launcher.keep_alive()

    def _hear(self, who: str) -> None:
        self._heard_s[who] = time.monotonic()

    def _on_drill(self, message: DrillState) -> None:
        if message.phase != "idle":
            self._hear("the drill")

    def _trigger(self, action: Callable[[], object]) -> Callable[[Any, Any], Any]:
        def serve(_: Any, response: Trigger.Response) -> Trigger.Response:
            response.success = action() is not False
            response.message = self._launcher.state
            return response

        return serve

    def _submit(self, job: Callable[[], object]) -> bool:
        try:
            self._jobs.put_nowait(job)
        except queue.Full:
            return False
        return True

    def _arm(self) -> bool:
        stops = self._launcher.stops
        self._hear("the drill")
        return self._launcher.state == "disarmed" and self._submit(lambda: self._launcher.arm(stops))

    def _on_throw(self, request: Throw.Request, response: Throw.Response) -> Throw.Response:
        def throw() -> None:
            self._last_throw = (
                request.id,
                self._launcher.throw(Setting(request.top, request.bottom, request.pan, request.tilt)),
            )

        response.accepted = self._launcher.state == "armed" and self._submit(throw)
        return response

    def _watch(self) -> None:
        launcher = self._launcher
        if not self._worker.is_alive():
            raise RuntimeError("the launcher's serial thread has died")
        if self._key_pressed.is_set():
            self._key_pressed.clear()
            launcher.emergency_stop()
        for who, heard_s in self._heard_s.items():
            if launcher.state == "armed" and time.monotonic() - heard_s > self._settings.quiet_s:
                launcher.disarm(f"{who} has gone quiet")
        state = LauncherState(state=launcher.state, reason=launcher.reason)
        state.throw_id, state.throw_result = self._last_throw
        if state != self._sent:
            # An emulated launcher may appear a moment after this node.
            if (
                state.reason
                and state.reason != self._sent.reason
                and self._sent.state not in ("", "disconnected")
            ):
                self.get_logger().warning(state.reason)
            self._publisher.publish(state)
            self._sent = state

    def _report(self) -> None:
        state = self._launcher.state
        self.report(self._launcher.reason if state in ("disconnected", "stopped") else "", state=state)


def main() -> None:
    run_node(LauncherNode)


if __name__ == "__main__":
    main()
