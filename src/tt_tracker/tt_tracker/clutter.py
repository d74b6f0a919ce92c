"""Learns where false detections turn up in this video, and weighs each new detection against that."""

import math

import numpy as np

from tt_core.camera import likely_places
from tt_core.kernel import kernel
from tt_core.table import BALL_RADIUS_M, Floats
from tt_tracker.hypothesis import (
    CLUTTER,
    HEIGHT,
    MARGIN,
    NOISE_PX,
    SCORE,
    WIDTH,
    Record,
    Records,
    U,
    V,
    X,
    Y,
    Z,
)
from tt_tracker.visibility import project

SUREST = 0.98  # no detector's score means more than this


@kernel
def _cell(grid: Floats, u: float, v: float, model: Record) -> tuple[int, int]:
    row, column = int(v / model.cell_px), int(u / model.cell_px)
    return min(max(row, 0), grid.shape[0] - 1), min(max(column, 0), grid.shape[1] - 1)


@kernel
def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


@kernel
def weighed(boxes: Floats, grid: Floats, to_ray: Floats, matrix: Floats, model: Record) -> Floats:
    """The boxes with their noise, the clutter's density there, and their score as nats for a ball."""
    found = np.empty((len(boxes), MARGIN + 1))
    places_m = likely_places(boxes, to_ray, np.array([model.camera_x_m, model.camera_y_m, model.camera_z_m]))
    everywhere = grid.mean()
    for index in range(len(boxes)):
        u, v, score = boxes[index, U], boxes[index, V], boxes[index, SCORE]
        depth_m = project(matrix, places_m[index, X], places_m[index, Y], places_m[index, Z])[2]
        ball_px = 2 * BALL_RADIUS_M * model.focal_px / depth_m
        row = found[index]
        row[U], row[V], row[MARGIN] = u, v, model.margin_nats
        for side in (WIDTH, HEIGHT):
            row[side] = boxes[index, side] if boxes[index, side] > 0 else ball_px
        row[NOISE_PX] = max(model.noise_balls * ball_px, model.least_noise_px) * model.noise_trust
        # A source that gives no scores, or only ones, says nothing about what it found.
        odds = _log_odds(min(max(score, 1 - SUREST), SUREST)) - _log_odds(model.even_score)
        row[SCORE] = model.score_weight * odds * (0 < score < 1)
        counted = (grid[_cell(grid, u, v, model)] + everywhere) / 2 * model.interval_s / model.watched_s
        row[CLUTTER] = (counted + model.clutter_per_m2 * model.clutter_cell_m**2) / model.cell_px**2
    return found


@kernel
def learn(grid: Floats, found: Floats, pool: Records, step_s: float, model: Record) -> None:
    """Count the detections that no chosen ball has taken, and forget old ones."""
    kept = math.exp(-step_s / model.clutter_memory_s)
    grid *= kept
    model.watched_s = model.watched_s * kept + step_s
    for index in range(len(found)):
        is_ball = False
        for number in range(len(pool)):
            is_ball |= pool[number].is_chosen and pool[number].is_ball and pool[number].taken == index
        if not is_ball:
            grid[_cell(grid, found[index, U], found[index, V], model)] += 1
