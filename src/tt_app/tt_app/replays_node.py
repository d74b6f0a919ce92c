"""The replays node: a few seconds of video of each call, into the session's folder."""

import shutil
from copy import copy
from pathlib import Path

from sensor_msgs.msg import CompressedImage

from tt_app.library import SPARE_BYTES
from tt_app.replay_buffer import ReplayBuffer
from tt_app.settings import ReplaysSettings
from tt_core.ros import qos
from tt_core.ros.node import TableNode, run_node
from tt_core.stamps import seconds
from tt_msgs.msg import Score
from tt_sessions.session import Session

BACKLOG = 300  # pictures that may wait while a replay is written


class ReplaysNode(TableNode):
    def __init__(self) -> None:
        super().__init__("replays", gives_way=True)
        settings = self.read_settings(ReplaysSettings)
        self._out = Path(settings.out)
        self._buffer = ReplayBuffer(self._out, settings.budget_mb * 10**6)
        pictures = copy(qos.ANY_PICTURES)
        pictures.depth = BACKLOG
        self.create_subscription(CompressedImage, "preview/compressed", self._on_picture, pictures)
        self.create_subscription(Score, "score", self._on_score, qos.LATCHED)
        self.every(0.25, self._write)

    def _on_picture(self, message: CompressedImage) -> None:
        self._buffer.add_picture(seconds(message.header.stamp), message.data.tobytes())

    def _on_score(self, message: Score) -> None:
        if message.last_id != self._buffer.last_id:  # a call is on disk before it is announced
            self._buffer.add_calls(Session.load(self._out))

    def _write(self, ended: bool = False) -> None:
        """The calls matter more than their replays, so these never fill the disk."""
        if shutil.disk_usage(self._out).free < SPARE_BYTES:
            self.report("the disk is nearly full, so no replays are kept")
        else:
            self._buffer.write_due(ended)

    def close(self) -> None:
        self.drain()
        self._write(ended=True)


def main() -> None:
    run_node(ReplaysNode)


if __name__ == "__main__":
    main()
