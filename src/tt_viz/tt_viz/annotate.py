"""Draws a session's trails and score on the frames of its video."""

from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

from tt_core.frame import Frame
from tt_sessions.session import Session
from tt_viz import overlay
from tt_viz.board import boards
from tt_viz.trails import Trails

SAME_TIME_S = (
    0.002  # a sighting's time is stored rounded, and may have been put right by a fraction of a frame
)


class Annotator:
    def __init__(self, session: Session, folder: Path) -> None:
        self._session, self._trails = session, Trails(folder)
        self._boards = list(boards(session))
        self._called_s = list(accumulate((call.time_s for call in session.calls), max))

    def __call__(self, frame: Frame) -> Frame:
        """The frame may be of any size, and has its time in the video."""
        if (table := self._session.table) is None:
            return frame
        picture, time_s = frame.to_bgr(), self._session.time_s(frame.time_s)
        trails = self._trails.between(time_s - overlay.TRAIL_S, time_s + SAME_TIME_S)
        overlay.draw_trails(picture, [trail[:, 1:] * frame.size[0] / table.size[0] for trail in trails])
        overlay.draw_board(picture, self._boards[bisect_right(self._called_s, time_s)], table)
        return Frame.from_bgr(frame.index, frame.time_s, picture)
