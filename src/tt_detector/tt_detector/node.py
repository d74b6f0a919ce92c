"""The detector node: `image_raw` in; `detections` out, with small pictures for whoever watches."""

import time
from typing import Any

from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from tt_camera.follower import LOST
from tt_core.calibration import Calibration, table_of
from tt_core.events import Detections
from tt_core.frame import Frame
from tt_core.images import no_wider_than, to_bgr
from tt_core.ros import convert, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.ros.pictures import PictureSubscription, jpeg_message
from tt_core.stamps import RisingClock, seconds
from tt_detector.detector import Model
from tt_detector.drops import DropCounter
from tt_detector.settings import DetectorSettings
from tt_detector.steady_detector import SteadyDetector, warm_up
from tt_msgs.msg import DetectionArray, Score, Table

# Topic: seconds between pictures, and their longest side.
VIEWS = {"snapshot/compressed": (0.5, 8192), "preview/compressed": (1 / 15, 960)}
NO_CAMERA_S = 2.0
REPEAT_S = 2.0


class DetectorNode(TableNode):
    def __init__(self) -> None:
        super().__init__("detector")
        settings = self.read_settings(DetectorSettings, {"min_score", "crops_per_s"}, self._on_settings)
        self._model = Model(settings)
        warm_up(self._model)
        self._table: Calibration | None = None
        self._detector = SteadyDetector(self._model)
        self._size, self._table_s = (0, 0), 0.0
        self._first_s: float | None = None  # the stamp of the first picture of that size
        self._rising, self._drops = RisingClock(), DropCounter()
        self._last = Detections(-1, 0.0)
        self._heard_s = time.monotonic()
        self._ended = False
        self._unanswered: Table | None = None
        self._publisher = self.create_publisher(DetectionArray, "detections", qos.JOURNAL)
        self._followed = self.create_publisher(Table, "followed_table", qos.EVENTS)
        self._views = {topic: self.create_publisher(CompressedImage, topic, qos.PICTURES) for topic in VIEWS}
        self._shown_s = dict.fromkeys(VIEWS, -1.0)
        self.create_subscription(Table, "table", self._on_table, qos.LATCHED)
        self.create_subscription(Score, "score", self._on_score, qos.LATCHED)
        self.create_subscription(Header, "source_ended", self._on_end, qos.LATCHED)
        self._pictures: PictureSubscription | None = None
        if not settings.wait_for_table:
            self._listen()
        self.every(1.0, self._report)
        self.every(REPEAT_S, self._tell_table_node)

    def _listen(self) -> None:
        self._pictures = self._pictures or PictureSubscription(self, self._on_image, qos.PICTURES.depth)

    def _on_settings(self, settings: DetectorSettings) -> None:
        self._model = Model(settings)
        self._detector.set_model(self._model)

    def _on_score(self, message: Score) -> None:
        """After a restart, time goes on from the session's, even if stamps had jumped back before."""
        self._rising.catch_up(seconds(message.header.stamp))

    def _on_table(self, message: Table) -> None:
        self._table, self._unanswered = table_of(message), None
        self._table_s = seconds(message.header.stamp)
        if message.problem == LOST and not self._detector.follower.table:  # it was lost before a restart
            self._unanswered = Table(problem="looking for the table")
        self._follow(self._table)
        self._listen()

    def _follow(self, table: Calibration | None) -> None:
        """The camera may have moved since a table that is older than this node's first picture."""
        if table and self._first_s is not None:
            self._detector.follower.set_table(table.for_size(self._size), 0 < self._table_s < self._first_s)

    def _on_image(self, message: Any) -> None:
        self._heard_s, self._ended = time.monotonic(), False
        picture = to_bgr(message)
        frame = Frame.from_bgr(
            self._last.frame + 1, self._rising.update(seconds(message.header.stamp)), picture
        )
        self._drops.update(frame.time_s)
        found = self._detect(frame, message.header)
        self._last = found or Detections(frame.index, frame.time_s)
        detections = convert.detections_message(self._last, message.header)
        detections.blind = found is None
        self._publisher.publish(detections)
        for topic, (period_s, side_px) in VIEWS.items():
            if (
                frame.time_s - self._shown_s[topic] >= period_s
                and self._views[topic].get_subscription_count()
            ):
                self._shown_s[topic] = frame.time_s
                steadied = self._detector.follower.shown(frame)
                shown = no_wider_than(picture if steadied is frame else steadied.to_bgr(), side_px)
                self._views[topic].publish(jpeg_message(shown, message.header))

    def _detect(self, frame: Frame, header: Header) -> Detections | None:
        """None until the other nodes have been told of the table whose pixels the detections are in."""
        if frame.size != self._size:
            table, self._size = self._table or self._detector.follower.table, frame.size
            self._detector, self._first_s = SteadyDetector(self._model), seconds(header.stamp)
            self._follow(table)
        follower = self._detector.follower
        before = follower.table, follower.lost
        found = self._detector.update(frame)
        if follower.table and (follower.table, follower.lost) != before:
            message = Table(problem=LOST) if follower.lost else convert.table_message(follower.table)
            message.header, self._table, self._unanswered = header, None, message
            self._tell_table_node()
        return found if self._table else None

    def _tell_table_node(self) -> None:
        """Until it answers, since it may be starting or restarting."""
        if self._unanswered:
            self._followed.publish(self._unanswered)

    def _on_end(self, header: Header) -> None:
        self._ended = True
        self._publisher.publish(
            DetectionArray(header=header, time=convert.stamp(self._last.time_s), last=True)
        )

    def _report(self) -> None:
        share = self._drops.recent_share()
        problem = (
            f"{share:.0%} of frames are being dropped: lower the picture's size or rate"
            if share > 0.05
            else ""
        )
        if problem:
            self.get_logger().warning(problem, throttle_duration_sec=30)
        if time.monotonic() - self._heard_s > NO_CAMERA_S:
            problem = "the recording has ended" if self._ended else "no pictures are coming from the camera"
        self.report(problem, frames=self._drops.seen, dropped=self._drops.dropped)


def main() -> None:
    run_node(DetectorNode)


if __name__ == "__main__":
    main()
