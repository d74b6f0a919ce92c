"""Where an arc came from when it was not a table bounce: a racket, the net or the floor."""

import math
from collections.abc import Iterable

import numpy as np

from tt_core.camera import Camera
from tt_tracker.arc import PX_PER_M, Arc, Sighting, U, V, forecasts
from tt_tracker.fit import Anchor, Fitter
from tt_tracker.memory import SCRAP

LONGEST_UNSEEN_S = 0.7
LOWEST_HIT_M = -0.35
ANCHORING_COST = 10.0  # chi-squared that starting from the parent may add


def is_toss(arc: Arc) -> bool:
    """A ball that goes mostly up or down, and touches no table."""
    if len(arc.sightings) < 4 or arc.sprang_from:
        return False
    across, down = np.ptp(arc.rows[:, U : V + 1], axis=0) / arc.rows[0, PX_PER_M]
    return bool(down > max(0.2, 1.2 * across))


def is_dart(first: Sighting, second: Sighting, interval_s: float) -> bool:
    """Whether two sightings in a row are as far apart as a hard-hit ball's."""
    step_s = second.time_s - first.time_s
    apart_m = math.dist(first.row[U : V + 1], second.row[U : V + 1]) / first.row[PX_PER_M]
    return bool(0 < step_s < 1.5 * interval_s and 6 < apart_m / step_s < 30)


def may_precede(other: Arc, arc: Arc) -> bool:
    """Whether `other` stopped near enough to where `arc` starts that it has to be ended first."""
    if other.sprang_from and len(other.sightings) < 3:  # it may have been hit before it was seen again
        return other.last_s < arc.first_s
    if not (
        other.sightings
        and arc.sightings
        and other.first_s < arc.first_s
        and other.last_s < arc.first_s + 0.02
    ):
        return False
    apart_px = math.dist(other.rows[-1, U : V + 1], arc.rows[0, U : V + 1])
    return bool(apart_px < (0.3 + 6 * (arc.first_s - other.last_s)) * arc.rows[0, PX_PER_M])


def _meeting(parent: Arc, arc: Arc, camera: Camera) -> tuple[float, Anchor] | None:
    """How badly `arc` starts on the path of `parent`, and where it does."""
    gap_s = arc.first_s - parent.last_s
    # A ball that has just bounced on the table is expected to be hit, seen or not.
    longest_s = LONGEST_UNSEEN_S if parent.sprang_from else 0.35 if parent.net_s else 0.12
    overlap_s = 0.1 if parent.sprang_from else 0.04  # its last sightings may be of the racket
    if parent.fit is None or parent.has_child or not -overlap_s < gap_s < longest_s:
        return None
    earliest_s = max(parent.last_s - overlap_s, arc.first_s - 0.35)
    times_s = np.linspace(earliest_s, max(arc.first_s + 0.01, earliest_s), 40)
    flown_s = times_s if parent.net_s is None else np.minimum(times_s, parent.net_s)
    places_m = parent.fit.trace(flown_s)[:, :3]
    apart_m = (
        np.hypot(*(camera.project(places_m) - forecasts(arc.rows, times_s)[:, :2]).T) / arc.rows[0, PX_PER_M]
    )
    best = int(apart_m.argmin())
    time_s, (x_m, y_m, z_m) = float(times_s[best]), places_m[best].tolist()
    allowed_m = 0.12 + max(gap_s, 0.0)
    if not apart_m[best] <= allowed_m or (z_m < LOWEST_HIT_M and gap_s > 0.12):
        return None
    sigma_m = (
        0.05 + apart_m[best] + np.sqrt(np.trace(parent.fit.spread_m(flown_s[best]))) + 0.4 * max(gap_s, 0)
    )
    badness = float(apart_m[best] / allowed_m + abs(gap_s) / LONGEST_UNSEEN_S) / 2 - 0.2 * bool(
        parent.sprang_from
    )
    return badness, Anchor(time_s, x_m, y_m, z_m, float(sigma_m))


def best_parent(arc: Arc, ended: Iterable[Arc], fitter: Fitter) -> tuple[Arc, Anchor] | None:
    if len(arc.sightings) < 2:
        return None
    meetings = [(*found, parent) for parent in ended if (found := _meeting(parent, arc, fitter.camera))]
    for _, anchor, parent in sorted(meetings, key=lambda one: one[0])[:2]:
        anchored = fitter.free(arc.rows, anchor)
        if not anchored.strays and (
            anchored.cost < ANCHORING_COST or anchored.cost < fitter.free(arc.rows).cost + ANCHORING_COST
        ):
            return parent, anchor
    return None


def adopt(arc: Arc, found: tuple[Arc, Anchor] | None) -> None:
    if found and found[1].time_s < arc.first_s + 0.02:
        parent, arc.anchor = found
        arc.parent, arc.ball = parent, parent.ball
        parent.has_child = (arc.extent_m > 0.3 and len(arc.sightings) > SCRAP) or parent.net_s is not None
        parent.parent = None  # or a long rally would be kept whole
