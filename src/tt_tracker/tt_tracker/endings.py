"""What became of a flight that no later sighting explains: the net, a hidden bounce, or out."""

import math

import numpy as np

from tt_core.camera import Camera
from tt_core.events import Bounce
from tt_core.table import (
    BALL_RADIUS_M,
    HALF_LENGTH_M,
    HALF_WIDTH_M,
    NET_HALF_WIDTH_M,
    NET_HEIGHT_M,
    Floats,
    inside_by_m,
)
from tt_tracker.arc import Arc, U, V
from tt_tracker.fit import Fit
from tt_tracker.residuals import X, Y

LONGEST_GUESS_S = 0.3
BLIND_S = 0.15
# How far off a place is, at best, because the table's corners are.
CALIBRATION_PX = 1.0


def _crossing(
    fit: Fit, axis: int, level: float, start_s: float, end_s: float, falling: bool
) -> Floats | None:
    """Time, position and velocity where the flight first passes `level` on an axis."""
    times_s = np.linspace(start_s, end_s, 40)
    path = np.column_stack([times_s, fit.trace(times_s)])
    offsets = path[:, axis + 1] - level
    passes = np.flatnonzero((offsets[:-1] * offsets[1:] <= 0) & ((offsets[:-1] > 0) | (not falling)))
    if not len(passes):
        return None
    index = passes[0]
    return path[index] + (path[index + 1] - path[index]) * offsets[index] / (
        offsets[index] - offsets[index + 1]
    )


def net_contact_s(arc: Arc, fit: Fit, interval_s: float) -> float | None:
    """When the ball met the net, if that is where its sightings stop."""
    speed = abs(fit.velocity_at(arc.last_s)[0])
    if speed < 0.5:
        return None
    doubt_m = np.sqrt(np.diag(fit.spread_m(arc.last_s)))
    slack_s = (0.06 + min(1.5 * doubt_m[0], 0.3)) / speed
    at_net = _crossing(
        fit,
        0,
        0.0,
        arc.last_s - slack_s - interval_s / 2,
        arc.last_s + slack_s + max(2 * interval_s, BLIND_S),
        False,
    )
    if at_net is None or at_net[0] < arc.first_s:
        return None
    # One that was lost well before the net is given no benefit of the doubt.
    there = at_net[0] < arc.last_s + slack_s + 2 * interval_s
    low = at_net[3] < NET_HEIGHT_M + there * (BALL_RADIUS_M + 0.02 + min(2 * doubt_m[2], 0.15))
    within = abs(at_net[2]) < NET_HALF_WIDTH_M + doubt_m[1] and at_net[3] > -0.15
    return float(at_net[0]) if low and within else None


def drop(arc: Arc, fit: Fit) -> Floats | None:
    """Time, position and velocity at which the flight comes down through the table's plane."""
    return _crossing(
        fit,
        2,
        BALL_RADIUS_M,
        max(arc.first_s, fit.time_s + 0.02 if fit.bounces else 0),
        arc.last_s + 1.0,
        True,
    )


def seen_bounce(ball: int, fit: Fit, camera: Camera) -> Bounce:
    pixel = camera.project(np.array([*fit.place_m, BALL_RADIUS_M]))
    moved = camera.on_plane(pixel + np.eye(2) * CALIBRATION_PX, BALL_RADIUS_M)[:, :2] - fit.place_m
    sigma = np.sqrt(np.square(moved).sum(0) + [fit.sigma(X) ** 2, fit.sigma(Y) ** 2])
    return Bounce(ball, fit.time_s, *fit.place_m, (float(sigma[0]), float(sigma[1])))


def comes_back(arc: Arc, fit: Fit, other: Arc, camera: Camera) -> bool:
    """Whether a ball that vanished behind the nearer player was then played back, as `other`."""
    if len(other.sightings) < 3 or not 0.1 < other.first_s - arc.last_s < 0.65 or other.extent_m < 0.2:
        return False
    *place, along, _, _ = fit.trace(np.array([arc.last_s]))[0].tolist()
    toward_camera = (
        along * camera.position_m[0] > 0 and abs(camera.position_m[0]) > HALF_LENGTH_M and abs(along) > 2
    )
    lost_early = (
        place[2] > 0 and inside_by_m(place[0], place[1]) > -0.1 and place[0] * along > -0.5 * abs(along)
    )
    ends = [camera.likely_place(other.rows[index, U : V + 1])[0] for index in (0, -1)]
    return bool(
        toward_camera
        and lost_early
        and (ends[1] - ends[0]) * along < 0
        and ends[0] * along > -0.3 * abs(along)
    )


def hidden_start(arc: Arc, fit: Fit) -> Bounce | None:
    """The bounce from which a flight has just risen when it is first seen."""
    start = _crossing(fit, 2, BALL_RADIUS_M, arc.first_s + 0.03, arc.first_s - LONGEST_GUESS_S, True)
    if start is None or len(arc.sightings) < 4 or inside_by_m(start[1], start[2]) < -0.05:
        return None
    x_m, y_m = _onto_table(start[1], start[2])
    return Bounce(
        arc.ball, float(min(start[0], arc.first_s)), x_m, y_m, _landing_sigma_m(fit, start), seen=False
    )


def _onto_table(x_m: float, y_m: float) -> tuple[float, float]:
    return float(np.clip(x_m, -HALF_LENGTH_M, HALF_LENGTH_M)), float(
        np.clip(y_m, -HALF_WIDTH_M, HALF_WIDTH_M)
    )


def _landing_sigma_m(fit: Fit, landing: Floats) -> tuple[float, float]:
    """An error in height moves a landing along the flight."""
    slide = np.column_stack([np.eye(2), -landing[4:6] / landing[6]])
    sigma_x, sigma_y = np.sqrt(np.diag(slide @ fit.spread_m(landing[0]) @ slide.T)).tolist()
    return sigma_x, sigma_y


def hidden_bounce(arc: Arc, fit: Fit, interval_s: float, returned: bool) -> Bounce | None:
    """The bounce of a ball that was lost while clearly coming down on the table."""
    landing = drop(arc, fit)
    if landing is None or len(arc.sightings) < 4 or arc.last_s - arc.first_s < 0.1:
        return None
    time_s, x_m, y_m, _, *velocity = landing.tolist()
    if not -interval_s < time_s - arc.last_s < LONGEST_GUESS_S or math.hypot(*velocity[:2]) < 1.5:
        return None
    if len(arc.sightings) < 0.45 * (arc.last_s - arc.first_s) / interval_s:
        return None  # too patchy to be sure that it is a ball
    if fit.bounces and x_m * fit.place_m[0] > 0:
        return None  # after one bounce on a half, a racket is likelier than a second
    sigma_x, sigma_y = _landing_sigma_m(fit, landing)
    doubt = -1.5 if returned else 0.7  # one that was played back must have landed, if it can have
    if not inside_by_m(max(abs(x_m) + doubt * sigma_x, 0), max(abs(y_m) + doubt * sigma_y, 0)) > (
        -0.2 if returned else 0.02
    ):
        return None
    return Bounce(arc.ball, time_s, *_onto_table(x_m, y_m), (sigma_x, sigma_y), seen=False)
