"""The scoreboard node: gathers what the page shows and passes on what is pressed there."""

import json
import os
import queue
import sys
import time
import webbrowser
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from pydantic import ValidationError
from sensor_msgs.msg import CompressedImage

from tt_app.commands import Command, Commands
from tt_app.server import PageServer
from tt_app.settings import ScoreboardSettings
from tt_core.ros import call_messages, qos
from tt_core.ros.node import TableNode, run_node
from tt_msgs import msg
from tt_sessions.session import Session
from tt_viz.palette import COLOURS
from tt_viz.report import session_report

MOST_SHOTS = 200
PROBLEM_LIFE_S = 4.0
SHOT_FIELDS = ("outcome", "landing_m", "speed_mps", "spin", "failure", "close_call", "corrected_from")


def _plain(message: Any) -> dict[str, Any]:
    values = {
        name: getattr(message, name) for name in message.get_fields_and_field_types() if name != "header"
    }
    return {name: np.asarray(value).tolist() for name, value in values.items()}


class ScoreboardNode(TableNode):
    def __init__(self) -> None:
        super().__init__("scoreboard")
        settings = self.read_settings(ScoreboardSettings)
        self._state: dict[str, Any] = {"colours": COLOURS, "shots": {}}
        self._bounces: deque[tuple[float, float]] = deque(maxlen=12)
        self._problems: dict[str, tuple[str, float]] = {}
        self._pressed: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._wake = self.create_guard_condition(self._carry_out)
        self._commands = Commands(self, partial(self._set_problem, "page"))
        self._pictures: list[Any] = []
        self._shown = ""
        self._server = PageServer(
            settings.host,
            settings.port,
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
            msg.Bounce, "bounces", lambda one: self._bounces.append((one.x_m, one.y_m)), qos.EVENTS
        )
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, qos.EVENTS)
        self.every(0.25, self._tick)
        print(f"Scoreboard: {self._server.url}", flush=True)
        # With no screen, Python would start a text browser in this terminal.
        if settings.open_browser and (
            sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
        ):
            webbrowser.open(self._server.url)

    def _on_command(self, content: Any) -> None:
        self._pressed.put(content)
        self._wake.trigger()

    def _carry_out(self) -> None:
        while not self._pressed.empty():
            try:
                self._commands.carry_out(
                    Command.model_validate(self._pressed.get()),
                    self._state.get("drill", {}).get("drills", []),
                )
            except ValidationError:
                self._set_problem("page", "the page sent something that is not a command")

    def _on_latched(self, key: str, message: Any) -> None:
        self._state[key] = _plain(message)
        self._show()

    def _on_shot(self, message: msg.Shot) -> None:
        shot = call_messages.shot_of(message)
        self._state["shots"][message.index] = {name: getattr(shot, name) for name in SHOT_FIELDS}
        self._state["shots"].pop(message.index - MOST_SHOTS, None)
        self._show()

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.hardware_id == self.get_namespace():
                self._set_problem(status.name, "" if status.level == DiagnosticStatus.OK else status.message)

    def _set_problem(self, whose: str, problem: str) -> None:
        self._problems[whose] = problem, time.monotonic()

    def _tick(self) -> None:
        self._show()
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
            if text and time.monotonic() - since_s < PROBLEM_LIFE_S
        ]
        text = json.dumps({**self._state, "problems": problems, "bounces": list(self._bounces)})
        if text != self._shown:
            self._shown = text
            self._server.show("state", text)


def main() -> None:
    run_node(ScoreboardNode)


if __name__ == "__main__":
    main()
