"""The base of every node, and its `main`."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

import cv2
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from pydantic import ValidationError
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription

from tt_core.confinement import check_confined
from tt_core.errors import INPUT_ERROR_STATUS, InputError, explain, one_line
from tt_core.ros.frames import Frames
from tt_core.settings import Settings

ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
FOLLOW_S = 0.25
Chosen = TypeVar("Chosen", bound=Settings)


class TableNode(Node):
    def __init__(self, name: str, gives_way: bool = False) -> None:
        """A node that `gives_way` gets the processor only when the detector can spare it."""
        super().__init__(name)
        check_confined()
        if gives_way:
            os.nice(5)
        self.done = False
        self.frames = Frames.of(self.get_namespace())
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)  # runs when simulated time does not
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)

    # By default rclpy adds two event handlers to each topic, and goes through them all for every message.
    # They only warn of a QoS or type that does not match, which the node at the other end does too.
    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        options.setdefault("event_callbacks", PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*arguments, **options)

    def create_subscription(self, *arguments: Any, **options: Any) -> Any:
        options.setdefault("event_callbacks", SubscriptionEventCallbacks(use_default_callbacks=False))
        return super().create_subscription(*arguments, **options)

    def read_settings(
        self,
        model: type[Chosen],
        changeable: Collection[str] = (),
        on_change: Callable[[Chosen], None] | None = None,
    ) -> Chosen:
        """Declare each field as a parameter, and validate it. Only `changeable` ones can be set."""
        for name, default in model().model_dump(mode="json").items():
            about, fixed = model.model_fields[name].description or "", name not in changeable
            descriptor = ParameterDescriptor(description=about, read_only=fixed, dynamic_typing=True)
            self.declare_parameter(name, default, descriptor)

        def settings(changes: Sequence[Parameter] = ()) -> Chosen:
            every = [*self.get_parameters(list(model.model_fields)), *changes]
            try:
                return model.model_validate(
                    {one.name: one.value for one in every if one.name in model.model_fields}
                )
            except ValidationError as error:
                raise InputError(f"bad parameter: {explain(error)}") from None

        def judge(changes: list[Parameter]) -> SetParametersResult:
            try:
                settings(changes)
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            return SetParametersResult(successful=True)

        if on_change:
            self.add_on_set_parameters_callback(judge)
            self.add_post_set_parameters_callback(lambda changes: on_change(settings(changes)))
        return settings()

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        self.create_timer(period_s, callback, clock=self._steady)

    def subscribe_while(
        self,
        is_wanted: Callable[[], object],
        message: type,
        topic: str,
        callback: Any,
        profile: QoSProfile,
        raw: bool = False,
    ) -> None:
        """An input that costs nothing while nobody wants what comes of it."""
        held: list[Subscription] = []

        def follow() -> None:
            if not is_wanted():
                while held:
                    self.destroy_subscription(held.pop())
            elif not held:
                held.append(self.create_subscription(message, topic, callback, profile, raw=raw))

        self.every(FOLLOW_S, follow)

    def report(self, problem: str, **values: object) -> None:
        """Publish this node's health; an empty `problem` is good health."""
        status = DiagnosticStatus(name=self.get_fully_qualified_name(), hardware_id=self.get_namespace())
        status.level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
        status.message = problem or "OK"
        status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        message = DiagnosticArray(status=[status])
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)

    def step(self, executor: SingleThreadedExecutor) -> None:
        """One turn of the main loop."""
        executor.spin_once(timeout_sec=0.2)

    def drain(self) -> None:
        """Handle what has already arrived."""
        deadline = time.monotonic() + 0.5
        while self.executor and time.monotonic() < deadline:
            self.executor.spin_once(timeout_sec=0.05)

    def close(self) -> None:
        """Runs however the node ends, short of SIGKILL."""


def run_node(make: Callable[[], TableNode]) -> None:
    cv2.setNumThreads(1)  # the graph's processes already share the cores
    ending: list[int] = []
    for number in ENDINGS:
        signal.signal(number, lambda received, _: ending.append(received))
    # A node must not outlive the graph that started it, even one that was killed.
    parent = os.environ.get("TT_GRAPH_PID")
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make()
        gc.freeze()  # or each full collection walks the libraries' objects, and holds up a call
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        with ExitStack() as endings:  # last first, and each even if the one before fails
            for end in (node.destroy_node, executor.shutdown, node.close):
                endings.callback(end)
            while not (ending or node.done or (parent and str(os.getppid()) != parent)):
                node.step(executor)
    except (InputError, OSError) as error:
        print(one_line(error), file=sys.stderr)
        sys.exit(INPUT_ERROR_STATUS)
    finally:
        for number in ENDINGS:  # `ros2 launch` repeats a Ctrl-C, which must not turn into a crash
            signal.signal(number, signal.SIG_IGN)
        rclpy.try_shutdown()
