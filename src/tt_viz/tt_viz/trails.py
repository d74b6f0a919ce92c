"""Where the balls were in the picture, from a session's `tracks.csv`."""

from pathlib import Path

import numpy as np

from tt_core.errors import InputError
from tt_core.table import Floats
from tt_core.views import moved
from tt_sessions.folder import TIMELINE_FILE, TRACKS_FILE
from tt_sessions.replays import replays_in
from tt_sessions.timeline import read_views


def _sightings(path: Path) -> Floats:
    """Rows of (frame, time_s, ball, u, v)."""
    lines = path.read_bytes().split(b"\n")[1:-1] if path.exists() else []  # the last may be half written
    try:
        return np.loadtxt(lines, delimiter=",", usecols=range(5), ndmin=2) if lines else np.empty((0, 5))
    except ValueError:
        raise InputError(f"{path} is damaged") from None


class Trails:
    def __init__(self, folder: Path) -> None:
        rows = _sightings(folder / TRACKS_FILE)
        views = {} if replays_in(folder) else read_views(folder / TIMELINE_FILE)  # replays are steadied
        for index in np.flatnonzero(np.isin(rows[:, 0], list(views))):  # where the camera had moved
            rows[index, 3:] = moved(rows[index : index + 1, 3:], views[int(rows[index, 0])])
        self._rows = np.asfortranarray(rows[np.argsort(rows[:, 1], kind="stable"), 1:])

    def between(self, start_s: float, end_s: float) -> list[Floats]:
        """For each ball, rows of (time_s, u, v), oldest first, each in the pixels of its own frame."""
        first, last = np.searchsorted(self._rows[:, 0], [start_s, end_s])
        rows = self._rows[first:last]
        return [rows[rows[:, 1] == ball][:, [0, 2, 3]] for ball in np.unique(rows[:, 1])]
