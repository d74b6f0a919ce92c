"""The detector node: `image_raw` in; `detections` out, with small pictures for whoever watches."""

import time
from typing import Any

from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from tt_core.calibration import Calibration, table_of
from tt_core.events import Detections
from tt_core.frame import Frame
from tt_core.images import no_wider_than, to_bgr
from tt_core.ros import convert, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.ros.pictures import PictureSubscription, jpeg_message
from tt_core.stamps import RisingClock, seconds
from tt_detector.detector import Detector, Model
from tt_detector.drops import DropCounter
from tt_detector.settings import DetectorSettings
from tt_msgs.msg import DetectionArray, Table

# Topic: seconds between pictures, and their longest side.
VIEWS = {"snapshot/compressed": (0.5, 8192), "preview/compressed": (1 / 15, 960)}
NO_CAMERA_S = 2.0


class DetectorNode(TableNode):
    def __init__(self) -> None:
        super().__init__("detector")
        settings = self.read_settings(DetectorSettings)
        self._model = Model(settings)
        self._model.warm_up()
        self._table: Calibration | None = None
        self._detector: Detector | None = None
        self._size = (0, 0)
        self._rising, self._drops = RisingClock(), DropCounter()
        self._last = Detections(-1, 0.0)
        self._heard_s = time.monotonic()
        self._ended = False
        self._publisher = self.create_publisher(DetectionArray, "detections", qos.JOURNAL)
        self._views = {topic: self.create_publisher(CompressedImage, topic, qos.PICTURES) for topic in VIEWS}
        self._shown_s = dict.fromkeys(VIEWS, -1.0)
        self.create_subscription(Table, "table", self._on_table, qos.LATCHED)
        self.create_subscription(Header, "source_ended", self._on_end, qos.LATCHED)
        self._pictures: PictureSubscription | None = None
        if not settings.wait_for_table:
            self._listen()
        self.every(1.0, self._report)

    def _listen(self) -> None:
        self._pictures = self._pictures or PictureSubscription(self, self._on_image, qos.PICTURES.depth)

    def _on_table(self, message: Table) -> None:
        self._table, self._detector = table_of(message), None
        self._listen()

    def _on_image(self, message: Any) -> None:
        self._heard_s, self._ended = time.monotonic(), False
        picture = to_bgr(message)
        frame = Frame.from_bgr(
            self._last.frame + 1, self._rising.update(seconds(message.header.stamp)), picture
        )
        self._drops.update(frame.time_s)
        if self._table and (self._detector is None or frame.size != self._size):
            self._detector, self._size = self._model.detector(self._table.for_size(frame.size)), frame.size
        self._last = self._detector.update(frame) if self._detector else Detections(frame.index, frame.time_s)
        found = convert.detections_message(self._last, message.header)
        found.blind = self._detector is None
        self._publisher.publish(found)
        for topic, (period_s, side_px) in VIEWS.items():
            if (
                frame.time_s - self._shown_s[topic] >= period_s
                and self._views[topic].get_subscription_count()
            ):
                self._shown_s[topic] = frame.time_s
                self._views[topic].publish(jpeg_message(no_wider_than(picture, side_px), message.header))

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
