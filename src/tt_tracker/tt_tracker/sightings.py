"""Turns a frame's detections into sightings, which know their scale in metres."""

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.physics import GRAVITY_MPS2
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M
from tt_tracker.arc import Sighting

MOST_PER_FRAME = 24
LEAST_NOISE_PX = 0.7
# Gates follow the measured scatter, with room for a half-hidden ball.
HEADROOM, LEAST_TRUST, MOST_TRUST = 2.0, 0.45, 1.25


class Sighter:
    def __init__(self, calibration: Calibration, noise_balls: float) -> None:
        self._calibration, self._noise_balls = calibration, noise_balls
        self._previous: set[tuple[float, float]] = set()

    def update(self, detections: Detections, scatter: float) -> list[Sighting]:
        """`scatter` is how noisy sightings have lately been, over what the settings expect."""
        boxes = detections.boxes.tolist()
        # What sits on the very same spot is a repeated frame or a dead ball.
        places, previous = {(box[0], box[1]) for box in boxes}, self._previous
        self._previous = places
        boxes = sorted((box for box in boxes if (box[0], box[1]) not in previous), key=lambda box: -box[4])[
            :MOST_PER_FRAME
        ]
        if not boxes:
            return []
        camera, trust = self._calibration.camera, min(max(HEADROOM * scatter, LEAST_TRUST), MOST_TRUST)
        pixels = self._calibration.undistort(np.array(boxes)[:, :2])
        places_m = camera.likely_place(pixels)
        fall_u, fall_v = (-GRAVITY_MPS2 * camera.rotation[:2, 2]).tolist()
        sightings = []
        for box, (u, v), ball_px, x_m in zip(
            boxes, pixels.tolist(), camera.ball_px(places_m).tolist(), places_m[:, 0].tolist(), strict=True
        ):
            width, height = (side if side > 0 else ball_px for side in box[2:4])
            px_per_m, noise_px = (
                ball_px / (2 * BALL_RADIUS_M),
                max(self._noise_balls * ball_px, LEAST_NOISE_PX) * trust,
            )
            row = [detections.frame, detections.time_s, u, v, width, height, box[4], px_per_m, noise_px]
            row += [
                fall_u * px_per_m,
                fall_v * px_per_m,
                min(abs(x_m) / HALF_LENGTH_M, 1.0),
                abs(camera.rotation[2, 0]),
            ]
            sightings.append(Sighting(np.array(row), detections.time_s, trust))
        return sightings
