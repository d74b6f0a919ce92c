"""Carries out what is pressed on the scoreboard page, through the graph's services."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, Field, FiniteFloat
from rclpy.action import ActionClient
from std_srvs.srv import SetBool, Trigger

from tt_core.ros.node import TableNode
from tt_msgs.action import RunDrill
from tt_msgs.srv import Correct, SetTable


class Command(BaseModel):
    do: Literal["start", "pause", "resume", "stop", "emergency_stop", "release", "correct", "set_table"]
    drill: str = ""
    index: int = Field(default=0, ge=0, lt=2**32)
    outcome: str = ""
    corners: list[FiniteFloat] = Field(default=[0.0] * 8, min_length=8, max_length=8)
    launcher_side: str = ""


class Commands:
    def __init__(self, node: TableNode, complain: Callable[[str], None]) -> None:
        self._complain = complain
        self._drills = ActionClient(node, RunDrill, "drill/run")
        self._pause = node.create_client(SetBool, "drill/pause")
        self._triggers = {
            name: node.create_client(Trigger, f"launcher/{name}") for name in ("emergency_stop", "release")
        }
        self._stop = node.create_client(Trigger, "drill/stop")
        self._correct = node.create_client(Correct, "correct")
        self._set_table = node.create_client(SetTable, "set_table")

    def carry_out(self, command: Command, drills: list[str]) -> None:
        """Only the `drills` on offer can be started: the page names no files."""
        if command.do == "start" and command.drill in drills:
            self._drills.send_goal_async(RunDrill.Goal(drill=command.drill))
        elif command.do in ("pause", "resume"):
            self._call(self._pause, SetBool.Request(data=command.do == "pause"))
        elif command.do == "stop":
            self._call(self._stop, Trigger.Request())
        elif command.do in self._triggers:
            self._call(self._triggers[command.do], Trigger.Request())
        elif command.do == "correct":
            self._call(self._correct, Correct.Request(index=command.index, outcome=command.outcome))
        elif command.do == "set_table":
            self._call(
                self._set_table,
                SetTable.Request(corners=command.corners, launcher_side=command.launcher_side),
            )

    def _call(self, client: Any, request: Any) -> None:
        if client.service_is_ready():
            client.call_async(request).add_done_callback(self._on_reply)
        else:
            self._complain(f"nothing answers {client.srv_name}")

    def _on_reply(self, future: Any) -> None:
        if not future.result().success and future.result().message:
            self._complain(future.result().message)
