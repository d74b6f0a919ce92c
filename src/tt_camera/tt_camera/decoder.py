"""Decodes one open file or stream into upright pictures with square pixels."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import chain
from typing import cast

import av
import av.filter
import cv2
import numpy as np
from av.container import InputContainer

from tt_camera.arrival import on_arrival
from tt_camera.container import pictures_of, shown_size
from tt_core.frame import Pixels

SEEK_LEAD_S = 2.0  # a transport stream's seek may land after the key frame that was wanted
MICROSECOND = Fraction(1, 10**6)
UNTIMED_FORMATS = ("mpjpeg", "mjpeg")


def _plane(plane: av.video.plane.VideoPlane) -> Pixels:
    rows = np.frombuffer(cast(bytes, plane), np.uint8)[: plane.height * plane.line_size]
    return rows.reshape(plane.height, plane.line_size)[:, : plane.width]


class Display:
    """How a player shows these pictures: stretched, turned and mirrored as the file's tags say."""

    def __init__(self, stream: av.VideoStream, picture: av.VideoFrame) -> None:
        self._size = shown_size(stream, picture.width, picture.height)
        # The display matrix takes (u, v) to (a u + c v, b u + d v).
        matrix = picture.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = (
            np.frombuffer(cast(bytes, matrix), np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        )
        self._transposed = abs(b) > abs(a)
        across, down = (c < 0, b < 0) if self._transposed else (a < 0, d < 0)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get((across, down))

    def planes(self, picture: av.VideoFrame) -> list[Pixels]:
        planes = [_plane(plane) for plane in picture.reformat(*self._size, "yuv420p").planes]
        if self._transposed:
            planes = [cv2.transpose(plane) for plane in planes]
        return planes if self._flip is None else [cv2.flip(plane, self._flip) for plane in planes]


class Decoder:
    """After `pictures` has ended, `damaged` says whether a part could not be read."""

    def __init__(self, container: InputContainer, is_live: bool) -> None:
        self._container, self._stream = container, pictures_of(container)
        self._is_untimed = is_live and container.format.name in UNTIMED_FORMATS
        self.rate_hz = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.damaged = False
        codec = self._stream.codec_context
        codec.thread_type = "AUTO"
        # Up to full HD, the rest of the pipeline needs a core as much as the decoder does.
        codec.thread_count = max(min(os.cpu_count() or 1, 5) - (codec.width * codec.height < 3e6), 1)
        # Smoothing block edges costs a tenth of the time where no later frame builds on it.
        codec.options = {"skip_loop_filter": "noref"}

    def pictures(self, from_s: float = 0.0) -> Generator[tuple[float, list[Pixels]]]:
        """Each one's time since the first, and its planes. Most of those before `from_s` are left out."""
        with closing(self._decoded()) as decoded:
            if (first := next(decoded, None)) is None:
                return
            display, origin_s = Display(self._stream, first), first.time or 0.0
            pictures: Iterator[av.VideoFrame] = chain([first], decoded)
            if from_s > SEEK_LEAD_S and first.time is not None and first.time_base:
                self._container.seek(
                    int((origin_s + from_s - SEEK_LEAD_S) / first.time_base), stream=self._stream
                )
                pictures = self._decoded()
            if first.interlaced_frame:
                self.rate_hz *= 2
                pictures = self._fields(pictures)
            for index, picture in enumerate(pictures):
                time_s = index / self.rate_hz if picture.time is None else picture.time - origin_s
                yield time_s, display.planes(picture)

    def _decoded(self) -> Generator[av.VideoFrame]:
        try:
            with closing(self._packets()) as packets:
                for packet in packets:
                    try:
                        yield from packet.decode()
                    except av.InvalidDataError:  # the packets after it may be sound
                        self.damaged = True
        except av.FFmpegError:
            self.damaged = True

    def _packets(self) -> Generator[av.Packet]:
        packets = self._container.demux(self._stream)
        if not self._is_untimed:
            yield from packets
            return
        with closing(on_arrival(packet for packet in packets if packet.size)) as arrivals:
            for stamp_s, packet in arrivals:
                packet.time_base = MICROSECOND
                packet.pts = packet.dts = round(stamp_s / MICROSECOND)
                yield packet

    def _fields(self, pictures: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
        """Give each field of interlaced video a frame of its own: the ball moves between them."""
        graph = av.filter.Graph()
        source = graph.add_buffer(template=self._stream)
        graph.link_nodes(source, graph.add("bwdif", "mode=send_field"), graph.add("buffersink"))
        graph.configure()
        for picture in chain(pictures, [None]):
            graph.vpush(picture)
            try:
                while True:
                    yield graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                continue
