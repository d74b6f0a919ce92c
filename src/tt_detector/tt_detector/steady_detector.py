"""Frames of a camera that may move in; detections in the pixels of the table's calibration out."""

import math
from dataclasses import replace

import cv2
import numpy as np

from tt_camera.follower import Follower
from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.frame import Frame
from tt_core.views import inverse, moved
from tt_detector.crop_predictions import CERTAIN_SCORE
from tt_detector.detector import Detector, Model
from tt_detector.passers_by import PassersBy

QUIET_S = 1.5  # without a certain ball, after which a change of reference view costs no call


class SteadyDetector:
    """Watch `follower` for a table that has changed or is lost."""

    def __init__(self, model: Model, table: Calibration | None = None) -> None:
        self.follower = Follower(table)
        self.detector: Detector | None = None
        self._model = model
        self._made_for: object = None
        self._passers_by: PassersBy | None = None
        self._ball_s = -math.inf

    def set_model(self, model: Model) -> None:
        self._model, self.detector = model, None

    def update(self, frame: Frame) -> Detections | None:
        """None for a frame in which the table's place is not known."""
        views = self.follower.update(frame, in_play=frame.time_s - self._ball_s < QUIET_S)
        if views is None or (table := self.follower.table) is None:
            return None
        if self.detector is None or self._passers_by is None or (table.corners, table.lens) != self._made_for:
            self.detector, self._passers_by = self._model.detector(table), PassersBy(table)
            self._made_for = table.corners, table.lens
        hidden = self._passers_by.update(frame, views.background)
        found = self.detector.update(frame, views.background)
        boxes, to_frame = found.boxes, views.table
        if (boxes[:, 4] > CERTAIN_SCORE).any():
            self._ball_s = frame.time_s
        if to_frame is not None:
            places = moved(moved(boxes[:, :2], views.background), inverse(to_frame))
            boxes = np.column_stack([places, boxes[:, 2:]])
        # Rounded as detections.csv is, so that analysing that file gives the same calls.
        return replace(
            found, time_s=round(found.time_s, 6), boxes=boxes.round(3), to_frame=to_frame, hidden=hidden
        )


def warm_up(model: Model) -> None:
    """Compile or load the kernels now, and not on a live frame."""
    corners = ((60.0, 60.0), (260.0, 60.0), (290.0, 130.0), (30.0, 130.0))
    detector = SteadyDetector(model, Calibration(size=(320, 180), corners=corners))
    for index in range(2 if model.takes_whole_frames else 4):
        picture = cv2.fillPoly(np.zeros((180, 320, 3), np.uint8), [np.array(corners, np.int32)], (99, 99, 99))
        picture[80:84, 100 + 20 * index : 104 + 20 * index] = 255
        detector.update(Frame.from_bgr(index, index / 25, picture))
