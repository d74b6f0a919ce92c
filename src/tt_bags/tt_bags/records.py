"""The raw messages of a rosbag2 folder or file, in the order they were written."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader
from rosbags.rosbag2 import Reader, ReaderError

from tt_core.errors import InputError

MCAP_END = b"\x89MCAP0\r\n"


class Record(NamedTuple):
    topic: str
    type: str
    definition: str
    logged_s: float
    data: bytes


def _was_closed(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(MCAP_END), 0))
        return file.read() == MCAP_END


class Records:
    """Iterate as often as needed. Afterwards `unclosed` says whether its recorder was cut off."""

    def __init__(self, path: Path) -> None:
        self._path, self.unclosed = path, False
        self._parts = [path]
        if path.is_dir() and not (path / "metadata.yaml").exists():
            files = [*path.glob("*.mcap"), *path.glob("*.db3")]
            self._parts = sorted(
                files, key=lambda file: [int(number) for number in re.findall(r"\d+", file.stem)]
            )
        if not self._parts:
            raise InputError(f"{path} holds no rosbag2")

    def __iter__(self) -> Iterator[Record]:
        for part in self._parts:
            yield from (
                self._salvaged(part)
                if part.suffix == ".mcap" and not _was_closed(part)
                else self._whole(part)
            )

    def _whole(self, part: Path) -> Iterator[Record]:
        try:
            with Reader(part) as reader:
                for connection, logged_ns, data in reader.messages():
                    yield Record(
                        connection.topic, connection.msgtype, connection.msgdef.data, logged_ns * 1e-9, data
                    )
        except ReaderError as error:
            raise InputError(f"{self._path} is not a readable rosbag2: {error}") from None

    def _salvaged(self, part: Path) -> Iterator[Record]:
        """With no index, read from the front for as long as the file makes sense."""
        self.unclosed = True
        with part.open("rb") as file:
            try:
                for schema, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
                    if schema:
                        yield Record(
                            channel.topic,
                            schema.name,
                            schema.data.decode(),
                            message.log_time * 1e-9,
                            message.data,
                        )
            except (McapError, struct.error):
                return
