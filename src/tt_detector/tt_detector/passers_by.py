"""Finds what hides the play from close to the lens, so that a ball's absence there proves nothing.

Such a thing covers the picture from its foot to beyond the table, and is wider there than a player.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from tt_core.calibration import Calibration
from tt_core.frame import Frame
from tt_core.table import BALL_RADIUS_M, CORNERS_M, Floats
from tt_core.views import View, zoom

COLUMNS, ROWS = 64, 16  # of the places that are sampled
EVERY_S = 0.09
NARROWEST_M = 0.5  # at the table's distance
COVERED_SHARE = 0.7  # of a column; a coat may match the floor in places
CHANGE_GREYS = 12  # in luma and chroma together
SETTLING_GREYS_PER_S = 2.0, 6.0  # at which the background takes on what stays: a cover, and anything else


class PassersBy:
    def __init__(self, table: Calibration) -> None:
        width, self._height = table.size
        top = float(np.clip(table.to_picture(CORNERS_M)[:, 1].min(), 0, self._height / 2))
        self._step_px = across = width / COLUMNS
        down = (self._height - top) / ROWS
        self._grid = np.array([[across, 0, across / 2], [0, down, top + down / 2], [0, 0, 1]])
        px_per_m = float(table.camera.ball_px(np.zeros(3))) / (2 * BALL_RADIUS_M)
        self._narrowest = NARROWEST_M * px_per_m / across
        self._background: NDArray[np.float32] | None = None
        self._time_s = -math.inf
        self._covered = np.zeros(COLUMNS, bool)
        self._hidden = np.empty((0, 4))

    def update(self, frame: Frame, view: View) -> Floats:
        """Rows of left, top, right and bottom, in the reference view."""
        if 0 <= (elapsed_s := frame.time_s - self._time_s) < EVERY_S:
            return self._hidden
        self._time_s, samples = frame.time_s, self._samples(frame, view)
        in_frame = samples[1] > 0  # no real colour is 0
        if self._background is None:
            self._background = samples
        clear = in_frame & (~self._covered | self._covered.all())
        if (gains := np.sort((self._background[0][clear] + 1) / (samples[0][clear] + 1))).size:
            samples[0] *= gains[len(gains) // 2]  # the exposure may have changed
        change = (samples - self._background) * in_frame
        changed = (np.abs(change).sum(0) > CHANGE_GREYS).sum(0)
        self._covered = changed > COVERED_SHARE * np.maximum(in_frame.sum(0), ROWS / 2)
        most = np.where(self._covered, *SETTLING_GREYS_PER_S) * min(abs(elapsed_s), 1.0)
        self._background += change.clip(-most, most)
        runs = np.flatnonzero(np.diff(self._covered, prepend=False, append=False)).reshape(-1, 2)
        spans = [(run * self._step_px).round() for run in runs if run[1] - run[0] >= self._narrowest]
        self._hidden = np.reshape([(left, 0, right, self._height) for left, right in spans], (-1, 4))
        return self._hidden

    def _samples(self, frame: Frame, view: View) -> NDArray[np.float32]:
        luma = self._grid if view is None else view @ self._grid
        chroma, flags = zoom(0.5) @ luma, cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        planes = [
            cv2.warpPerspective(plane, places, (COLUMNS, ROWS), None, flags)
            for plane, places in ((frame.luma, luma), (frame.blue, chroma), (frame.red, chroma))
        ]
        return np.array(planes, np.float32)
