"""A run of sightings of one ball between two contacts, and its smooth path in the picture."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tt_core.kernel import kernel
from tt_core.table import Floats

if TYPE_CHECKING:
    from tt_tracker.fit import Anchor, Fit

# The columns of a sighting. FALL is gravity in pixels, TO_END runs from 0 at the net to 1 at the
# table's ends, and END_ON from 0 for a camera at the side to 1 for one behind a player.
FRAME, TIME, U, V, WIDTH, HEIGHT, SCORE, PX_PER_M, NOISE_PX, FALL_U, FALL_V, TO_END, END_ON = range(13)
TIMING_NOISE_S = 0.002  # rolling shutters, and the uncertain middle of a streak
WINDOW_S = 0.3


@dataclass(eq=False, slots=True)
class Sighting:
    row: Floats
    time_s: float
    trust: float  # its noise, over the noise that the settings expect
    arc: "Arc | None" = None

    @property
    def is_spare(self) -> bool:
        """Loose, or in a mere seed of an arc that no flight has come of."""
        arc = self.arc
        return arc is None or (len(arc.sightings) <= 3 and not (arc.fit or arc.sprang_from))


class Forecast(NamedTuple):
    u: float
    v: float
    du: float  # pixels a second
    dv: float
    sigma_px: float  # across the direction of travel
    along_px: float

    def sigmas(self, u: float, v: float) -> float:
        """How many standard deviations a place is from this one."""
        speed = math.hypot(self.du, self.dv) + 1e-9
        along = ((u - self.u) * self.du + (v - self.v) * self.dv) / speed
        across_squared = max((u - self.u) ** 2 + (v - self.v) ** 2 - along**2, 0.0)
        return math.sqrt(along**2 / self.along_px**2 + across_squared / self.sigma_px**2)


@kernel
def _cubic(rows: Floats, time_s: float) -> tuple[float, float, float, float, float, float]:
    """Bayesian cubic through the sightings nearest in time, pulled toward falling with drag."""
    first, last = 0, len(rows) - 1
    origin_s = min(max(time_s, rows[first, TIME]), rows[last, TIME])
    while last - first > 2 and rows[first, TIME] < origin_s - WINDOW_S:
        first += 1
    while last - first > 2 and rows[last, TIME] > origin_s + WINDOW_S:
        last -= 1
    near = rows[last] if time_s >= rows[last, TIME] else rows[first]
    span_s = max(rows[last, TIME] - rows[first, TIME], 1e-3)
    du, dv = (rows[last, U] - rows[first, U]) / span_s, (rows[last, V] - rows[first, V]) / span_s
    speed_px = np.sqrt(du**2 + dv**2)
    speed = speed_px / near[PX_PER_M]
    # Spin bends a fast ball most, and a view from the end hides how fast it is.
    bend = near[PX_PER_M] * (3 + speed * (1 + 0.08 * speed) + near[END_ON] * (6 + 2 * speed))
    noise = near[NOISE_PX] ** 2

    # Normal equations, then right-hand sides for u, v and the forecast's own variance.
    system = np.zeros((4, 7))
    basis = np.empty(4)
    for index in range(first, last + 2):
        lag = (rows[index, TIME] if index <= last else time_s) - origin_s
        basis[0], basis[1], basis[2], basis[3] = 1.0, lag, lag**2 / 2, lag**3 / 6
        if index > last:
            break
        for a in range(4):
            for b in range(4):
                system[a, b] += basis[a] * basis[b] / noise
            system[a, 4] += basis[a] * rows[index, U] / noise
            system[a, 5] += basis[a] * rows[index, V] / noise
    for a in range(4):
        system[a, 6] = basis[a]
    system[1, 1] += 1 / (30 * near[PX_PER_M]) ** 2
    system[2, 2] += 1 / bend**2
    system[3, 3] += 1 / (3 * bend) ** 2
    system[2, 4] += (near[FALL_U] - 0.12 * speed * du) / bend**2
    system[2, 5] += (near[FALL_V] - 0.12 * speed * dv) / bend**2
    for pivot in range(4):
        for a in range(4):
            if a != pivot:
                factor = system[a, pivot] / system[pivot, pivot]
                for b in range(7):
                    system[a, b] -= factor * system[pivot, b]
    u = v = du = dv = variance = 0.0
    for a in range(4):
        share, slope = basis[a] / system[a, a], (basis[a - 1] if a else 0.0) / system[a, a]
        u, v = u + share * system[a, 4], v + share * system[a, 5]
        du, dv = du + slope * system[a, 4], dv + slope * system[a, 5]
        variance += share * system[a, 6]
    sigma = np.sqrt(variance + noise)
    return u, v, du, dv, sigma, np.sqrt(sigma**2 + (2.5 * TIMING_NOISE_S * speed_px) ** 2)


def forecast(rows: Floats, time_s: float) -> Forecast:
    """Where the ball of these sightings is at a time before, among or after them."""
    return Forecast(*_cubic(rows, time_s))


@kernel
def forecasts(rows: Floats, times_s: Floats) -> Floats:
    """The same for many times, a row each."""
    out = np.empty((len(times_s), 6))
    for index in range(len(times_s)):
        for column, value in enumerate(_cubic(rows, times_s[index])):
            out[index, column] = value
    return out


def rows_of(sightings: list[Sighting]) -> Floats:
    return np.array([sighting.row for sighting in sightings]).reshape(-1, END_ON + 1)


@dataclass(eq=False)
class Arc:
    ball: int
    sightings: list[Sighting] = field(default_factory=list)
    rows: Floats = field(default_factory=lambda: rows_of([]))
    overlap: float = 0.0  # running IoU of predicted and detected boxes
    placed: bool = False  # has been tried as the sequel of earlier arcs
    ended: bool = False

    sprang_from: "Fit | None" = None  # the bounce that starts it
    lead_in: Floats = field(default_factory=lambda: rows_of([]))  # the sightings before that bounce
    parent: "Arc | None" = None  # the same ball before a contact other than a table bounce
    traced: bool = False  # its parent has been looked for
    anchor: "Anchor | None" = None  # where and when it starts, if known
    fit: "Fit | None" = None  # its 3D flight, once it has ended
    net_s: float | None = None  # when it ran into the net
    has_child: bool = False
    alone: "tuple[Floats, Anchor | None, Fit] | None" = None  # its last free fit, and what of

    def own(self, sightings: list[Sighting]) -> None:
        """Make these, and no others, the arc's sightings: one a frame."""
        for sighting in self.sightings:
            if sighting.arc is self:
                sighting.arc = None
        by_time = {sighting.time_s: sighting for sighting in reversed(sightings)}
        self.sightings = [by_time[time_s] for time_s in sorted(by_time)]
        for sighting in self.sightings:
            if (former := sighting.arc) is not None:
                former.own([other for other in former.sightings if other is not sighting])
            sighting.arc = self
        self.rows = rows_of(self.sightings)

    def append(self, sighting: Sighting) -> None:
        sighting.arc = self
        self.sightings.append(sighting)
        self.rows = np.concatenate([self.rows, sighting.row[None]])

    @property
    def first_s(self) -> float:
        return self.sightings[0].time_s if self.sightings else self.last_s

    @property
    def last_s(self) -> float:
        if self.sightings:
            return self.sightings[-1].time_s
        return self.sprang_from.time_s if self.sprang_from else -np.inf

    @property
    def is_idle(self) -> bool:
        """Seen for longer than a stroke flies, or creeping along: a dead ball."""
        age_s, (first, last) = self.last_s - self.first_s, self.rows[[0, -1]].tolist()
        creeping = (
            age_s > 0.3 and math.dist(first[U : V + 1], last[U : V + 1]) < 0.3 * age_s * first[PX_PER_M]
        )
        return age_s > 1.6 or creeping

    @property
    def extent_m(self) -> float:
        """How far it ranges across the picture."""
        if not self.sightings:
            return 0.0
        return float(np.ptp(self.rows[:, U : V + 1], axis=0).max() / self.rows[0, PX_PER_M])
