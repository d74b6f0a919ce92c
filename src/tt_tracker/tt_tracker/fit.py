"""Fits a 3D flight with gravity, drag and Magnus force to sightings from one camera.

A fit has one reference state. For a bounce that is the contact, whose height is known and so fixes
the depth; sightings before it are flown backwards and those after it forwards from the rebound.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import leastsq

from tt_core.camera import Camera
from tt_core.events import Bounce
from tt_core.physics import DRAG_PER_M, GRAVITY_MPS2
from tt_core.table import (
    BALL_RADIUS_M,
    Floats,
    Vector,
    inside_by_m,
)
from tt_tracker.arc import END_ON, TIME, U, V
from tt_tracker.residuals import (
    ANCHOR_ERRORS,
    BOUNCE_VALUES,
    DRAG,
    FREE_VALUES,
    KICK,
    SCALES,
    VALUES,
    VX,
    VZ,
    T,
    X,
    Y,
    Z,
    errors,
    prior_of,
    slopes,
    trace,
    weighed,
)

DOUBTFUL = 12.0  # oddness at which another start is tried


class Anchor(NamedTuple):
    """A place the flight is known to pass, such as the bounce or hit before it."""

    time_s: float
    x_m: float
    y_m: float
    z_m: float
    sigma_m: float
    vx_mps: float = 0.0
    vy_mps: float = 0.0
    vz_mps: float = 0.0
    sigma_mps: float = 0.0  # 0 where the velocity is unknown


@dataclass(frozen=True, eq=False)
class Fit:
    state: Floats
    bounces: bool
    errors: Floats
    count: int  # of sightings
    covariance: Floats  # of the state
    scatter: float = 1.0  # of the sightings, over their expected noise

    @property
    def time_s(self) -> float:
        return float(self.state[T])

    @property
    def place_m(self) -> tuple[float, float]:
        return float(self.state[X]), float(self.state[Y])

    def sigma(self, value: int) -> float:
        return math.sqrt(max(self.covariance[value, value], 0.0))

    @cached_property
    def cost(self) -> float:
        return float(self.errors @ self.errors)

    @cached_property
    def misfits(self) -> Floats:
        """The squared error of each sighting, in standard deviations."""
        return np.square(self.errors[: 2 * self.count]).reshape(-1, 2).sum(1)

    @property
    def oddness(self) -> float:
        """How unlike a table tennis ball the fitted one has to be (chi-squared)."""
        return self.cost - float(self.misfits.sum())

    @property
    def straying(self) -> float:
        """How far the flight passes from its anchor (chi-squared)."""
        return float(np.square(self.errors[ANCHOR_ERRORS]).sum())

    @property
    def strays(self) -> bool:
        return self.straying > 7

    def bouncing_at(self, bounce: Bounce, velocity: Vector) -> "Fit":
        """The same ball, arriving at a bounce that was not seen."""
        state, spread = self.state.copy(), np.zeros((VALUES, VALUES))
        state[T : VZ + 1] = bounce.time_s, bounce.x_m, bounce.y_m, BALL_RADIUS_M, *velocity
        spread[[X, Y], [X, Y]] = np.square(bounce.sigma_m)
        return Fit(state, True, self.errors, self.count, spread)

    def moved(self, time_s: float) -> Floats:
        """The state of a free flight at another time."""
        state = self.state.copy()
        state[T], state[X : VZ + 1] = time_s, self.trace(np.array([time_s]))[0]
        return state

    def trace(self, times_s: Floats) -> Floats:
        """Rows of position and velocity at sorted times."""
        return trace(self.state, self.bounces, np.ascontiguousarray(times_s, float))

    def velocity_at(self, time_s: float) -> Vector:
        x, y, z = self.trace(np.array([time_s]))[0, 3:].tolist()
        return x, y, z

    def spread_m(self, time_s: float) -> Floats:
        """The 3x3 covariance of the position at a time."""
        times_s, step = np.array([time_s]), 1e-4
        moved = [trace(self.state + nudge, self.bounces, times_s)[0, :3] for nudge in np.eye(VALUES) * step]
        slopes = (np.array(moved) - self.trace(times_s)[0, :3]) / step
        return slopes.T @ self.covariance @ slopes


class Fitter:
    def __init__(self, camera: Camera) -> None:
        self.camera = camera

    def free(self, rows: Floats, anchor: Anchor | None = None) -> Fit:
        """One flight with no contact."""
        middle = rows[len(rows) // 2]
        start = np.zeros(VALUES)
        start[T], start[X : Z + 1] = middle[TIME], self.camera.likely_place(middle[U : V + 1])
        if start[Z] < 0.15 < self.camera.position_m[2] and inside_by_m(start[X], start[Y]) > -0.3:
            start[X : Z + 1] = self.camera.on_plane(
                middle[U : V + 1], 0.18
            )  # it is in sight, so above the table
        fit = self._solve(self._aimed(start, rows, False, anchor), False, rows, anchor)
        if anchor and fit.oddness > DOUBTFUL and len(rows) > 5:
            # The table is a wall between depths, which a fit begun at the wrong one cannot cross.
            start[T : Z + 1] = anchor[:4]
            early = rows[: max(len(rows) // 3, 5)]
            start = self._solve(self._aimed(start, early, False, None), False, early, anchor).moved(
                fit.time_s
            )
            return min(fit, self._solve(start, False, rows, anchor), key=lambda one: one.cost)
        return fit

    def bounce(
        self, rows: Floats, time_s: float, pixel: Floats, anchor: Anchor | None, z_m: float = BALL_RADIUS_M
    ) -> Fit:
        """A flight that bounces on the level plane `z_m`, roughly at this time and pixel."""
        start = np.zeros(VALUES)
        start[T], start[X : Z + 1] = time_s, self.camera.on_plane(pixel, z_m)
        # Seen from an end, a ball coming and one going look much alike.
        headings = (-6.0, 6.0) if rows[0, END_ON] > 0.85 and anchor is None else (None,)
        starts = (self._aimed(start.copy(), rows, True, anchor, heading) for heading in headings)
        fits = [self._solve(aimed, True, rows, anchor) for aimed in starts]
        falling = rows[rows[:, TIME] < time_s]
        if anchor and fits[0].oddness > DOUBTFUL and len(falling) > 5:
            start[VX:KICK] = self.free(falling, anchor).moved(time_s)[VX:KICK]
            fits.append(self._solve(start, True, rows, anchor))
        return min(fits, key=lambda fit: fit.cost)

    def refit(self, fit: Fit, rows: Floats, anchor: Anchor | None) -> Fit:
        return self._solve(fit.state, fit.bounces, rows, anchor)

    def refine(self, fit: Fit, rows: Floats, anchor: Anchor | None) -> Fit:
        """Fit again, trusting the sightings as far as their own scatter warrants."""
        fit = self.refit(fit, rows, anchor)
        spare = max(2 * len(rows) - 8, 0)
        scatter = math.sqrt((float(fit.misfits.sum()) + 2) / (spare + 2))
        return replace(
            self._solve(fit.state, fit.bounces, rows, anchor, min(max(scatter, 0.3), 2.0)), scatter=scatter
        )

    def _aimed(
        self,
        start: Floats,
        rows: Floats,
        bounces: bool,
        anchor: Anchor | None,
        along_mps: float | None = None,
    ) -> Floats:
        """Add the velocity of the parabola through `start` that passes nearest every ray."""
        rows = rows[np.argsort(np.abs(rows[:, TIME] - start[T]))[: max(len(rows) * 2 // 3, 8)]]
        lags = rows[:, TIME] - start[T]
        gains = lags[:, None] * np.where((lags[:, None] > 0) & bounces, [0.75, 0.75, -0.88], 1.0)
        fallen = start[X : Z + 1] - np.outer(lags**2, [0, 0, GRAVITY_MPS2 / 2])
        matrix = self.camera.matrix
        planes = matrix[None, :2] - rows[:, U : V + 1, None] * matrix[2]
        planes /= self.camera.intrinsics[0, 0] * 0.03
        left = [(planes[..., :3] * gains[:, None]).reshape(-1, 3), np.diag([1 / 8, 1 / 1.5, 1 / 4])]
        right = [-((planes[..., :3] * fallen[:, None]).sum(-1) + planes[..., 3]).ravel(), np.zeros(3)]
        if anchor:
            lag = anchor.time_s - start[T]
            left.append(np.eye(3) * lag / 0.3)
            right.append((np.array(anchor[1:4]) - start[X : Z + 1] + [0, 0, GRAVITY_MPS2 / 2 * lag**2]) / 0.3)
        if along_mps:
            left.append(np.array([[2.0, 0, 0]]))
            right.append(np.array([2.0 * along_mps]))
        design = np.concatenate(left)
        start[VX : VZ + 1] = np.linalg.solve(design.T @ design, design.T @ np.concatenate(right))
        start[DRAG] = DRAG_PER_M
        return start

    def _solve(
        self, start: Floats, bounces: bool, rows: Floats, anchor: Anchor | None, scatter: float = 1.0
    ) -> Fit:
        # Times count from the reference, or the solver's relative steps grow with the video's length.
        origin_s = start[T] - 1.0
        start = start.copy()
        start[T] = 1.0
        seen = weighed(rows, origin_s, start, bounces, self.camera.matrix, scatter)
        known = np.array([anchor.time_s - origin_s, *anchor[1:]]) if anchor else np.zeros(9)
        if bounces and known[1] * start[X] < 0:
            known[8] = 0  # real spin, as on a serve, turns a ball more than the rebound foresees
        free = BOUNCE_VALUES if bounces else FREE_VALUES
        prior = prior_of(start, bounces)
        given = free, prior, seen, self.camera.matrix, known
        values, covariance, report, _, _ = leastsq(
            errors,
            start[free],
            given,
            slopes,
            full_output=True,
            col_deriv=True,
            ftol=2e-3,
            maxfev=30,
            diag=1 / SCALES[free],
        )
        start[free] = values
        start[T] += origin_s
        spread = np.zeros((VALUES, VALUES))
        spread[np.ix_(free, free)] = np.diag(prior[1, free] ** 2) if covariance is None else covariance
        return Fit(start, bounces, np.fmax(np.fmin(report["fvec"], 1e3), -1e3), len(rows), spread)
