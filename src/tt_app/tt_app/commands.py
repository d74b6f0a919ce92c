"""Carries out what is pressed on the scoreboard page, through the graph's services, and answers the page."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError
from rclpy.action import ActionClient
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from tt_app.viewer import Reply
from tt_core import clock
from tt_core.ros import qos
from tt_core.ros.node import TableNode
from tt_msgs.action import RunDrill
from tt_msgs.srv import Correct, Resume, SetTable

Answer = Callable[[str], None]  # takes why the command failed, or nothing
# What could make a ball fly counts only if the page had just heard from here; a stop counts however late.
PERISHABLE = ("here", "start", "resume", "release")
FRESH_S = 2.0


class Command(BaseModel):
    do: Literal[
        "here", "start", "pause", "resume", "stop", "emergency_stop", "release", "correct", "set_table"
    ]
    number: int = 0  # comes back with the answer
    page: str = Field(min_length=1, max_length=64)
    beat_s: FiniteFloat = 0.0  # the last that the page had received
    drill: str = ""
    id: int = Field(default=0, ge=0, lt=2**32)
    outcome: str = ""
    corners: list[FiniteFloat] = Field(default=[0.0] * 8, min_length=8, max_length=8)
    launcher_side: str = ""


class Commands:
    def __init__(self, node: TableNode) -> None:
        self._drills = ActionClient(node, RunDrill, "drill/run")
        self._pages = node.create_publisher(String, "drill/pages", qos.EVENTS)
        self._pause = node.create_client(SetBool, "drill/pause")
        self._resume = node.create_client(Resume, "drill/resume")
        self._stop = node.create_client(Trigger, "drill/stop")
        self._emergency_stop = node.create_client(Trigger, "launcher/emergency_stop")
        self._release = node.create_client(Trigger, "launcher/release")
        self._correct = node.create_client(Correct, "correct")
        self._set_table = node.create_client(SetTable, "set_table")
        self._stops: list[Answer] = []  # that the launcher has not confirmed
        self._stop_calls: list[Any] = []
        self._stopped_s = 0.0
        node.every(0.5, self._insist_on_stop)

    def carry_out(self, content: Any, reply: Reply, drills: list[str]) -> None:
        """Only the `drills` on offer can be started: the page names no files."""
        try:
            command = Command.model_validate(content)
        except ValidationError:
            reply({"error": "the page sent something that is not a command: reload it"})
            return

        def answer(error: str) -> None:
            reply({"number": command.number, "error": error})

        late = command.do in PERISHABLE and clock.now_s() - command.beat_s > FRESH_S
        if command.do == "here":
            if not late:
                self._pages.publish(String(data=command.page))
        elif late:
            answer("that press arrived too late, and was ignored")
        elif command.do == "emergency_stop":
            self._stops.append(answer)
            self._stopped_s = clock.now_s()
            self._insist_on_stop()
        elif command.do in PERISHABLE and (self._stops or command.beat_s < self._stopped_s):
            answer("the emergency stop has just been pressed")
        elif command.do == "start":
            self._start(command, drills, answer)
        else:
            self._call(command, answer)

    def _insist_on_stop(self) -> None:
        """Asks until the launcher answers, since its node may be starting or restarting."""
        if self._stops and self._emergency_stop.service_is_ready():
            self._stop_calls.append(self._emergency_stop.call_async(Trigger.Request()))
            self._stop_calls[-1].add_done_callback(self._on_stopped)

    def _on_stopped(self, future: Any) -> None:
        if future in self._stop_calls:
            while self._stop_calls:
                self._emergency_stop.remove_pending_request(self._stop_calls.pop())
            while self._stops:
                self._stops.pop()("")

    def _start(self, command: Command, drills: list[str], answer: Answer) -> None:
        if command.drill not in drills:
            answer("there is no such drill")
        elif not self._drills.server_is_ready():
            answer("the drill's node is not running")
        else:
            goal = RunDrill.Goal(drill=command.drill, page=command.page)
            self._drills.send_goal_async(goal).add_done_callback(lambda _: answer(""))

    def _call(self, command: Command, answer: Answer) -> None:
        client, request = {
            "pause": (self._pause, SetBool.Request(data=True)),
            "resume": (self._resume, Resume.Request(page=command.page)),
            "stop": (self._stop, Trigger.Request()),
            "release": (self._release, Trigger.Request()),
            "correct": (self._correct, Correct.Request(id=command.id, outcome=command.outcome)),
            "set_table": (
                self._set_table,
                SetTable.Request(corners=command.corners, launcher_side=command.launcher_side),
            ),
        }[command.do]
        if client.service_is_ready():
            client.call_async(request).add_done_callback(partial(_pass_on, answer))
        else:
            answer(f"nothing answers {client.srv_name}")


def _pass_on(answer: Answer, future: Any) -> None:
    answer("" if future.result().success else future.result().message)
