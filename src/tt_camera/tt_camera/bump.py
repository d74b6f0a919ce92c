"""Notices that the camera has been knocked, and follows the table to its new place."""

import cv2
import numpy as np

from tt_camera.finder import oriented
from tt_camera.scene import LEAST_LIKENESS, Scene
from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.frame import Frame, Pixels
from tt_core.table import CORNERS_M, Floats

CHECK_EVERY_S = 0.5
WIDTH_PX = 480
MOVED = 0.002  # of the picture's width
FEWEST_LANDMARKS = 15
STILL_GREYS = 5
SEARCH_EVERY = 4  # checks, while the table is lost


class BumpGuard:
    """`table` is where the table now is. While `lost`, it is nowhere to be seen."""

    def __init__(self, table: Calibration) -> None:
        self.table, self.lost = table, False
        self._reference: Pixels | None = None
        self._landmarks: Pixels | None = None
        self._checked_s = -np.inf
        self._suspect: Floats | None = None
        self._failures = 0
        self._unchecked: Frame | None = None  # the reference, until it matters whether it shows the table
        self._visible = False

    def is_due(self, time_s: float) -> bool:
        return not 0 <= time_s - self._checked_s < CHECK_EVERY_S

    def update(self, frame: Frame) -> bool:
        """Whether `table` or `lost` changed."""
        if not self.is_due(frame.time_s):
            return False
        self._checked_s = frame.time_s
        scale = WIDTH_PX / frame.size[0]
        doubled = cv2.resize(frame.luma, None, fx=2 * scale, fy=2 * scale)
        grey = cv2.resize(doubled, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        if self._landmarks is None or len(self._landmarks) < FEWEST_LANDMARKS:  # as after a black start
            self._settle(frame, grey, self.table)
            return False
        corners = self.table.to_picture(CORNERS_M)
        moved = self._follow(grey, corners * scale)
        if moved is None:
            return self._search(frame, grey)
        moved, suspect, self._suspect = moved / scale, self._suspect, None
        self._failures, was_lost, self.lost = 0, self.lost, False
        if np.abs(moved - corners).max() < MOVED * frame.size[0]:
            return was_lost
        self._suspect = moved
        # Wait until the camera is at rest again, and make sure it was not people who moved.
        if suspect is None or np.abs(moved - suspect).max() > MOVED * frame.size[0]:
            return was_lost
        scene = Scene([frame.to_bgr()], self.table.lens)
        likeness = scene.likeness(moved)
        if likeness <= scene.likeness(corners) or (likeness < LEAST_LIKENESS and not self._was_visible()):
            self._settle(frame, grey, self.table)
            return was_lost
        return self._move(frame, grey, moved, scene) or was_lost

    def _follow(self, grey: Pixels, corners: Floats) -> Floats | None:
        """Where the corners went, judged by the landmarks around them."""
        assert self._reference is not None
        assert self._landmarks is not None
        # Mostly nothing has moved, which the landmarks' own pixels show at far less cost.
        columns, rows = self._landmarks[:, 0].T.astype(int)
        changed = cv2.dilate(cv2.absdiff(grey, self._reference), np.ones((3, 3), np.uint8))[rows, columns]
        if (changed < STILL_GREYS).mean() > 0.35:
            return corners
        found, ok, error = cv2.calcOpticalFlowPyrLK(
            self._reference, grey, self._landmarks, self._landmarks.copy(), winSize=(15, 15)
        )
        ok = (ok.ravel() == 1) & (error.ravel() < 25)
        if ok.sum() < FEWEST_LANDMARKS:
            return None
        before, after = self._landmarks[ok], found[ok]
        if (np.abs(after - before).max(2) < 0.4).sum() > 0.35 * len(self._landmarks):
            return corners
        turn, inliers = cv2.findHomography(before, after, cv2.RANSAC, 0.8, maxIters=300)
        if turn is None or inliers.sum() < max(FEWEST_LANDMARKS, 0.3 * len(self._landmarks)):
            return None
        return np.asarray(cv2.perspectiveTransform(corners[None], turn)[0], float)

    def _search(self, frame: Frame, grey: Pixels) -> bool:
        self._failures += 1
        if not self._was_visible():  # the table has yet to come into view
            self._settle(frame, grey, self.table)
            return False
        if self._failures % SEARCH_EVERY != 2:
            return False
        scene = Scene([frame.to_bgr()], self.table.lens)
        was_lost, self.lost = self.lost, False
        if scene.shows(self.table):  # only the light changed
            self._settle(frame, grey, self.table)
            return was_lost
        found = scene.find()
        self.lost = found is None or not self._move(frame, grey, found.corners, scene)
        return not (self.lost and was_lost)

    def _move(self, frame: Frame, grey: Pixels, corners: Floats, scene: Scene) -> bool:
        try:
            table = oriented(corners, scene, self.table.launcher_side)
        except InputError:
            return False
        self._settle(frame, grey, table)
        return True

    def _settle(self, frame: Frame, grey: Pixels, table: Calibration) -> None:
        self.table, self._reference, self._suspect, self._failures = table, grey, None, 0
        self._landmarks = cv2.goodFeaturesToTrack(grey, 120, 0.02, 12)
        self._unchecked = frame

    def _was_visible(self) -> bool:
        """Whether the reference shows the table."""
        if self._unchecked:
            self._visible = Scene([self._unchecked.to_bgr()], self.table.lens).shows(self.table)
            self._unchecked = None
        return self._visible
