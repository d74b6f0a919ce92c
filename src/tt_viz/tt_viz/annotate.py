"""Writes the annotated video of an analysed session."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from tt_core.encode import write_video
from tt_core.events import Detections
from tt_core.frame import Frame
from tt_core.table import Floats
from tt_core.views import View, moved
from tt_sessions.folder import TIMELINE_FILE, TRACKS_FILE
from tt_sessions.session import Session
from tt_sessions.timeline import read_timeline
from tt_viz import overlay
from tt_viz.board import boards

WIDEST_PX = 1280
LEAD_S, TAIL_S = 1.0, 1.5  # kept around play when dead time is cut


def _play_spans(session: Session) -> Floats:
    spans = [(shot.feed_time_s or shot.time_s, shot.time_s) for shot in session.shots]
    spans += [(point.strokes[0].time_s, point.time_s) for point in session.points if point.strokes]
    return np.reshape(spans, (-1, 2)) + [-LEAD_S, TAIL_S]


def _annotated(
    frames: Iterable[Frame], session: Session, tracks: Floats, views: dict[int, View], cut: bool
) -> Iterator[Frame]:
    assert session.table is not None
    due_s = deque(call.time_s for call in session.calls)
    spans = _play_spans(session)
    cut &= len(spans) > 0
    coming = boards(session)
    board = next(coming)
    skipped_s = last_s = 0.0
    for frame in frames:
        time_s = session.time_s(frame.time_s)
        interval_s, last_s = frame.time_s - last_s, frame.time_s
        if cut and not ((spans[:, 0] <= time_s) & (time_s <= spans[:, 1])).any():
            skipped_s += interval_s
            continue
        while due_s and due_s[0] <= time_s:
            due_s.popleft()
            board = next(coming)
        scale = min(WIDEST_PX / max(frame.size), 1.0)
        scale = 0.5 if 0.5 < scale < 0.7 else scale  # halving is far quicker than resizing to 1280
        size = np.array(frame.size) * scale // 2 * 2
        shapes = (size, size // 2, size // 2)
        planes = [
            cv2.resize(p, s.astype(int).tolist())
            for p, s in zip((frame.luma, frame.blue, frame.red), shapes, strict=True)
        ]
        picture = Frame(frame.index, time_s, *planes).to_bgr()
        first, last = np.searchsorted(tracks[:, 0], [time_s - overlay.TRAIL_S, time_s + interval_s / 2])
        recent = tracks[first:last]
        if frame.index in views:  # else the table was lost
            trails = (recent[recent[:, 1] == ball, 2:] for ball in set(recent[:, 1].tolist()))
            overlay.draw_trails(picture, [moved(trail, views[frame.index]) * scale for trail in trails])
        overlay.draw_board(picture, board, session.table)
        yield Frame.from_bgr(frame.index, frame.time_s - skipped_s, picture)


def annotate(frames: Iterable[Frame], session: Session, folder: Path, out: Path, cut: bool) -> None:
    """`folder` holds the session. With `cut`, only the shots or rallies are kept."""
    timeline = read_timeline(folder / TIMELINE_FILE)
    views = {one.frame: one.to_frame for one in timeline if isinstance(one, Detections)}
    with (folder / TRACKS_FILE).open() as file:
        rows = np.fromiter((float(cell) for line in list(file)[1:] for cell in line.split(",")[1:5]), float)
    tracks = np.asfortranarray(rows.reshape(-1, 4)[np.argsort(rows[::4], kind="stable")])
    write_video(_annotated(frames, session, tracks, views, cut), out)
