"""Keeps the last few frames of the part of the picture where play happens."""

from collections import deque
from itertools import product

import cv2
import numpy as np

from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.table import Floats
from tt_core.views import View
from tt_detector import motion
from tt_detector.cadence import Cadence

PLAY_VOLUME_M = np.array(list(product((-3.0, 0.0, 3.0), (-1.3, 0.0, 1.3), (-0.4, 1.5))))
# A frame is compared with those this much and twice this much older, whatever the frame rate.
LAG_S = 0.03
LONGEST_GAP_S = 0.5
NOISE = 10  # grey levels by which a repeated frame may still differ
FLICKER = 30  # and by which flickering light may change a still picture


class FrameHistory:
    def __init__(self, calibration: Calibration) -> None:
        self._camera = camera = calibration.camera
        halvings = motion.halvings_for(float(camera.ball_px(np.zeros(3))))
        self._halvings, self.shrink = halvings, 1 << halvings
        self.ball_px = float(camera.ball_px(np.zeros(3))) / self.shrink
        size, step = np.array(calibration.size), 2 * self.shrink
        low, high = np.zeros(2), size.astype(float)
        if camera.depth_m(PLAY_VOLUME_M).min() > 0.3 and calibration.lens is None:
            outline = camera.project(PLAY_VOLUME_M)
            low, high = np.clip([outline.min(0), outline.max(0)], 0, size)
        left, top, right, bottom = (np.r_[low, high] // step * step).astype(int).tolist()
        if min(right - left, bottom - top) < 8 * step:
            raise InputError("the corners put the table outside the picture")
        self._box = left, top, right, bottom
        self._origin = np.array([left, top]) + (self.shrink - 1) / 2
        self._cadence = Cadence()
        self._history: deque[tuple[float, motion.Planes]] = deque()

    def update(self, frame: Frame, view: View = None) -> tuple[float, list[motion.Planes]]:
        """The frame's true time and its planes with two older ones; no planes if it adds nothing."""
        history = self._history
        if view is None:
            now = motion.reduce(frame, self._box, self._halvings)
        else:
            now = motion.reduce_moved(
                frame, view, self._box, self._halvings, history[-1][1] if history else None
            )
        if history and not -LAG_S < frame.time_s - history[-1][0] < LONGEST_GAP_S:
            history.clear()
        changed, moved = 0, 0.0
        if history:
            difference = cv2.absdiff(now.coarse, history[-1][1].coarse)
            changed = cv2.countNonZero(cv2.threshold(difference, NOISE, 1, cv2.THRESH_BINARY)[1])
            moved = cv2.sumElems(cv2.threshold(difference, FLICKER, 0, cv2.THRESH_TOZERO)[1])[0]
        time_s = self._cadence.update(frame.time_s, changed, moved)
        if time_s is None:
            return frame.time_s, []
        older: list[motion.Planes] = []
        wanted_s = time_s - LAG_S
        for back, (past_s, planes) in enumerate(reversed(history), 1):
            if past_s <= wanted_s:
                older.append(planes)
                wanted_s = past_s - LAG_S
            if len(older) == 2:
                for _ in range(len(history) - back):
                    history.popleft()
                break
        history.append((time_s, now))
        return time_s, [now, older[0], older[-1]] if older else []

    def ball_px_at(self, places: Floats) -> Floats:
        """A ball's expected width at each place, both in working pixels."""
        likely_m = self._camera.likely_place(places * self.shrink + self._origin)
        return np.clip(self._camera.ball_px(likely_m) / self.shrink, self.ball_px / 2, self.ball_px * 2.5)

    def to_picture(self, boxes: Floats) -> Floats:
        placed = boxes.copy()
        placed[:, :4] *= self.shrink
        placed[:, :2] += self._origin
        return placed

    def to_working(self, boxes: Floats) -> Floats:
        return np.column_stack([boxes[:, :2] - self._origin, boxes[:, 2:4]]) / self.shrink
