"""Keeps hold of the table while the camera moves, and looks for it again after a cut."""

from collections import deque
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from tt_camera.finder import oriented
from tt_camera.key_frame import Pyramid
from tt_camera.outline import Outline
from tt_camera.scene import Scene
from tt_camera.steadier import FAR, Steadier, following
from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.table import CORNERS_M, Floats
from tt_core.views import View, as_reference, moved

LOST = "the camera has moved and the table cannot be found again"
UNSEEN_S = 2.0  # without its lines, after which the table is no longer where it was
SAMPLE_S, SAMPLES = 0.4, 3  # frames that are kept to look for the table in
SEARCH_S = 2.0  # between searches
NUDGED = 0.005  # of the picture's width; a camera that rests further off gets a new reference view
STALE_S = 5.0  # a table that comes this soon after a change of shot may have been found before it


def _placed(table: Calibration, corners: Floats) -> Calibration:
    """Raises `InputError` for impossible corners."""
    placed = table.changed(corners=corners.round(2).tolist())
    _ = placed.camera
    return placed


class Views(NamedTuple):
    """They differ where the camera has shifted, since the table is nearer."""

    background: View
    table: View


class Samples:
    """The first frame of a shot and a few late ones, in case it comes to matter what they show."""

    def __init__(self) -> None:
        self._first: list[tuple[Frame, View]] = []
        self._late: deque[tuple[Frame, View]] = deque(maxlen=SAMPLES)

    def __len__(self) -> int:
        return len(self._late)

    def add(self, frame: Frame, view: View) -> None:
        if not self._late or abs(frame.time_s - self._late[-1][0].time_s) >= SAMPLE_S:
            self._first = self._first or [(frame, view)]
            self._late.append((frame, view))

    def scene(self, table: Calibration) -> Scene:
        return Scene([as_reference(*one).to_bgr() for one in self._late], table.lens)

    def show(self, table: Calibration) -> bool:
        if any(Scene([as_reference(*one).to_bgr()], table.lens).shows(table) for one in self._first):
            return True
        return len(self) > 1 and self.scene(table).shows(table)


class Follower:
    """`table` is in the pixels of the reference view. While `lost`, it is nowhere to be seen.

    Until the table has been seen, the reference view changes just as it does in `steadied`. So a table that
    was found in those frames is in the right pixels when its shot comes.
    """

    def __init__(self, table: Calibration | None = None) -> None:
        self.table, self.lost = table, False
        self._shot: Steadier | None = None
        self._other_shot: Steadier | None = None  # is followed while the table's own is not to be seen
        self._outline: Outline | None = None
        self._samples = Samples()
        self._was_seen = self._was_compared = self._is_new_shot = self._may_be_stale = False
        self._search_s = self._cut_s = -np.inf

    def set_table(self, table: Calibration, may_be_stale: bool = False) -> None:
        """One that was found or placed in the frames that `shown` gives.

        One that `may_be_stale` is looked for afresh if it does not show where it is said to be.
        """
        if self.table and table.corners == self.table.corners and not self.lost:
            self.table = table
        else:
            self._begin(self._other_shot or self._shot, table, was_seen=False)
            self._may_be_stale, self._is_new_shot = may_be_stale or self._is_new_shot, False

    def shown(self, frame: Frame) -> Frame:
        """The latest frame, steadied."""
        shot = self._other_shot or self._shot
        return as_reference(frame, shot.view if shot else None)

    def update(self, frame: Frame, in_play: bool = False) -> Views | None:
        """None for a frame in which the table's place is not known.

        `table` changes after a cut, and when the camera has been aimed elsewhere and no ball is `in_play`.
        """
        shot, table, pyramid = self._shot, self.table, Pyramid(frame)
        if table is None:
            self._shot = following(shot, frame)
            self._cut_s = frame.time_s if shot and self._shot is not shot else self._cut_s
            self._is_new_shot = frame.time_s - self._cut_s < STALE_S
            return None
        if shot is None:
            return self._restart(frame, pyramid, table, was_seen=False)
        is_followed = shot.update(frame, pyramid)
        if (shot.is_cut or shot.has_strayed) and not self._has_seen(table):
            return self._restart(frame, pyramid, table, was_seen=False)
        outline = self._followed_outline(frame, pyramid, shot, table) if is_followed else None
        if outline is None:
            if shot.is_cut or is_followed:
                self._search(frame, table)
            return None
        self._other_shot, self.lost = None, False
        views = Views(shot.view, outline.view(shot.view))
        if not self._was_seen:
            return self._unproven(frame, pyramid, shot, table, views)
        is_elsewhere = shot.offset(views.table) > (NUDGED if shot.at_rest and outline.at_rest else FAR)
        if is_elsewhere and not in_play and outline.is_plain:
            with suppress(InputError):
                table = _placed(table, moved(np.array(table.corners), views.table))
                return self._restart(frame, pyramid, table, was_seen=True)
        return views

    def _begin(self, shot: Steadier | None, table: Calibration, was_seen: bool) -> None:
        self.table, self.lost, self._was_seen, self._was_compared = table, False, was_seen, False
        self._shot, self._other_shot, self._outline, self._samples = shot, None, None, Samples()

    def _restart(self, frame: Frame, pyramid: Pyramid, table: Calibration, was_seen: bool) -> Views:
        """Makes this frame the reference view."""
        self._begin(Steadier(frame), table, was_seen)
        self._outline = Outline(table, pyramid, None, frame.time_s)
        self._samples.add(frame, None)
        return Views(None, None)

    def _has_seen(self, table: Calibration) -> bool:
        """It is worked out only when it matters, which for a still camera is never."""
        self._was_seen = self._was_seen or self._samples.show(table)
        return self._was_seen

    def _followed_outline(
        self, frame: Frame, pyramid: Pyramid, shot: Steadier, table: Calibration
    ) -> Outline | None:
        if self._outline:
            self._outline.update(pyramid, shot.view, frame.time_s, shot.at_rest)
            if frame.time_s - self._outline.seen_s < UNSEEN_S:
                return self._outline
            if not self._outline.is_blank and self._has_seen(table):
                return None
        self._outline = Outline(table, pyramid, shot.view, frame.time_s)
        return self._outline

    def _unproven(
        self, frame: Frame, pyramid: Pyramid, shot: Steadier, table: Calibration, views: Views
    ) -> Views | None:
        """The table is taken on trust, until the camera moves and it may be that of another view."""
        self._samples.add(frame, views.table)
        if self._may_be_stale and len(self._samples) == SAMPLES:
            self._may_be_stale = False
            if not self._has_seen(table) and self._finds_table(self._samples.scene(table), shot, table):
                return None
        was_compared, self._was_compared = self._was_compared, shot.at_rest and views.table is not None
        if self._was_compared and not was_compared:
            scene, corners = Scene([frame.to_bgr()], table.lens), table.to_picture(CORNERS_M)
            if scene.shows(table) and scene.likeness(corners) > scene.likeness(moved(corners, views.table)):
                # It was given for where the camera has come to rest, and not for where it began.
                return self._restart(frame, pyramid, table, was_seen=True)
            self._has_seen(table)
        return views

    def _search(self, frame: Frame, table: Calibration) -> None:
        shot = following(self._other_shot, frame)
        if self._other_shot is None:
            self._search_s = frame.time_s + SAMPLE_S
        if shot is not self._other_shot:
            self._other_shot, self._samples = shot, Samples()
        self._samples.add(frame, shot.view)
        if frame.time_s >= self._search_s:
            self._search_s, scene = frame.time_s + SEARCH_S, self._samples.scene(table)
            if scene.shows(table):  # only the light changed
                self._begin(shot, table, was_seen=True)
            else:
                self.lost = not self._finds_table(scene, shot, table)

    def _finds_table(self, scene: Scene, shot: Steadier, old: Calibration) -> bool:
        with suppress(InputError):
            if found := scene.find():
                corners = oriented(found.corners, scene, old.launcher_side).corners
                self._begin(shot, _placed(old, np.array(corners)), was_seen=True)
                return True
        return False
