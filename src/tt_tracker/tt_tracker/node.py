"""The tracker node: `detections` in; `ball_states`, `trajectories`, `contacts` and `bounces` out."""

from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from tt_core.calibration import Calibration, table_of
from tt_core.events import TrackerUpdate
from tt_core.ros import camera_messages, convert, flight_messages, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.stamps import seconds
from tt_msgs.msg import BallStateArray, Bounce, Contact, DetectionArray, Table, TrajectoryArray
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker, warm_up

QUIET_S = 0.1  # between messages that carry no flight


class TrackerNode(TableNode):
    def __init__(self) -> None:
        super().__init__("tracker")
        self._settings = self.read_settings(TrackerSettings)
        warm_up()
        self._tracker: Tracker | None = None
        self._next_ball = 1
        self._header = Header(frame_id=self.frames.table)
        self._sent_s: float | None = None
        self._trajectories = self.create_publisher(TrajectoryArray, "trajectories", qos.JOURNAL)
        self._contacts = self.create_publisher(Contact, "contacts", qos.EVENTS)
        self._bounces = self.create_publisher(Bounce, "bounces", qos.EVENTS)
        self._states = self.create_publisher(BallStateArray, "ball_states", qos.EVENTS)
        self._transforms = self.create_publisher(TFMessage, "/tf_static", qos.LATCHED)
        self._info = self.create_publisher(CameraInfo, "table/camera_info", qos.LATCHED)
        self._table: Calibration | None = None
        self._listening = False
        self.create_subscription(Table, "table", self._on_table, qos.LATCHED)

    def _on_table(self, message: Table) -> None:
        table = table_of(message)
        # The balls in play are kept if the table is turned, or only named again by a restarted node.
        if self._tracker and table and (table == self._table or table.is_turn_of(self._table)):
            self._tracker.launcher_side = table.launcher_side
        else:
            self._begin(table)
        self._table = table
        if table:
            self._publish_view(table, seconds(message.header.stamp))
        if not self._listening:  # only now, so that the detections kept for latecomers are not wasted
            self._listening = True
            self.create_subscription(DetectionArray, "detections", self._on_detections, qos.WHOLE_JOURNAL)

    def _begin(self, table: Calibration | None) -> None:
        if self._tracker:
            self._publish(self._tracker.finish())
            self._next_ball = self._tracker.next_ball()
        self._tracker = Tracker(table, self._settings, self._next_ball) if table else None

    def _publish_view(self, table: Calibration, time_s: float) -> None:
        """From this node, so that TF always agrees with the places that it gives."""
        self._transforms.publish(camera_messages.transforms(table, self.frames, time_s))
        self._info.publish(camera_messages.estimated_info(table, convert.header(time_s, self.frames.optical)))

    def _on_detections(self, message: DetectionArray) -> None:
        self._header.stamp = message.header.stamp
        nothing = TrackerUpdate(seconds(message.time), 0.0, interrupted=True)  # vouches for no time before it
        if message.last:
            self._publish(self._tracker.finish() if self._tracker else nothing, last=True)
        elif self._tracker and not message.blind:
            if self._sent_s is None:  # after a restart, balls have new numbers
                self._publish(nothing)
            progress = self._tracker.update(convert.detections_of(message))
            if self._states.get_subscription_count():
                states = flight_messages.balls_message(self._tracker.balls(), self._header)
                states.launcher_side = self._tracker.launcher_side
                self._states.publish(states)
            if (
                progress.flights
                or progress.contacts
                or progress.interrupted
                or abs(progress.time_s - (self._sent_s or 0)) >= QUIET_S
            ):
                self._publish(progress)

    def _publish(self, progress: TrackerUpdate, last: bool = False) -> None:
        self._sent_s = progress.time_s
        message = flight_messages.update_message(progress, self._header)
        message.last = last
        self._trajectories.publish(message)
        for contact in message.contacts:
            self._contacts.publish(contact)
        for flight in message.trajectories:
            for bounce in flight.bounce:
                self._bounces.publish(bounce)


def main() -> None:
    run_node(TrackerNode)


if __name__ == "__main__":
    main()
