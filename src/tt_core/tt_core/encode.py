"""Writes frames to an H.264 file."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av

from tt_core.frame import Frame

TIME_BASE = Fraction(1, 90_000)


def write_video(frames: Iterable[Frame], path: Path, preset: str = "superfast") -> None:
    """Each frame keeps its own time."""
    rest = iter(frames)
    first = list(islice(rest, 2))
    rate = round(1 / (first[1].time_s - first[0].time_s)) if len(first) == 2 else 30
    with av.open(f"file:{path}", "w") as container:
        stream = container.add_stream("libx264", max(rate, 1), {"preset": preset, "crf": "22"})
        codec = stream.codec_context
        codec.width, codec.height = (side & ~1 for side in first[0].size)
        codec.pix_fmt, codec.thread_type = "yuv420p", "AUTO"
        stream.time_base = codec.time_base = TIME_BASE
        for frame in chain(first, rest):
            picture = av.VideoFrame.from_ndarray(frame.to_i420(), "yuv420p")
            picture.pts, picture.time_base = round(frame.time_s / TIME_BASE), TIME_BASE
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
