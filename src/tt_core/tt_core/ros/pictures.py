"""Publishing and receiving pictures."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from tt_core.backlog import Backlog
from tt_core.calibration import Lens
from tt_core.frame import Pixels
from tt_core.images import LARGEST_SIDE_PX, no_wider_than, to_jpeg
from tt_core.ros import convert, qos
from tt_core.ros.camera_messages import camera_info
from tt_core.ros.node import TableNode
from tt_core.settings import SourceSettings
from tt_core.stamps import seconds
from tt_msgs.msg import DetectionArray, Score

DETECTOR_BACKLOG, RECORDER_BACKLOG = 3, 20  # frames; each is less than that node's queue holds


def image_message(picture: Pixels, header: Header) -> Image:
    height, width = picture.shape[:2]
    message = Image(header=header, height=height, width=width, encoding="bgr8", step=3 * width)
    message.data.frombytes(picture.data.cast("B"))
    return message


def jpeg_message(picture: Pixels, header: Header) -> CompressedImage:
    message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
    message.data.frombytes(to_jpeg(picture))
    return message


class PictureSubscription:
    """Subscribes to `image_raw`, raw or compressed, as reliably as its publisher allows."""

    def __init__(self, node: TableNode, callback: Callable[[Any], None], depth: int) -> None:
        self._node, self._callback, self._depth = node, callback, depth
        self._subscription: Any = None
        self._kind: tuple[str, type, ReliabilityPolicy] | None = None
        node.every(0.25, self._match)

    def _match(self) -> None:
        base = self._node.resolve_topic_name("image_raw")
        for topic in (base, f"{base}/compressed"):
            if offers := self._node.get_publishers_info_by_topic(topic):
                message = CompressedImage if offers[0].topic_type.endswith("CompressedImage") else Image
                reliable = all(
                    offer.qos_profile.reliability == ReliabilityPolicy.RELIABLE for offer in offers
                )
                kind = (
                    topic,
                    message,
                    ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
                )
                if kind != self._kind:
                    if self._subscription:
                        self._node.destroy_subscription(self._subscription)
                    profile = QoSProfile(depth=self._depth, reliability=kind[2])
                    self._subscription = self._node.create_subscription(
                        message, topic, self._callback, profile
                    )
                    self._kind = kind
                return


class SourceNode(TableNode):
    """A node that publishes pictures. A recording or a simulation can wait for its readers."""

    def start_source(self, settings: SourceSettings) -> None:
        self._compressed, self._listeners = settings.compressed, set(settings.wait_for.split())
        raw = self.resolve_topic_name("image_raw")  # a remap of it moves both kinds
        kind, topic = (CompressedImage, f"{raw}/compressed") if self._compressed else (Image, raw)
        self._images = self.create_publisher(kind, topic, qos.PICTURES)
        self._info = self.create_publisher(CameraInfo, "camera_info", qos.PICTURES)
        self._ended = self.create_publisher(Header, "source_ended", qos.LATCHED)
        self._backlogs = {"detector": Backlog(DETECTOR_BACKLOG)}
        self._due_s: float | None = None
        self._last_s = 0.0
        self._was_answered = False
        self.is_scored = "scoring" not in self._listeners

    def follow_detector(self) -> None:
        self.create_subscription(DetectionArray, "detections", self._on_answer, qos.EVENTS)
        self.create_subscription(Score, "score", self._on_score, qos.LATCHED)
        if "recorder" in self._listeners:
            backlog = self._backlogs["recorder"] = Backlog(RECORDER_BACKLOG)
            self.create_subscription(
                Header, "recorded_frame", lambda header: backlog.answer(seconds(header.stamp)), qos.LATCHED
            )

    def _on_answer(self, message: DetectionArray) -> None:
        self._was_answered = True
        self._backlogs["detector"].answer(seconds(message.header.stamp))

    def _on_score(self, message: Score) -> None:
        self.is_scored |= message.watching

    @property
    def is_held(self) -> bool:
        """A recording waits until its first frames have come through the whole graph.

        DDS can take seconds to join two nodes, and that this node sees both says nothing about it.
        """
        return self._was_answered and not self.is_scored

    def is_heard(self) -> bool:
        subscribers = self.get_subscriptions_info_by_topic(self._images.topic_name)
        downstream = self.get_subscriptions_info_by_topic(self.resolve_topic_name("detections"))
        heard = {one.node_name for one in downstream} & {"scoring"}
        heard |= {one.node_name for one in subscribers}
        return self._listeners <= heard and self._images.get_subscription_count() >= len(subscribers)

    def _waiting(self) -> list[Backlog]:
        """Those that hold frames. No wait is endless: a reader may have died and been restarted."""
        for backlog in self._backlogs.values():
            if backlog.is_stuck and self.is_heard():
                backlog.give_up_on_oldest()
        return [backlog for backlog in self._backlogs.values() if backlog]

    def may_send(self, executor: SingleThreadedExecutor, time_s: float, rate: float) -> bool:
        """Spin a little. True when the frame of `time_s` is due at this playback rate and has room."""
        if self._due_s is None:
            executor.spin_once(timeout_sec=0.1)
            if not self.is_heard():
                return False
            self._due_s = time.monotonic()
            self._last_s = time_s
        due_s = self._due_s + (min(time_s - self._last_s, 1.0) / rate if rate else 0.0)
        blocked = any(backlog.is_full for backlog in self._waiting())
        if blocked or due_s > time.monotonic():
            executor.spin_once(timeout_sec=0.05 if blocked else max(due_s - time.monotonic(), 0.0))
            return False
        # Time lost to waiting is not made up for.
        self._due_s, self._last_s = max(due_s, time.monotonic() - 0.05), time_s
        for backlog in self._backlogs.values():
            backlog.add(time_s)
        return True

    def send(self, picture: Pixels, time_s: float, lens: Lens | None = None) -> None:
        width = picture.shape[1]
        picture = no_wider_than(picture, LARGEST_SIDE_PX)
        header = convert.header(time_s, self.frames.optical)
        self._images.publish((jpeg_message if self._compressed else image_message)(picture, header))
        if self._info.get_subscription_count():
            size = picture.shape[1], picture.shape[0]
            self._info.publish(camera_info(lens and lens.scaled(size[0] / width), size, header))

    def announce_end(self, executor: SingleThreadedExecutor) -> bool:
        """Spin a little. True once every frame is answered and the end has been announced."""
        executor.spin_once(timeout_sec=0.05)
        if answered := not self._waiting():
            self._ended.publish(convert.header(self._last_s, self.frames.optical))
        return answered
