"""The scoreboard node: gathers what the page shows and passes on what is pressed there."""

import json
import queue
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import CompressedImage

from tt_app.address import Address
from tt_app.commands import Commands
from tt_app.pages import open_in_browser
from tt_app.server import PageServer
from tt_app.settings import ScoreboardSettings
from tt_app.viewer import Reply
from tt_core import clock
from tt_core.ros import call_messages, qos
from tt_core.ros.node import TableNode, run_node
from tt_msgs import msg
from tt_sessions.session import Session
from tt_viz.palette import COLOURS
from tt_viz.report import session_report

MOST_SHOTS = 200
PROBLEM_LIFE_S = 4.0
SHOT_FIELDS = (
    "id",
    "outcome",
    "unsure",
    "landing_m",
    "speed_mps",
    "spin",
    "failure",
    "close_call",
    "corrected_from",
)


def _plain(value: Any) -> Any:
    """A message, or a field of one, as JSON can hold it."""
    if hasattr(value, "get_fields_and_field_types"):
        names = (name for name in value.get_fields_and_field_types() if name != "header")
        return {name: _plain(getattr(value, name)) for name in names}
    return [_plain(one) for one in value] if isinstance(value, list) else np.asarray(value).tolist()


class ScoreboardNode(TableNode):
    def __init__(self) -> None:
        super().__init__("scoreboard")
        settings = self.read_settings(ScoreboardSettings)
        self._state: dict[str, Any] = {"colours": COLOURS, "shots": {}, "has_launcher": settings.launcher}
        self._bounces: deque[tuple[float, float]] = deque(maxlen=12)
        self._problems: dict[str, tuple[str, float]] = {}
        self._pressed: queue.SimpleQueue[tuple[Any, Reply]] = queue.SimpleQueue()
        self._wake = self.create_guard_condition(self._carry_out)
        self._commands = Commands(self)
        self._pictures: list[Any] = []
        self._shown = ""
        memory = Path(settings.address_file) if settings.address_file else None
        restarted = memory is not None and memory.exists()
        address = Address.take(settings.host, settings.port, memory)
        self._server = PageServer(
            address,
            self._on_command,
            lambda: session_report(Session.load(Path(settings.out))),
        )
        latched = {
            "score": msg.Score,
            "table": msg.Table,
            "drill/state": msg.DrillState,
            "launcher/state": msg.LauncherState,
        }
        for topic, message in latched.items():
            self.create_subscription(
                message, topic, partial(self._on_latched, topic.split("/")[0]), qos.LATCHED
            )
        self.create_subscription(msg.Shot, "shots", self._on_shot, qos.JOURNAL)
        self.create_subscription(
            msg.Bounce,
            "bounces",
            lambda one: self._bounces.append((one.position.x, one.position.y)),
            qos.EVENTS,
        )
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, qos.EVENTS)
        self.every(0.25, self._tick)
        print(f"Scoreboard: {address.url}", flush=True)
        if settings.open_browser and not restarted:
            open_in_browser(address.url)

    def _on_command(self, content: Any, reply: Reply) -> None:
        self._pressed.put((content, reply))
        self._wake.trigger()

    def _carry_out(self) -> None:
        while not self._pressed.empty():
            self._commands.carry_out(*self._pressed.get(), self._state.get("drill", {}).get("drills", []))

    def _on_latched(self, key: str, message: Any) -> None:
        self._state[key] = _plain(message)
        self._show()

    def _on_shot(self, message: msg.Shot) -> None:
        shot, shots = call_messages.shot_of(message), self._state["shots"]
        shots[shot.id] = {name: getattr(shot, name) for name in SHOT_FIELDS}
        shots[shot.id] |= {"index": message.index, "removed": message.removed}
        if len(shots) > MOST_SHOTS:
            del shots[min(shots)]
        self._show()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.hardware_id == self.get_namespace():
                problem = "" if status.level == DiagnosticStatus.OK else status.message
                self._problems[status.name] = problem, clock.now_s()

    def _tick(self) -> None:
        self._show()
        self._server.show("beat", json.dumps({"beat_s": clock.now_s()}))
        if self._server.watched and not self._pictures:
            self._pictures = [
                self.create_subscription(
                    CompressedImage, "annotated/compressed", self._on_picture, qos.ANY_PICTURES
                ),
                self.create_subscription(
                    CompressedImage, "snapshot/compressed", self._on_snapshot, qos.ANY_PICTURES
                ),
            ]
        while self._pictures and not self._server.watched:
            self.destroy_subscription(self._pictures.pop())

    def _on_picture(self, message: CompressedImage) -> None:
        self._server.show("picture", message.data.tobytes())

    def _on_snapshot(self, message: CompressedImage) -> None:
        self._server.snapshot = message.data.tobytes()

    def _show(self) -> None:
        problems = [
            text
            for text, since_s in self._problems.values()
            if text and clock.now_s() - since_s < PROBLEM_LIFE_S
        ]
        text = json.dumps({"state": {**self._state, "problems": problems, "bounces": list(self._bounces)}})
        if text != self._shown:
            self._shown = text
            self._server.show("state", text)


def main() -> None:
    run_node(ScoreboardNode)


if __name__ == "__main__":
    main()
