"""The Foxglove node: serves the result topics to Foxglove, read-only and on loopback."""

from functools import partial
from typing import Any

import foxglove
from sensor_msgs.msg import CompressedImage

from tt_core.errors import InputError
from tt_core.ros import qos, schemas
from tt_core.ros.node import TableNode, run_node
from tt_viz.settings import FoxgloveSettings

TOPICS = {**schemas.RESULTS, "annotated/compressed": (CompressedImage, qos.ANY_PICTURES)}


class FoxgloveNode(TableNode):
    def __init__(self) -> None:
        super().__init__("foxglove", gives_way=True)
        port = self.read_settings(FoxgloveSettings).port
        try:
            self._server = foxglove.start_server(name="table tennis", host="127.0.0.1", port=port)
        except RuntimeError as error:
            raise InputError(f"cannot serve Foxglove on port {port}: {error}") from None
        self._channels = {}
        for topic, (message, _) in TOPICS.items():
            schema = foxglove.Schema(
                name=schemas.type_name(message), encoding="ros2msg", data=schemas.definition(message).encode()
            )
            self._channels[topic] = foxglove.Channel(
                f"/{topic.lstrip('/')}", schema=schema, message_encoding="cdr"
            )
        self._wanted: dict[str, Any] = {}
        self.every(0.2, self._follow_clients)
        print(f"Foxglove: ws://127.0.0.1:{port}", flush=True)

    def close(self) -> None:
        self._server.stop()

    def _follow_clients(self) -> None:
        """Subscribe only to what a client shows, so that the rest costs nothing."""
        for topic, channel in self._channels.items():
            message, profile = TOPICS[topic]
            if channel.has_sinks() and topic not in self._wanted:
                self._wanted[topic] = self.create_subscription(
                    message, topic, partial(self._forward, channel), profile, raw=True
                )
            elif topic in self._wanted and not channel.has_sinks():
                self.destroy_subscription(self._wanted.pop(topic))

    @staticmethod
    def _forward(channel: foxglove.Channel, data: bytes) -> None:
        channel.log(data)


def main() -> None:
    run_node(FoxgloveNode)


if __name__ == "__main__":
    main()
