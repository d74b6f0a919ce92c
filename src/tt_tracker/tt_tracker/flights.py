"""Describes an ended arc as the `Flight` that the rest of the system reads."""

from typing import Literal

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Bounce, Flight, Spin
from tt_core.table import BALL_RADIUS_M
from tt_tracker import endings
from tt_tracker.arc import FRAME, Arc, V
from tt_tracker.fit import Fit
from tt_tracker.residuals import TOP

PATH_STEP_S = 0.02
FLAT_RAD_S = 40.0


def _spin(fit: Fit) -> Spin | None:
    top, sigma = fit.state[TOP], fit.sigma(TOP)
    if abs(top) > max(FLAT_RAD_S, 2 * sigma):
        return "top" if top > 0 else "back"
    return "flat" if abs(top) + sigma < 1.5 * FLAT_RAD_S else None


def _beginning(arc: Arc, along_mps: float) -> Literal["unknown", "bounce", "hit", "net"]:
    if arc.sprang_from:
        return "bounce"
    parent = arc.parent
    if parent is None or parent.fit is None or arc.anchor is None:
        return "unknown"
    if parent.net_s is not None:
        return "net"
    before_mps = parent.fit.velocity_at(arc.anchor.time_s)[0]
    struck = abs(along_mps) > 1.0 and (before_mps * along_mps < 0 or abs(along_mps) > abs(before_mps) + 1.5)
    return "hit" if struck and arc.anchor.z_m > -0.55 else "unknown"


def unseen_before(bounce: Bounce, onward: Fit) -> Flight:
    """The moment of flight before a bounce that is known only from the flight after it."""
    along, across, up = onward.velocity_at(bounce.time_s)
    arrival = np.array([bounce.time_s, bounce.x_m, bounce.y_m, BALL_RADIUS_M])
    path = np.array([arrival - np.array([1, along, across, -up]) * 0.04, arrival])
    return Flight(bounce.ball, "unknown", np.empty((0, 4)), path, (along, across, -up), None, bounce)


def describe(arc: Arc, bounce: Bounce | None, calibration: Calibration) -> Flight:
    sightings = arc.rows[:, FRAME : V + 1].copy()
    sightings[:, 2:] = calibration.distort(sightings[:, 2:])
    fit = arc.fit
    if fit is None:
        return Flight(arc.ball, "bounce" if arc.sprang_from else "unknown", sightings, np.empty((0, 4)))
    start_s = min(arc.anchor.time_s, arc.first_s) if arc.anchor else arc.first_s
    leaves_bounce = fit.bounces and bounce is None
    start_s = fit.time_s if leaves_bounce else start_s
    end_s = bounce.time_s if bounce else max(arc.last_s, arc.net_s or start_s)
    times_s = np.linspace(start_s, max(end_s, start_s + 1e-3), int(max(end_s - start_s, 0) / PATH_STEP_S) + 2)
    velocity = fit.velocity_at(start_s + 1e-4)
    landing = None if bounce else endings.drop(arc, fit)
    return Flight(
        arc.ball,
        _beginning(arc, velocity[0]),
        sightings,
        np.column_stack([times_s, fit.trace(times_s)[:, :3]]),
        velocity,
        None if leaves_bounce else _spin(fit),
        bounce,
        arc.net_s is not None,
        None if landing is None else (float(landing[1]), float(landing[2])),
    )
