"""Frames from a video file or stream, upright and with their true times."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, cast

import av
import av.filter
import cv2
import numpy as np

from tt_camera.stream import is_url, public_name, refuse_stream
from tt_core.errors import InputError
from tt_core.frame import Frame, Pixels

LARGEST_SIDE_PX = 8192
STREAM_TIMEOUT_S = 10.0
TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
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


def _plane(plane: av.video.plane.VideoPlane) -> Pixels:
    rows = np.frombuffer(cast(bytes, plane), np.uint8)[: plane.height * plane.line_size]
    return rows.reshape(plane.height, plane.line_size)[:, : plane.width]


class Video:
    """Iterate once. Afterwards `damage` says why it ended early, if it did."""

    def __init__(self, source: str) -> None:
        self.name = public_name(source)
        self.damage: str | None = None
        if not is_url(source):
            check_file(Path(source))
        try:
            target = source if is_url(source) else f"file:{source}"
            self._container = av.open(target, timeout=STREAM_TIMEOUT_S, **ANY_TAGS)
        except av.FFmpegError as error:
            problem = "cannot be opened" if is_url(source) else "is not a readable video"
            raise InputError(f"{self.name} {problem}: {error.strerror}") from None
        stream = self._container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or self._container.format.name.endswith(NOT_VIDEO):
            raise InputError(f"{self.name} is not a video")
        codec = stream.codec_context
        if max(codec.width, codec.height) > LARGEST_SIDE_PX:
            raise InputError(f"{self.name} is larger than {LARGEST_SIDE_PX} pixels a side")
        codec.thread_type = "AUTO"
        # Up to full HD, the rest of the pipeline needs a core as much as the decoder does.
        codec.thread_count = max(min(os.cpu_count() or 1, 5) - (codec.width * codec.height < 3e6), 1)
        # Smoothing block edges costs a tenth of the time where no later frame builds on it.
        codec.options = {"skip_loop_filter": "noref"}
        self._stream = stream
        self.rate_hz = float(stream.average_rate or stream.guessed_rate or 30)
        self.duration_s = (self._container.duration or 0) / av.time_base
        if stream.duration and stream.time_base:
            self.duration_s = float(stream.duration * stream.time_base)
        self._frames = self._read()
        if (first := next(self._frames, None)) is None:
            raise InputError(f"{self.name} holds no readable frame")
        self.first, self.size = first, first.size

    def __iter__(self) -> Iterator[Frame]:
        return chain([self.first], self._frames)

    def _read(self) -> Iterator[Frame]:
        origin_s, time_s = None, 0.0
        aspect = float(self._stream.sample_aspect_ratio or 1)
        size = None
        with self._container:
            for index, picture in enumerate(self._progressive(self._decoded())):
                stamp_s = index / self.rate_hz if picture.time is None else picture.time
                if origin_s is None:
                    origin_s = stamp_s
                elif stamp_s - origin_s <= time_s:  # recordings joined end to end
                    origin_s = stamp_s - time_s - 1 / self.rate_hz
                time_s = stamp_s - origin_s
                size = size or (round(picture.width * aspect), picture.height)
                turn = TURNS.get(round(picture.rotation) % 360)
                planes = [_plane(plane) for plane in picture.reformat(*size, "yuv420p").planes]
                if turn is not None:
                    planes = [cv2.rotate(plane, turn) for plane in planes]
                yield Frame(index, time_s, *planes)
        if self.damage or time_s < self.duration_s - max(0.5, 3 / self.rate_hz):
            self.damage = f"{self.name} is damaged or cut short; it was read up to {time_s:.1f} s"

    def _decoded(self) -> Iterator[av.VideoFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from packet.decode()
                except av.InvalidDataError as error:  # the packets after it may be sound
                    self.damage = error.strerror
        except av.FFmpegError as error:
            self.damage = error.strerror

    def _progressive(self, pictures: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        """Give each field of interlaced video a frame of its own: the ball moves between them."""
        first = next(pictures, None)
        if first is None or not first.interlaced_frame:
            yield from chain([first] if first else [], pictures)
            return
        graph = av.filter.Graph()
        source = graph.add_buffer(template=self._stream)
        graph.link_nodes(source, graph.add("bwdif", "mode=send_field"), graph.add("buffersink"))
        graph.configure()
        self.rate_hz *= 2
        for picture in chain([first], pictures, [None]):
            graph.vpush(picture)
            try:
                while True:
                    yield graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                continue
