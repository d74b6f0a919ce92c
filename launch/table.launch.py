"""One table: camera or simulator, detector, tracker, scoring, launcher and viewers.

`ros2 launch tt_bringup table.launch.py --show-args` lists the arguments.
"""

import atexit
from contextlib import ExitStack

from launch import LaunchContext, LaunchDescription
from launch.action import Action
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from tt_bringup.arguments import Arguments
from tt_bringup.plan import Plan, Process


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    plan = Plan(Arguments.read({name: given[name] for name in Arguments.model_fields}))
    running: set[str] = set()
    terminal = ExitStack()
    terminal.enter_context(plan.stop_key())
    atexit.register(terminal.close)

    def node(process: Process) -> Node:
        def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
            running.discard(process.name)
            verdict = "carry on" if context.is_shutdown else plan.after_exit(process, event.returncode)
            if verdict == "restart":
                return [node(process)]
            if not running:
                plan.finish()
                if plan.status:  # only an exception makes `ros2 launch` exit with an error
                    raise RuntimeError("a node failed; its reason is above")
            return [Shutdown(reason=f"{process.name} ended")] if verdict == "stop" else []

        running.add(process.name)
        return Node(
            package=process.package,
            executable=process.executable,
            arguments=process.arguments,
            additional_env=process.environment,
            output="screen",
            on_exit=on_exit,
        )

    return [node(process) for process in plan.processes]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in Arguments.described()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
