"""A graph as the actions of `ros2 launch`. `supervisor.py` does the same job for `tt run`."""

import atexit
from contextlib import ExitStack
from copy import copy
from functools import partial

from launch import LaunchContext, LaunchDescription
from launch.action import Action
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.utilities import prefix_namespace

from tt_bringup.arguments import Arguments
from tt_bringup.graph import Graph
from tt_bringup.plan import Plan, Process


class LaunchedTable:
    def __init__(self, graph: Graph, context: LaunchContext) -> None:
        # What a parent has set, such as remaps, goes out of scope with its group, long before a restart.
        self._scope = {name: copy(value) for name, value in context.launch_configurations.items()}
        self._environment = dict(context.environment)
        given = {name: self._scope[name] for name in Arguments.model_fields}
        given["namespace"] = prefix_namespace(self._scope.get("ros_namespace"), given["namespace"] or None)
        self._plan = Plan(Arguments.read(given), graph)
        self._running: set[str] = set()
        terminal = ExitStack()
        terminal.enter_context(self._plan.stop_key())
        atexit.register(terminal.close)

    def start(self) -> list[Action]:
        return [self._start(process) for process in self._plan.processes]

    def _start(self, process: Process) -> Action:
        self._running.add(process.name)
        node = Node(
            package=process.package,
            executable=process.executable,
            namespace=self._plan.namespace,
            arguments=process.arguments,
            additional_env=process.environment,
            output="screen",
            on_exit=partial(self._on_exit, process),
        )
        return GroupAction([OpaqueFunction(function=self._enter_scope), node])

    def _enter_scope(self, context: LaunchContext) -> None:
        context.launch_configurations.clear()
        context.launch_configurations.update(self._scope)
        context.environment.update(self._environment)

    def _on_exit(self, process: Process, event: ProcessExited, context: LaunchContext) -> list[Action]:
        self._running.discard(process.name)
        verdict = "carry on" if context.is_shutdown else self._plan.after_exit(process, event.returncode)
        if verdict == "restart":
            return [self._start(process)]
        if not self._running:
            self._plan.finish()
            if self._plan.status:  # only an exception makes `ros2 launch` exit with an error
                raise RuntimeError("a node failed; its reason is above")
        return [Shutdown(reason=f"{process.name} ended")] if verdict == "stop" else []


def launch_description(graph: Graph) -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in Arguments.described()
    ]
    start = OpaqueFunction(function=lambda context: LaunchedTable(graph, context).start())
    return LaunchDescription([*arguments, start])
