"""The launcher node: the safety state machine behind services, stepped by a timer."""

from collections.abc import Callable
from typing import Any

from std_srvs.srv import Trigger

from tt_core import clock
from tt_core.errors import InputError
from tt_core.ros import qos
from tt_core.ros.node import TableNode, run_node
from tt_launcher_driver.launcher import STEP_S, Launcher
from tt_launcher_driver.settings import LauncherSettings
from tt_launcher_driver.stop_key import stop_file
from tt_msgs.msg import Control, DrillState, LauncherState, TrajectoryArray
from tt_msgs.srv import Throw

CAMERA, DRILL = "the camera", "the drill"
HEARTBEAT_S = 0.5
UNPAIRED = "give each control once, with one value"


class LauncherNode(TableNode):
    def __init__(self) -> None:
        super().__init__("launcher")
        settings = self.read_settings(LauncherSettings)
        if self.get_parameter("use_sim_time").value:
            raise InputError("the launcher does not run on simulated time: a replay must not throw balls")
        self._launcher = Launcher(settings, stop_file(self.get_namespace()), (CAMERA, DRILL))
        self._controls = [
            Control(
                name=one.name,
                effect=one.effect,
                lowest=float(one.lowest),
                highest=float(one.highest),
                usual=float(one.usual),
            )
            for one in self._launcher.controls
        ]
        self._sent, self._sent_s = LauncherState(), 0.0
        self._publisher = self.create_publisher(LauncherState, "launcher/state", qos.LATCHED)
        self.create_subscription(
            TrajectoryArray, "trajectories", lambda _: self._launcher.hear(CAMERA), qos.EVENTS
        )
        self.create_subscription(DrillState, "drill/state", self._on_drill, qos.EVENTS)
        self.create_service(Throw, "launcher/throw", self._on_throw)
        # Requests that arrive together are served in this order, so a stop has the last word.
        requests: dict[str, Callable[[], str | None]] = {
            "release": self._launcher.release,
            "arm": self._arm,
            "disarm": self._launcher.disarm,
            "emergency_stop": self._launcher.emergency_stop,
        }
        for name, request in requests.items():
            self.create_service(Trigger, f"launcher/{name}", self._trigger(request))
        self.every(STEP_S, self._tick)

    def close(self) -> None:
        self._launcher.close()

    def _on_drill(self, message: DrillState) -> None:
        if message.phase in ("aiming", "running") and not message.paused:
            self._launcher.hear(DRILL)

    def _arm(self) -> str:
        self._launcher.hear(DRILL)
        return self._launcher.arm()

    def _trigger(self, request: Callable[[], str | None]) -> Callable[[Any, Any], Any]:
        def serve(_: Any, response: Trigger.Response) -> Trigger.Response:
            refusal = request()
            self._publish()
            response.success, response.message = not refusal, refusal or self._launcher.state
            return response

        return serve

    def _on_throw(self, request: Throw.Request, response: Throw.Response) -> Throw.Response:
        setting = dict(zip(request.names, request.values, strict=False))
        paired = len(setting) == len(request.names) == len(request.values)
        response.message = self._launcher.throw(request.id, setting) if paired else UNPAIRED
        response.accepted = not response.message
        return response

    def _tick(self) -> None:
        self._launcher.step()
        self._publish()

    def _publish(self) -> None:
        launcher = self._launcher
        state = LauncherState(state=launcher.state, reason=launcher.reason, controls=self._controls)
        state.throw_id, state.throw_result = launcher.last_throw or (0, "")
        if state == self._sent and clock.now_s() - self._sent_s < HEARTBEAT_S:
            return
        # An emulated launcher may appear a moment after this node, which is not worth a warning.
        starting = state.state == "disconnected" and self._sent.state in ("", "disconnected")
        if state.reason not in ("", self._sent.reason) and not starting:
            self.get_logger().warning(state.reason)
        self._publisher.publish(state)
        self.report(launcher.problem, state=state.state)
        self._sent, self._sent_s = state, clock.now_s()


def main() -> None:
    run_node(LauncherNode)


if __name__ == "__main__":
    main()
