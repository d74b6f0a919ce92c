"""Turns a frame's detections into sightings, which know their scale in metres."""

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.physics import GRAVITY_MPS2
from tt_core.table import BALL_RADIUS_M, Floats
from tt_tracker import arc
from tt_tracker.arc import Sighting

MOST_PER_FRAME = 24
LEAST_NOISE_PX = 0.7


class Sighter:
    def __init__(self, calibration: Calibration, noise_balls: float) -> None:
        self._calibration, self._noise_balls = calibration, noise_balls
        self._previous: set[tuple[float, ...]] = set()

    def update(self, detections: Detections) -> list[Sighting]:
        boxes = detections.boxes
        # What sits on the very same spot is a repeated frame or a dead ball.
        places = [tuple(place) for place in boxes[:, :2].tolist()]
        moved = [place not in self._previous for place in places]
        self._previous = set(places)
        if not any(moved):
            return []
        boxes = boxes[moved]
        if len(boxes) > MOST_PER_FRAME:
            boxes = boxes[np.argsort(-boxes[:, 4], kind="stable")[:MOST_PER_FRAME]]
        return [Sighting(row, detections.time_s) for row in self._rows(detections, boxes)]

    def _rows(self, detections: Detections, boxes: Floats) -> Floats:
        camera = self._calibration.camera
        rows = np.empty((len(boxes), arc.END_ON + 1))
        rows[:, arc.FRAME], rows[:, arc.TIME] = detections.frame, detections.time_s
        rows[:, arc.U : arc.V + 1] = pixels = self._calibration.undistort(boxes[:, :2])
        places_m = camera.likely_place(pixels)
        ball_px = camera.ball_px(places_m)
        rows[:, arc.WIDTH : arc.HEIGHT + 1] = np.where(boxes[:, 2:4] > 0, boxes[:, 2:4], ball_px[:, None])
        rows[:, arc.SCORE] = boxes[:, 4]
        rows[:, arc.PX_PER_M] = px_per_m = ball_px / (2 * BALL_RADIUS_M)
        rows[:, arc.NOISE_PX] = np.maximum(self._noise_balls * ball_px, LEAST_NOISE_PX)
        rows[:, arc.FALL_U : arc.FALL_V + 1] = -GRAVITY_MPS2 * px_per_m[:, None] * camera.rotation[:2, 2]
        rows[:, arc.END_ON] = abs(camera.rotation[2, 0])
        return rows
