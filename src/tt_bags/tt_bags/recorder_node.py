"""The recorder node: compressed pictures and every result topic, as rosbag2 in MCAP."""

from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from rosbags import interfaces
from rosbags.rosbag2 import StoragePlugin, Writer
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header, String

from tt_bags.bag import PARAMETERS_TOPIC
from tt_bags.settings import RecorderSettings
from tt_core.images import to_bgr
from tt_core.ros import qos, schemas
from tt_core.ros.node import TableNode, run_node
from tt_core.ros.pictures import RECORDER_BACKLOG, PictureSubscription, jpeg_message
from tt_core.stamps import seconds
from tt_sessions.folder import BAG_FOLDER, PARAMETERS_FILE

BACKLOG = 3 * RECORDER_BACKLOG  # pictures


def _offered(profile: QoSProfile) -> interfaces.Qos:
    """How `ros2 bag play` should offer the topic again."""
    latched = profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
    durability = interfaces.QosDurability.TRANSIENT_LOCAL if latched else interfaces.QosDurability.VOLATILE
    never = interfaces.QosTime(0, 0)
    history, reliability = interfaces.QosHistory.KEEP_LAST, interfaces.QosReliability.RELIABLE
    return interfaces.Qos(
        history,
        profile.depth,
        reliability,
        durability,
        never,
        never,
        interfaces.QosLiveliness.AUTOMATIC,
        never,
        False,
    )


class RecorderNode(TableNode):
    """Messages are logged at the latest picture's stamp, so that a bag plays at the pace of the game."""

    def __init__(self) -> None:
        super().__init__("recorder", gives_way=True)
        out = Path(self.read_settings(RecorderSettings).out)
        names = (BAG_FOLDER if number == 1 else f"{BAG_FOLDER}_{number}" for number in count(1))
        self._writer = Writer(
            next(out / name for name in names if not (out / name).exists()),
            version=8,
            storage_plugin=StoragePlugin.MCAP,
        )
        self._writer.open()
        self._now_ns: int | None = None
        self._early: list[tuple[interfaces.Connection, bytes]] = []
        self._pictures = self._connect("image_raw/compressed", CompressedImage, qos.PICTURES)
        if (parameters := out / PARAMETERS_FILE).exists():
            text = String(data=parameters.read_text("utf-8"))
            self._write(self._connect(PARAMETERS_TOPIC, String, qos.LATCHED), serialize_message(text))
        for topic, (message, profile) in schemas.RESULTS.items():
            self.create_subscription(
                message,
                topic,
                partial(self._write, self._connect(topic, message, profile)),
                profile,
                raw=True,
            )
        # A recording or a simulation waits for this, so that the bag misses none of its frames.
        self._written = self.create_publisher(Header, "recorded_frame", qos.LATCHED)
        PictureSubscription(self, self._on_picture, BACKLOG)

    def close(self) -> None:
        self.drain()
        self._writer.close()

    def _connect(self, topic: str, message: type, profile: QoSProfile) -> interfaces.Connection:
        name, store = self.resolve_topic_name(topic), schemas.typestore()
        return self._writer.add_connection(
            name, schemas.type_name(message), typestore=store, offered_qos_profiles=[_offered(profile)]
        )

    def _on_picture(self, message: Any) -> None:
        self._now_ns = max(round(seconds(message.header.stamp) * 1e9), self._now_ns or 0)
        while self._early:
            self._write(*self._early.pop(0))
        jpeg = (
            message if isinstance(message, CompressedImage) else jpeg_message(to_bgr(message), message.header)
        )
        self._write(self._pictures, serialize_message(jpeg))
        self._written.publish(message.header)

    def _write(self, connection: interfaces.Connection, data: bytes) -> None:
        if self._now_ns is None:
            self._early.append((connection, data))
        else:
            self._writer.write(connection, self._now_ns, data)


def main() -> None:
    run_node(RecorderNode)


if __name__ == "__main__":
    main()
