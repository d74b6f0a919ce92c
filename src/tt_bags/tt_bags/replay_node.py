"""The replay node: a bag's pictures as `image_raw`, with `/clock`, at any rate and with none lost."""

from contextlib import suppress
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor
from rosgraph_msgs.msg import Clock

from tt_bags.bag import Bag, Picture
from tt_bags.settings import ReplaySettings
from tt_core.calls import PhaseChange
from tt_core.errors import InputError
from tt_core.ros import convert, qos
from tt_core.ros.node import run_node
from tt_core.ros.pictures import SourceNode
from tt_msgs.msg import DrillState, Table


class ReplayNode(SourceNode):
    def __init__(self) -> None:
        super().__init__("replay")
        self._settings = settings = self.read_settings(ReplaySettings)
        self._bag = Bag(Path(settings.source), settings.topic)
        self._events = self._bag.events()
        self._next = next(self._events, None)
        self._finished = False
        self._lens = None
        with suppress(InputError):  # the graph refuses a stale calibration, unless a file takes its place
            self._lens = self._bag.lens
        self._time = self.create_publisher(Clock, "/clock", qos.PICTURES)
        # Tells the scoring where each game starts, and which balls were thrown to learn the aim.
        self._phases = self.create_publisher(DrillState, "drill/state", qos.LATCHED)
        self._tables = self.create_publisher(Table, "recorded_table", qos.LATCHED)
        self.start_source(settings)
        self.follow_detector()

    def step(self, executor: SingleThreadedExecutor) -> None:
        event = self._next
        if self._finished or self.is_held:
            super().step(executor)
            return
        if event is None:
            self._finished = self.announce_end(executor)
            return
        if isinstance(event, Picture):
            if not self.may_send(executor, event.stamp_s, self._settings.playback_rate):
                return
            self._time.publish(Clock(clock=convert.stamp(event.stamp_s)))
            self.send(event.bgr, event.stamp_s, self._lens)
        elif isinstance(event, PhaseChange):
            self._phases.publish(
                DrillState(header=convert.header(event.time_s), phase=event.phase, count=event.count)
            )
        elif self._settings.recorded_table:
            self._tables.publish(convert.table_message(event))
        self._next = next(self._events, None)


def main() -> None:
    run_node(ReplayNode)


if __name__ == "__main__":
    main()
