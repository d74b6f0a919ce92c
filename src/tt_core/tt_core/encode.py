"""Writes frames, and any sound, to an H.264 file."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from tt_core.frame import Frame

TIME_BASE = Fraction(1, 90_000)
SOUND_HZ = 48_000
Samples = NDArray[np.float32]  # a row for each of two channels


class _SoundTrack:
    def __init__(self, container: av.container.OutputContainer, blocks: Iterator[Samples]) -> None:
        self._stream, self._blocks, self._written = container.add_stream("aac", SOUND_HZ), blocks, 0

    def until(self, time_s: float) -> Iterator[av.Packet]:
        while self._written < time_s * SOUND_HZ and (block := next(self._blocks, None)) is not None:
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            frame.sample_rate, frame.time_base, frame.pts = SOUND_HZ, Fraction(1, SOUND_HZ), self._written
            self._written += frame.samples
            yield from self._stream.encode(frame)

    def rest(self) -> list[av.Packet]:
        return self._stream.encode()


def write_video(
    frames: Iterable[Frame],
    path: Path,
    preset: str = "superfast",
    sound: Iterator[Samples] | None = None,
    seekable: bool = False,
) -> None:
    """Each frame keeps its own time. A `seekable` MP4 has its index first, and a keyframe every second."""
    rest = iter(frames)
    first = list(islice(rest, 2))
    rate = max(round(1 / (first[1].time_s - first[0].time_s)) if len(first) == 2 else 30, 1)
    with av.open(f"file:{path}", "w", options={"movflags": "faststart"} if seekable else {}) as container:
        options = {"preset": preset, "crf": "22"} | ({"g": str(rate)} if seekable else {})
        stream = container.add_stream("libx264", rate, options)
        track = _SoundTrack(container, sound) if sound else None
        codec = stream.codec_context
        codec.width, codec.height = (side & ~1 for side in first[0].size)
        codec.pix_fmt, codec.thread_type = "yuv420p", "AUTO"
        stream.time_base = codec.time_base = TIME_BASE
        for frame in chain(first, rest):
            picture = av.VideoFrame.from_ndarray(frame.to_i420(), "yuv420p")
            picture.pts, picture.time_base = round(frame.time_s / TIME_BASE), TIME_BASE
            container.mux([*stream.encode(picture), *(track.until(frame.time_s + 1 / rate) if track else [])])
        container.mux([*stream.encode(), *(track.rest() if track else [])])
