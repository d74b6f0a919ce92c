"""The Foxglove node: serves the result topics to Foxglove, read-only and on loopback."""

from functools import partial

from sensor_msgs.msg import CompressedImage

from tt_core.errors import InputError
from tt_core.ros import qos, schemas
from tt_core.ros.node import TableNode, run_node
from tt_viz.foxglove_server import Channel, FoxgloveServer
from tt_viz.settings import FoxgloveSettings

TOPICS = {**schemas.RESULTS, "annotated/compressed": (CompressedImage, qos.ANY_PICTURES)}


class FoxgloveNode(TableNode):
    def __init__(self) -> None:
        super().__init__("foxglove", gives_way=True)
        settings = self.read_settings(FoxgloveSettings)
        topics = dict(enumerate(TOPICS.items(), 1))
        channels = {
            number: Channel(f"/{topic.lstrip('/')}", schemas.type_name(message), schemas.definition(message))
            for number, (topic, (message, _)) in topics.items()
        }
        try:
            self._server = FoxgloveServer(settings.port, channels, settings.origins.split(), self._warn_of)
        except OSError as error:
            raise InputError(f"cannot serve Foxglove on port {settings.port}: {error.strerror}") from None
        for number, (topic, (message, profile)) in topics.items():
            is_shown, show = partial(self._server.is_watched, number), partial(self._server.publish, number)
            self.subscribe_while(is_shown, message, topic, show, profile, raw=True)
        print(f"Foxglove: {self._server.url}", flush=True)

    def _warn_of(self, origin: str) -> None:
        self.get_logger().warning(
            f"Refused a page from {origin!r}. If it is your viewer, add it to the foxglove node's origins.",
            throttle_duration_sec=10,
        )


def main() -> None:
    run_node(FoxgloveNode)


if __name__ == "__main__":
    main()
