"""Short stretches of balls' paths, found without a clock, and how well a given clock makes them fall."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.physics import DRAG_PER_M, GRAVITY_MPS2
from tt_core.table import Floats

LEAST_SCORE, MOST_PER_FRAME = 0.3, 6  # of the detections that are used
LONGEST_STEP_M, LONGEST_GAP_S = 0.6, 0.4
STRAY_M, STRAY_SHARE = 0.035, 0.3  # how far from straight on the next sighting may be: this, and of its step
HEADING_M = 0.06  # a shorter step is mostly noise
ARC_M, ARC_SIGHTINGS, ARC_EVERY_M = 0.75, 6, 0.12
NOISE_M = 0.004
# Natural logs, with their spreads. Topspin is the commoner, and adds to gravity.
FALL_LOG, FALL_SPREAD = 0.1, 0.3
SPEED_LOG, SPEED_SPREAD = math.log(5.0), 0.7
DRAG_SPREAD_PER_M = 0.12  # it also stands for a ball's unseen approach, which perspective makes a spurt
LEAST_FALL = 1e-3  # of gravity, for an arc that does not fall at all
GENTLE_MPS, CLEAN_MISFIT, WILDEST_FALL_LOG = 6.0, 3.0, 1.3  # spin bends a faster ball too much
FLIGHT_NATS = 3.5  # what an arc that falls perfectly says for its clock
# The columns of a sighting.
TIME, PLACE, RAY = 0, slice(1, 4), slice(4, 7)


@dataclass
class _Trail:
    rows: list[list[float]] = field(default_factory=list)
    velocity: tuple[float, ...] | None = None  # in metres to a second of the video
    first: int = 0  # the row that its next arc begins with

    def stray(self, row: list[float]) -> float:
        """Under 1 if the sighting may continue it."""
        last = self.rows[-1]
        step_m = math.dist(last[PLACE], row[PLACE])
        if self.velocity is None or step_m > LONGEST_STEP_M:
            return 0.5 + 0.5 * step_m / LONGEST_STEP_M
        seconds = row[TIME] - last[TIME]
        ahead = [place + speed * seconds for place, speed in zip(last[PLACE], self.velocity, strict=True)]
        return math.dist(ahead, row[PLACE]) / (STRAY_M + STRAY_SHARE * step_m)

    def extend(self, row: list[float]) -> list[list[float]] | None:
        """The arc that the sighting completes, if any."""
        rows = self.rows
        if rows:
            earlier = (one for one in rows[:-6:-1] if math.dist(one[PLACE], row[PLACE]) > HEADING_M)
            back = next(earlier, rows[-min(len(rows), 5)])
            seconds = row[TIME] - back[TIME]
            self.velocity = tuple((b - a) / seconds for a, b in zip(back[PLACE], row[PLACE], strict=True))
        rows.append(row)
        start = rows[self.first][PLACE]
        if len(rows) - self.first < ARC_SIGHTINGS or math.dist(start, row[PLACE]) < ARC_M:
            return None
        arc = [rows[round(index)] for index in np.linspace(self.first, len(rows) - 1, ARC_SIGHTINGS)]
        while math.dist(start, rows[self.first][PLACE]) < ARC_EVERY_M:
            self.first += 1
        return arc


class ArcFinder:
    """Arcs are of one length and come at one spacing, however slowly the video shows them."""

    def __init__(self, table: Calibration) -> None:
        self.table = table
        self._trails: list[_Trail] = []

    def update(self, detections: Detections) -> Floats:
        """The arcs that end in this frame, as [arc, sighting, column]."""
        boxes, now_s, arcs = detections.boxes[:MOST_PER_FRAME], detections.time_s, []
        if len(pixels := boxes[boxes[:, 4] > LEAST_SCORE, :2]):
            places_m = self.table.camera.likely_place(self.table.undistort(pixels))
            rays = places_m - self.table.camera.position_m
            rows = [
                [now_s, *place, *ray] for place, ray in zip(places_m.tolist(), rays.tolist(), strict=True)
            ]
            self._trails = [one for one in self._trails if 0 < now_s - one.rows[-1][TIME] < LONGEST_GAP_S]
            arcs = [arc for trail, row in self._paired(rows) if (arc := trail.extend(row))]
        return np.reshape(arcs, (-1, ARC_SIGHTINGS, RAY.stop))

    def _paired(self, rows: list[list[float]]) -> list[tuple[_Trail, list[float]]]:
        """Best pair first. A sighting that continues no trail begins one."""
        trails, taken = self._trails, dict[int, int]()
        pairs = [(trail.stray(row), a, b) for a, row in enumerate(rows) for b, trail in enumerate(trails)]
        for stray, row, trail in sorted(pairs):
            if stray < 1 and row not in taken and trail not in taken.values():
                taken[row] = trail
        for row in set(range(len(rows))) - set(taken):
            taken[row] = len(trails)
            trails.append(_Trail())
        return [(trails[trail], rows[row]) for row, trail in taken.items()]


class _Measures(NamedTuple):
    """Of each arc. All but the speed are ratios, so that clocks of any rate compare fairly."""

    speed_mps: Floats
    fall: Floats  # the natural log of its bend over gravity's, which tells the clock's rate
    fall_noise: Floats
    spurt: Floats  # along its path, in standard deviations, which tells that the rate is changing
    misfit: Floats  # to a parabola: the mean square, in standard deviations


def _measure(arcs: Floats, times_s: Floats) -> _Measures:
    span_s = np.ptp(times_s, axis=1, keepdims=True)
    powers = ((times_s - times_s.mean(1, keepdims=True)) / span_s)[..., None] ** np.arange(3)
    inverse = np.linalg.inv(powers.transpose(0, 2, 1) @ powers)
    terms = inverse @ powers.transpose(0, 2, 1) @ arcs[..., PLACE]
    misfit = np.square((powers @ terms - arcs[..., PLACE]) / NOISE_M).sum((1, 2)) / ARC_SIGHTINGS
    velocity, acceleration = terms[:, 1] / span_s, 2 * terms[:, 2] / span_s**2
    noise_mps2 = 2 * NOISE_M * np.sqrt(inverse[:, 2, 2]) / span_s[:, 0] ** 2

    # Only what lies across the line of sight is seen.
    ray = arcs[:, ARC_SIGHTINGS // 2, RAY]
    across = np.cross(ray, velocity)
    along = np.cross(across, ray)
    across, along = (way / np.linalg.norm(way, axis=1, keepdims=True) for way in (across, along))
    speed_mps = np.linalg.norm(velocity, axis=1)
    due_mps2 = -GRAVITY_MPS2 * across[:, 2]
    fall = np.log(np.maximum((acceleration * across).sum(1) / due_mps2, LEAST_FALL))
    spurt_mps2 = ((acceleration + DRAG_PER_M * speed_mps[:, None] * velocity) * along).sum(1)
    spurt = (spurt_mps2 + GRAVITY_MPS2 * along[:, 2]) / np.hypot(DRAG_SPREAD_PER_M * speed_mps**2, noise_mps2)
    return _Measures(speed_mps, fall, noise_mps2 / due_mps2, spurt, misfit)


def fall_nats(arcs: Floats, times_s: Floats) -> Floats:
    """How much each arc speaks for its sightings having these real times: near 0 for what is no flight."""
    speed_mps, fall, fall_noise, spurt, misfit = _measure(arcs, times_s)
    squares = (
        ((fall - FALL_LOG) / np.minimum(np.hypot(FALL_SPREAD, fall_noise), 2 * FALL_SPREAD)) ** 2
        + spurt**2
        + ((np.log(speed_mps) - SPEED_LOG) / SPEED_SPREAD) ** 2
        + np.minimum(misfit, 4 * np.log1p(misfit))
    )
    return np.asarray(np.logaddexp(0, FLIGHT_NATS - squares / 2))


def excess_falls(arcs: Floats) -> Floats:
    """The natural log of how much faster than gravity each clean arc of a gentle ball falls."""
    speed_mps, fall, _, _, misfit = _measure(arcs, arcs[..., TIME])
    return fall[(speed_mps < GENTLE_MPS) & (misfit < CLEAN_MISFIT) & (np.abs(fall) < WILDEST_FALL_LOG)]
