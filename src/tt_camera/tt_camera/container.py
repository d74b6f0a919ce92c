"""Opens a video file or a stream with FFmpeg, and refuses what is not one."""

import io
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer

from tt_camera.stream import is_url, public_name, refuse_stream
from tt_core.errors import InputError

LARGEST_SIDE_PX = 8192
STREAM_TIMEOUT_S = 10.0
# FFmpeg opens pictures and even text files as one-stream "videos".
NOT_VIDEO = ("tty", "image2", "_pipe", "bin", "xbin", "adf", "idf")
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told otherwise.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


def check_file(path: Path) -> None:
    refuse_stream(path)
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.is_file() and path.stat().st_size == 0:
        raise InputError(f"{path} is empty")


class JoinedFiles(io.RawIOBase):
    """Several files read as one, end to end."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths, self._position = paths, 0
        self._starts = [0, *accumulate(path.stat().st_size for path in paths)]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._starts[-1]}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        index = bisect_right(self._starts, self._position) - 1
        if index == len(self._paths):
            return 0
        with self._paths[index].open("rb") as file:
            file.seek(self._position - self._starts[index])
            count = file.readinto(buffer)
        self._position += count
        return count


@contextmanager
def open_video(*sources: str | Path) -> Iterator[InputContainer]:
    """A stream's URL, a file, or files that are to be joined byte for byte."""
    source = str(sources[0])
    name, target = public_name(source), source
    if not is_url(source):
        for file in sources:
            check_file(Path(file))
        target = f"file:{source}"
    try:
        joined = JoinedFiles([Path(file) for file in sources]) if len(sources) > 1 else None
        container = av.open(joined or target, "r", timeout=STREAM_TIMEOUT_S, **ANY_TAGS)
    except av.FFmpegError as error:
        problem = "cannot be opened" if is_url(source) else "is not a readable video"
        raise InputError(f"{name} {problem}: {error.strerror}") from None
    with container:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or container.format.name.endswith(NOT_VIDEO):
            raise InputError(f"{name} is not a video")
        if not (codec := stream.codec_context):
            raise InputError(f"{name} is in a video format that FFmpeg cannot decode")
        if max(shown_size(stream, codec.width, codec.height)) > LARGEST_SIDE_PX:
            raise InputError(f"{name} is larger than {LARGEST_SIDE_PX} pixels a side")
        yield container


def pictures_of(container: InputContainer) -> av.VideoStream:
    return cast(av.VideoStream, container.streams.best("video"))


def shown_size(stream: av.VideoStream, width: int, height: int) -> tuple[int, int]:
    """With square pixels, as a player shows them."""
    return round(width * (stream.sample_aspect_ratio or 1)), height


def first_stamp_s(container: InputContainer) -> float:
    stream = pictures_of(container)
    return float((stream.start_time or 0) * (stream.time_base or 0))


def duration_s(container: InputContainer) -> float:
    """Of the pictures, the last one's own time included; 0 if the header does not say."""
    stream = pictures_of(container)
    stated_s = (container.duration or 0) / av.time_base
    if stream.duration and stream.time_base:
        stated_s = float(stream.duration * stream.time_base)
    # The stated length may include the decoder's delay, which would leave a gap between two parts.
    counted_s = float(stream.frames / stream.average_rate) if stream.frames and stream.average_rate else 0.0
    return min(stated_s, counted_s or stated_s)
