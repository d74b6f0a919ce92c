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
from tt_core.kernel import kernel
from tt_core.physics import DRAG_PER_M, GRAVITY_MPS2, fly, rebound, spin_vector
from tt_core.table import (
    BALL_RADIUS_M,
    HALF_LENGTH_M,
    HALF_WIDTH_M,
    NET_HALF_WIDTH_M,
    NET_HEIGHT_M,
    Floats,
    Vector,
    inside_by_m,
)
from tt_tracker.arc import END_ON, NOISE_PX, TIME, TIMING_NOISE_S, U, V

# The values of a state. The kick is what a real bounce adds to the modelled rebound.
T, X, Y, Z, VX, VY, VZ, TOP, SIDE, AXIAL, DRAG, KICK = range(12)
VALUES = KICK + 3
FREE_VALUES = np.arange(X, KICK)
BOUNCE_VALUES = np.delete(np.arange(VALUES), Z)
ROBUST = 8.0  # squared errors count less and less past this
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


@kernel
def _trace(state: Floats, bounces: bool, times_s: Floats) -> Floats:
    """Position and velocity at each of the sorted times."""
    out = np.empty((len(times_s), 6))
    split = 0
    while split < len(times_s) and times_s[split] <= state[T]:
        split += 1
    for direction in (-1, 1):
        at_s, position = state[T], (state[X], state[Y], state[Z])
        velocity = state[VX], state[VY], state[VZ]
        spin = spin_vector(velocity, state[TOP], state[SIDE], state[AXIAL])
        if bounces and direction > 0:
            leaving, spin = rebound(velocity, spin)
            velocity = leaving[0] + state[KICK], leaving[1] + state[KICK + 1], leaving[2] + state[KICK + 2]
        index = split if direction > 0 else split - 1
        while 0 <= index < len(times_s):
            position, velocity = fly(position, velocity, spin, state[DRAG], times_s[index] - at_s)
            at_s = times_s[index]
            for axis in range(3):
                out[index, axis], out[index, axis + 3] = position[axis], velocity[axis]
            index += direction
    return out


@kernel
def _softening(squared: float) -> float:
    """The factor that gives an error a Cauchy loss."""
    return math.sqrt(ROBUST * math.log1p(squared / ROBUST) / squared) if squared > 1e-9 else 1.0


@kernel
def _trespass_m(places: Floats) -> tuple[float, float]:
    """How deep a path goes into the table, and into the net."""
    table = net = 0.0
    for index in range(len(places)):
        x, y, z = places[index, 0], places[index, 1], places[index, 2]
        table = max(table, min(0.01 - z, z + 0.4, HALF_LENGTH_M - abs(x), HALF_WIDTH_M - abs(y)))
        if index and x * places[index - 1, 0] < 0:
            z += (places[index - 1, 2] - z) * x / (x - places[index - 1, 0])
            through = min(abs(places[0, 0]), abs(places[-1, 0]), NET_HALF_WIDTH_M - abs(y))
            net = max(net, min(NET_HEIGHT_M + 0.01 - z, z + 0.1, through))
    return table, net


@kernel
def _errors(
    values: Floats, free: Floats, prior: Floats, seen: Floats, matrix: Floats, anchor: Floats
) -> Floats:
    """Two for each row of `seen`, one for each value, six for the anchor, and four barriers."""
    state = prior[0].copy()
    for index in range(len(free)):
        state[free[index]] = values[index]
    bounces, count = free[0] == T, seen.shape[1]
    out = np.zeros(2 * count + VALUES + 10)
    places = _trace(state, bounces, seen[0])
    for index in range(count):
        x, y, z = places[index, 0], places[index, 1], places[index, 2]
        depth = max(matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3], 0.05)
        du = (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3]) / depth - seen[1, index]
        dv = (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3]) / depth - seen[2, index]
        along = (du * seen[3, index] + dv * seen[4, index]) / seen[5, index]
        across = (dv * seen[3, index] - du * seen[4, index]) / seen[6, index]
        factor = _softening(along**2 + across**2)
        out[2 * index], out[2 * index + 1] = along * factor, across * factor
    for index in range(VALUES):
        out[2 * count + index] = (state[index] - prior[0, index]) / prior[1, index]
    if anchor[4] > 0:
        place = _trace(state, bounces, anchor[:1])[0]
        squared = 0.0
        for axis in range(3):
            out[axis - 9] = (place[axis] - anchor[axis + 1]) / anchor[4]
            if anchor[8] > 0:
                out[axis - 6] = (place[axis + 3] - anchor[axis + 5]) / anchor[8]
            squared += out[axis - 9] ** 2 + out[axis - 6] ** 2
        for axis in range(6):
            out[axis - 9] *= _softening(squared)
    table, net = _trespass_m(places)
    out[-3], out[-2] = table / 0.025, net / 0.035
    if bounces:
        out[-1] = max(state[VZ] + 0.6, 0.0) / 0.1  # only a falling ball bounces
        # Few balls that land come from far behind the table, or from below it.
        x, z = places[0, 0], places[0, 2]
        out[-10] = math.hypot(max(abs(x) - 1.6, 0.0) / 0.55, max(-z, 0.0) / 0.25)
    return out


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
        return float(np.square(self.errors[-9:-3]).sum())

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
        return _trace(self.state, self.bounces, np.ascontiguousarray(times_s, float))

    def velocity_at(self, time_s: float) -> Vector:
        x, y, z = self.trace(np.array([time_s]))[0, 3:].tolist()
        return x, y, z

    def spread_m(self, time_s: float) -> Floats:
        """The 3x3 covariance of the position at a time."""
        times_s, step = np.array([time_s]), 1e-4
        moved = [_trace(self.state + nudge, self.bounces, times_s)[0, :3] for nudge in np.eye(VALUES) * step]
        slopes = (np.array(moved) - self.trace(times_s)[0, :3]) / step
        return slopes.T @ self.covariance @ slopes


def _prior(start: Floats, bounces: bool) -> Floats:
    """Means and standard deviations. A fixed value takes its mean from `start`."""
    speed = min(math.hypot(start[VX], start[VY]), 15.0)
    prior = np.zeros((2, VALUES))
    prior[:, T] = start[T], 10.0
    prior[:, X : Z + 1] = (0, 0, start[Z] if bounces else 0.25), (3, 2, 1) if bounces else (1.5, 0.5, 0.5)
    prior[:, VX : VZ + 1] = (0, 0, -2.5 * bounces), (8, 0.7 + 0.17 * speed, 2.5)
    # Spins of real strokes: mostly topspin, and more of every kind on a faster ball.
    prior[:, TOP : AXIAL + 1] = (12 * speed, 0, 0), (30 + 20 * speed, 15 + 9 * speed, 15 + 9 * speed)
    prior[:, DRAG] = DRAG_PER_M, 0.02
    prior[1, KICK:] = 0.2 + 0.06 * speed, 0.12 + 0.03 * speed, 0.12 + 0.03 * speed
    prior[1, KICK:] *= 2 if bounces and start[Z] < 0 else 1  # floors differ, as tables do not
    return prior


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
        times_s = rows[:, TIME] - origin_s
        now, soon = (self.camera.project(_trace(start, bounces, times_s + lag)[:, :3]) for lag in (0, 1e-3))
        pace = np.hypot(*(soon - now).T) + 1e-9
        heading = np.where(pace[:, None] > 1e-6, (soon - now) / pace[:, None], [1.0, 0.0])
        along = np.hypot(rows[:, NOISE_PX], np.minimum(pace * 1e3 * TIMING_NOISE_S, 4 * rows[:, NOISE_PX]))
        seen = np.array(
            [times_s, rows[:, U], rows[:, V], *heading.T, along * scatter, rows[:, NOISE_PX] * scatter]
        )
        known = np.array([anchor.time_s - origin_s, *anchor[1:]]) if anchor else np.zeros(9)
        if bounces and known[1] * start[X] < 0:
            known[8] = 0  # real spin, as on a serve, turns a ball more than the rebound foresees
        free = BOUNCE_VALUES if bounces else FREE_VALUES
        prior = _prior(start, bounces)
        given = free, prior, seen, self.camera.matrix, known
        values, covariance, report, _, _ = leastsq(
            _errors,
            start[free],
            given,
            full_output=True,
            ftol=2e-3,
            maxfev=25 * len(free),
            diag=1 / SCALES[free],
        )
        start[free] = values
        start[T] += origin_s
        spread = np.zeros((VALUES, VALUES))
        spread[np.ix_(free, free)] = np.diag(prior[1, free] ** 2) if covariance is None else covariance
        return Fit(start, bounces, np.nan_to_num(report["fvec"], nan=1e3).clip(-1e3, 1e3), len(rows), spread)


# A typical step in each value, which shapes the solver's trust region.
SCALES = np.array([0.01, 0.1, 0.1, 0.1, 1, 1, 1, 50, 50, 50, 0.02, 0.3, 0.3, 0.3])
