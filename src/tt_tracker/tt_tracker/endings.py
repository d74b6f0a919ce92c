"""What became of a flight that no later sighting explains: the net, a hidden bounce, or out."""

import math

import numpy as np

from tt_core.camera import Camera
from tt_core.events import Bounce
from tt_core.table import BALL_RADIUS_M, NET_HALF_WIDTH_M, NET_HEIGHT_M, Floats, inside_by_m
from tt_tracker.arc import Arc
from tt_tracker.fit import Fit, X, Y

LONGEST_GUESS_S = 0.3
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
        fit, 0, 0.0, arc.last_s - slack_s - interval_s / 2, arc.last_s + slack_s + 2 * interval_s, False
    )
    if at_net is None or at_net[0] < arc.first_s:
        return None
    low = at_net[3] < NET_HEIGHT_M + BALL_RADIUS_M + 0.02 + min(2 * doubt_m[2], 0.15)
    within = abs(at_net[2]) < NET_HALF_WIDTH_M + doubt_m[1] and at_net[3] > -0.15
    return float(at_net[0]) if low and within else None


def drop(arc: Arc, fit: Fit) -> Floats | None:
    """Time, position and velocity at which the flight comes down through the table's plane."""
    return _crossing(fit, 2, BALL_RADIUS_M, arc.first_s, arc.last_s + 1.0, True)


def seen_bounce(ball: int, fit: Fit, camera: Camera) -> Bounce:
    pixel = camera.project(np.array([*fit.place_m, BALL_RADIUS_M]))
    moved = camera.on_plane(pixel + np.eye(2) * CALIBRATION_PX, BALL_RADIUS_M)[:, :2] - fit.place_m
    sigma = np.sqrt(np.square(moved).sum(0) + [fit.sigma(X) ** 2, fit.sigma(Y) ** 2])
    return Bounce(ball, fit.time_s, *fit.place_m, (float(sigma[0]), float(sigma[1])))


def hidden_bounce(arc: Arc, fit: Fit, interval_s: float) -> Bounce | None:
    """The bounce of a ball that was lost while clearly coming down on the table."""
    landing = drop(arc, fit)
    if landing is None or len(arc.sightings) < 4 or arc.last_s - arc.first_s < 0.1:
        return None
    time_s, x_m, y_m, _, *velocity = landing.tolist()
    if not -interval_s < time_s - arc.last_s < LONGEST_GUESS_S or math.hypot(*velocity[:2]) < 1.5:
        return None
    # An error in height moves the landing along the flight.
    slide = np.array([[1, 0, -velocity[0] / velocity[2]], [0, 1, -velocity[1] / velocity[2]]])
    sigma_x, sigma_y = np.sqrt(np.diag(slide @ fit.spread_m(time_s) @ slide.T)).tolist()
    if inside_by_m(abs(x_m) + 0.7 * sigma_x, abs(y_m) + 0.7 * sigma_y) < 0.02:
        return None
    return Bounce(arc.ball, time_s, x_m, y_m, (sigma_x, sigma_y), seen=False)
