"""Writes videos of a session, with its sound: all of it or chosen calls, with or without the overlay."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import cv2

from tt_core.encode import Samples, write_video
from tt_core.errors import InputError
from tt_core.files import appearing_whole
from tt_core.frame import Frame
from tt_core.images import fitted
from tt_sessions.record import Call
from tt_sessions.session import Session
from tt_viz.annotate import Annotator
from tt_viz.footage import Footage
from tt_viz.spans import Span, joined, span_of

EVERYTHING = [(0.0, math.inf)]
SMALL_SIDE_PX = 1280
Paint = Callable[[Frame], Frame]
OnProgress = Callable[[float, float], None]  # the seconds written, and how many there will be


def spans_of(session: Session, calls: Iterable[Call]) -> list[Span]:
    """In the video's time."""
    return joined(
        (session.video_s(start_s), session.video_s(end_s)) for start_s, end_s in map(span_of, calls)
    )


def shrunk(frame: Frame) -> Frame:
    if max(frame.size) <= SMALL_SIDE_PX:
        return frame
    half_px = max(frame.size) // 2  # halving is far quicker than any other change of size
    width, height = fitted(frame.size, half_px if 0.7 < half_px / SMALL_SIDE_PX < 1 else SMALL_SIDE_PX)
    chroma = (cv2.resize(plane, (width // 2, height // 2)) for plane in (frame.blue, frame.red))
    return Frame(frame.index, frame.time_s, cv2.resize(frame.luma, (width, height)), *chroma)


def _end_to_end(frames: Iterable[Frame], spans: list[Span], paint: Paint) -> Iterator[Frame]:
    """Those in the spans, with the time between the spans taken out."""
    left, elapsed_s = spans[::-1], 0.0
    for frame in frames:
        while left and frame.time_s >= left[-1][1]:
            start_s, end_s = left.pop()
            elapsed_s += end_s - start_s
        if left and frame.time_s >= left[-1][0]:
            yield replace(paint(frame), time_s=elapsed_s + frame.time_s - left[-1][0])


def _write(
    frames: Iterable[Frame],
    sound: Iterator[Samples] | None,
    total_s: float,
    out: Path,
    on_progress: OnProgress,
) -> None:
    def reported(frame: Frame) -> Frame:
        on_progress(frame.time_s, total_s)
        return frame

    rest = map(reported, frames)
    if (first := next(rest, None)) is None:
        raise InputError("there is no video of those calls")
    with appearing_whole(out) as part:
        write_video(chain([first], rest), part, sound=sound, seekable=True)


def export(footage: Footage, spans: list[Span], paint: Paint, out: Path, on_progress: OnProgress) -> None:
    spans = footage.within(spans)
    frames = _end_to_end(chain.from_iterable(map(footage.frames, spans)), spans, paint)
    _write(frames, footage.sound(spans), sum(end_s - start_s for start_s, end_s in spans), out, on_progress)


def write_annotated(
    source: Footage | Iterable[Frame], session: Session, out: Path, cut: bool, on_progress: OnProgress
) -> None:
    """Into the session's folder, at a small size. With `cut`, only the shots or rallies are kept."""
    annotator = Annotator(session, out.parent)
    spans = (cut and spans_of(session, session.calls)) or EVERYTHING

    def paint(frame: Frame) -> Frame:
        return annotator(shrunk(frame))

    if isinstance(source, Footage):
        export(source, spans, paint, out, on_progress)
    else:  # a bag, which is silent
        _write(_end_to_end(source, spans, paint), None, session.duration_s, out, on_progress)
