"""Tests of how two arcs could be one ball: the same flight, or either side of a table bounce."""

import math
from dataclasses import dataclass

import numpy as np

from tt_core.physics import GRAVITY_MPS2
from tt_core.table import BALL_RADIUS_M, HEIGHT_M, NET_HEIGHT_M, Floats, inside_by_m
from tt_tracker.arc import NOISE_PX, PX_PER_M, TIME, Arc, Sighting, U, V, forecast, forecasts, rows_of
from tt_tracker.fit import Anchor, Fit, Fitter
from tt_tracker.residuals import VX, VZ, X, Y

# Chi-squared that joining may add to the arcs' own.
JOINING_COST = 22.0
ODDEST_BALL = 26.0
WORST_MISFIT = 4.0  # mean over a side's sightings
OUTLIER = 12.0
EDGE_M = 0.02  # a ball whose centre is this far out still clips the edge
NEAR_TABLE_M = 0.6
STUB_S, LONE_STUB_S = 0.2, 0.09
AT_NET_M, AT_NET_S = 0.13, 0.05
SLOWEST_GLIMPSE_MPS = 2.6
SHORTEST_RISE_S = 0.015  # less looks the same as a ball half hidden by the table's edge


@dataclass(frozen=True)
class Joint:
    fit: Fit
    sightings: list[Sighting]
    cost: float


def _typical(misfits: Floats) -> float:
    """Their mean, in which one wild sighting counts for no more than any outlier."""
    return float(np.minimum(misfits, OUTLIER).sum() / max(len(misfits), 1))


def plausible(fit: Fit) -> bool:
    return fit.oddness < ODDEST_BALL and _typical(fit.misfits) < WORST_MISFIT


def inliers(fit: Fit, sightings: list[Sighting]) -> list[Sighting]:
    """Those of the fitted sightings that the fit explains."""
    return [one for one, misfit in zip(sightings, fit.misfits, strict=True) if misfit < OUTLIER]


def on_table(fit: Fit) -> bool:
    doubt_m = min(math.hypot(fit.sigma(X), fit.sigma(Y)), 0.06)
    return inside_by_m(*fit.place_m) > -EDGE_M - doubt_m


def _is_flimsy(fit: Fit, rows: Floats, anchor: Anchor | None) -> bool:
    """Whether a bounce rests on so few sightings that a hand, or a ball in the net, is likelier."""
    x_m, (along, across, up) = fit.state[X], fit.state[VX : VZ + 1]
    falling = rows[rows[:, TIME] <= fit.time_s, TIME]
    glimpsed = len(falling) <= 3 and fit.time_s - falling[0] < 0.15
    if glimpsed and not anchor and math.hypot(along, across) < SLOWEST_GLIMPSE_MPS:
        return True
    if (glimpsed and fit.straying > 3) or (
        anchor and anchor.sigma_mps and anchor.x_m * x_m > 0 and fit.strays
    ):
        return True
    since_net_s = x_m / along
    at_net_m = BALL_RADIUS_M - (up + GRAVITY_MPS2 / 2 * since_net_s) * since_net_s
    if 0 < since_net_s < 0.1 and at_net_m < NET_HEIGHT_M - 0.02 and len(rows) - len(falling) <= 2:
        return True
    return fit.oddness > 6 + 1.5 * len(rows)


def _in_order(*groups: list[Sighting]) -> list[Sighting]:
    return sorted((sighting for group in groups for sighting in group), key=lambda one: one.time_s)


class Joiner:
    def __init__(self, fitter: Fitter) -> None:
        self._fitter, self._camera = fitter, fitter.camera

    def alone(self, arc: Arc) -> Fit:
        """The arc as one free flight."""
        if not (arc.alone and arc.alone[0] is arc.rows and arc.alone[1] == arc.anchor):
            arc.alone = arc.rows, arc.anchor, self._fitter.free(arc.rows, arc.anchor)
        return arc.alone[2]

    def may_meet(self, before: Arc, after: Arc) -> tuple[float, Floats] | None:
        """When and where the arcs' paths in the picture come closest, if they come close."""
        times_s = np.linspace(before.last_s - 0.03, after.first_s + 0.03, 15)
        paths = np.array([forecasts(arc.rows, times_s) for arc in (before, after)])
        apart = np.hypot(*(paths[0, :, :2] - paths[1, :, :2]).T)
        best = int(apart.argmin())
        sigmas = paths[:, best, 5]
        if apart[best] > 3 * math.hypot(*sigmas) + 0.1 * after.rows[0, PX_PER_M]:
            return None
        return float(times_s[best]), np.average(paths[:, best, :2], 0, 1 / sigmas**2)

    def join(self, before: Arc, after: Arc, time_s: float, pixel: Floats) -> Joint | None:
        """The better of one flight and a bounce, if either explains both arcs."""
        sightings = _in_order(before.sightings, after.sightings)
        rows = rows_of(sightings)
        gap_s = max(after.first_s - before.last_s, 0.0)
        # A ball that vanishes after its bounce has mostly been hit, and what moves there is the racket.
        fits = (
            []
            if before.sprang_from and gap_s > 0.12 and after.extent_m < 0.2
            else [self._fitter.free(rows, before.anchor)]
        )
        if bounce := self._table_bounce(rows, time_s, pixel, before.anchor):
            fits.append(bounce)
        apart = self.alone(before).cost + self.alone(after).cost
        is_after = np.array([sighting.arc is after for sighting in sightings])
        joints = [
            Joint(fit, sightings, fit.cost - apart + 4 * fit.bounces)
            for fit in fits
            if fit.oddness < ODDEST_BALL
            and max(_typical(fit.misfits[is_after]), _typical(fit.misfits[~is_after])) < WORST_MISFIT
        ]
        # The longer the gap, the more easily two balls line up by chance.
        allowed = JOINING_COST + 0.1 * len(rows) - 25 * gap_s
        return min((joint for joint in joints if joint.cost < allowed), key=lambda j: j.cost, default=None)

    def stub(self, arc: Arc, others: list[Sighting], later: bool) -> Joint | None:
        """A bounce at one end of an arc, shown by as little as one sighting beyond it."""
        if len(arc.sightings) < 3 or arc.extent_m < 0.1:
            return None
        edge, sign = (arc.rows[-1], 1) if later else (arc.rows[0], -1)
        candidates = [
            other
            for other in others
            if 0 < sign * (other.time_s - edge[TIME]) < STUB_S and self._could_follow(arc, other)
        ]
        candidates.sort(key=lambda other: sign * other.time_s)
        if not candidates:
            return None
        alone = self.alone(arc)
        joints = []
        for first in candidates[:3]:
            time_s = (edge[TIME] + first.time_s) / 2
            pixel = np.array(forecast(arc.rows, time_s)[:2])
            sightings = _in_order(arc.sightings, [first])
            fit = self._table_bounce(rows_of(sightings), time_s, pixel, arc.anchor)
            if fit is None or sign * (first.time_s - fit.time_s) <= 0 or not plausible(fit):
                continue
            support = [first, *(o for o in self.on_path(fit, candidates) if o.time_s != first.time_s)]
            cost = fit.cost - alone.cost - 4 * min(len(support) - 1, 2)
            if fit.misfits[sightings.index(first)] > 5 or cost > 8:
                continue
            sightings = _in_order(arc.sightings, support)
            lone = len(support) == 1 and abs(first.time_s - edge[TIME]) > LONE_STUB_S
            if lone or (len(sightings) < 5 and not arc.anchor):  # chance lines up that much
                continue
            if len(support) > 1:
                fit = self._fitter.refit(fit, rows_of(sightings), arc.anchor)
            if self._fitter.free(rows_of(sightings), arc.anchor).cost > fit.cost + 5:
                joints.append(Joint(fit, sightings, cost))
        return min(joints, key=lambda joint: joint.cost, default=None)

    def kink(self, arc: Arc) -> Joint | None:
        """A bounce so slight in the picture that the arc ran through it."""
        if len(arc.sightings) < 5 or arc.extent_m < 0.05:
            return None
        alone = self.alone(arc)
        rows = arc.rows
        if alone.cost < 9 + 0.15 * len(rows):
            return None
        # Gravity curves a path one way in the picture, so look where it is lowest below a chord.
        times_s, heights = rows[:, TIME], rows[:, V]
        lag_s = np.minimum(np.minimum(times_s - times_s[0], times_s[-1] - times_s), 0.08) + 1e-6
        chord = (
            np.interp(times_s - lag_s, times_s, heights) + np.interp(times_s + lag_s, times_s, heights)
        ) / 2
        sag = (heights - chord) / np.maximum(lag_s, 0.03)
        for _ in range(2):
            corner = rows[sag.argmax()]
            if sag.max() < 0.2 * corner[PX_PER_M]:
                break
            fit = self._table_bounce(rows, corner[TIME], corner[U : V + 1], arc.anchor)
            if fit and plausible(fit) and fit.cost < alone.cost - 7:
                return Joint(fit, list(arc.sightings), fit.cost - alone.cost)
            sag[np.abs(times_s - corner[TIME]) < 0.1] = 0
        return None

    def cord(self, arc: Arc) -> list[Sighting] | None:
        """The sightings after a touch of the net so slight that the arc ran through it."""
        if len(arc.sightings) < 8 or (alone := self.alone(arc)).cost < 9 + 0.15 * len(arc.sightings):
            return None
        path = (arc.sprang_from or alone).trace(arc.rows[:, TIME])
        crossings = np.flatnonzero(path[:-1, 0] * path[1:, 0] < 0)
        if not len(crossings) or path[crossings[0], 2] > 0.3:
            return None
        cuts = [cut for cut in range(crossings[0], crossings[0] + 3) if 3 <= cut <= len(path) - 3]
        costs = [
            self._fitter.free(arc.rows[:cut], arc.anchor).cost + self._fitter.free(arc.rows[cut:]).cost
            for cut in cuts
        ]
        return (
            arc.sightings[cuts[int(np.argmin(costs))] :]
            if costs and min(costs) < min(alone.cost - 9, alone.cost / 2)
            else None
        )

    def tail(self, arc: Arc) -> list[Sighting] | None:
        """The ball's part of an arc that began on something else, such as the racket that hit it."""
        count = len(arc.sightings)
        if arc.sprang_from or count < 14 or arc.extent_m < 0.6 or plausible(self.alone(arc)):
            return None
        for cut in (count // 6, count // 3, count // 2):
            fit = self._fitter.free(arc.rows[cut:])
            if plausible(fit) and fit.misfits.max() < OUTLIER:
                return self.on_path(fit, arc.sightings[1:cut]) + arc.sightings[cut:]
        return None

    def on_path(self, fit: Fit, sightings: list[Sighting]) -> list[Sighting]:
        """Those of the sightings that lie on the fitted flight."""
        ordered = _in_order(sightings)
        rows = rows_of(ordered)
        now, soon = (self._camera.project(fit.trace(rows[:, TIME] + lag)[:, :3]) for lag in (0, 0.005))
        allowed = 3.5 * rows[:, NOISE_PX] + np.hypot(*(soon - now).T)
        near = np.hypot(*(now - rows[:, U : V + 1]).T) < allowed
        return [sighting for sighting, is_near in zip(ordered, near, strict=True) if is_near]

    @staticmethod
    def _could_follow(arc: Arc, other: Sighting) -> bool:
        """A bounce leaves the ball near where it was heading, and no lower in the picture."""
        expected = forecast(arc.rows, other.time_s)
        elapsed_s = min(abs(other.time_s - arc.last_s), abs(other.time_s - arc.first_s))
        reach = (0.08 + 9 * elapsed_s) * other.row[PX_PER_M]
        near = math.dist(expected[:2], other.row[U : V + 1].tolist()) < reach
        return near and other.row[V] < expected.v

    def _table_bounce(self, rows: Floats, time_s: float, pixel: Floats, anchor: Anchor | None) -> Fit | None:
        if self._camera.rays(pixel)[2] >= 0:
            return None
        # Seen from low down, a few pixels are a long way along the table.
        nudged = [pixel + [0, shift * rows[0, PX_PER_M]] for shift in (0.0, 0.08, -0.08)]
        places = [self._camera.on_plane(place, BALL_RADIUS_M) for place in nudged]
        inside = [inside_by_m(x, y) for x, y, _ in places]
        if max(inside) < -NEAR_TABLE_M / 2:
            return None
        start = nudged[0 if inside[0] > -NEAR_TABLE_M else int(np.argmax(inside))]
        fit = self._fitter.bounce(rows, time_s, start, anchor)
        if not on_table(fit) or not rows[0, TIME] < fit.time_s < rows[-1, TIME] - SHORTEST_RISE_S:
            return None
        if abs(fit.place_m[0]) < min(AT_NET_S * abs(fit.state[VX]), AT_NET_M):
            return None  # too fast to land there having cleared the net: it has touched it
        if _is_flimsy(fit, rows, anchor):
            return None
        hidden = np.abs(rows[:, TIME] - fit.time_s).min() > 0.04  # as the table hides the floor behind it
        if (fit.cost < 5 and not hidden) or not plausible(fit):
            return fit
        # A floor bounce behind the table looks the same but smaller, so gravity seems weaker.
        floor = self._fitter.bounce(rows, fit.time_s, pixel, anchor, BALL_RADIUS_M - HEIGHT_M)
        return fit if fit.cost < floor.cost + (1 if hidden else 5) else None
