"""The measures of accuracy."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from tt_core.events import Flight
from tt_core.table import Floats

SOLVED_SHARE, SOLVED_WITHIN_M = 0.8, 1.0


def pair(found_s: list[float], true_s: list[float], within_s: float) -> list[tuple[int, int]]:
    """As many one-to-one pairs of indices as there are, and of those the closest."""
    apart = np.abs(np.subtract.outer(found_s, true_s)).reshape(len(found_s), len(true_s))
    pairs = zip(*linear_sum_assignment(np.where(apart <= within_s, apart, 1e3)), strict=True)
    return [(int(a), int(b)) for a, b in pairs if apart[a, b] <= within_s]


@dataclass
class BounceTally:
    right: int = 0
    extra: int = 0
    missed: int = 0
    errors_m: list[float] = field(default_factory=list)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(2 * self.right + self.extra + self.missed, 1)

    def add(
        self, found: Floats, true_s: list[float], placed: Floats, within_s: float
    ) -> list[tuple[str, float]]:
        """`found` and `placed` are rows of time, x and y. Returns each error's kind and time."""
        found_s = found[:, 0].tolist()
        pairs = pair(found_s, true_s, within_s)
        errors = [("extra", found_s[i]) for i in set(range(len(found))) - {a for a, _ in pairs}]
        errors += [("missed", true_s[i]) for i in set(range(len(true_s))) - {b for _, b in pairs}]
        self.right += len(pairs)
        self.extra += len(found) - len(pairs)
        self.missed += len(true_s) - len(pairs)
        for a, b in pair(found_s, placed[:, 0].tolist(), within_s):
            self.errors_m.append(float(np.linalg.norm(found[a, 1:] - placed[b, 1:])))
        return errors

    def __str__(self) -> str:
        landing = f", median landing error {100 * np.median(self.errors_m):.1f} cm" if self.errors_m else ""
        return f"F1 {self.f1:.3f} ({self.right} right, {self.extra} extra, {self.missed} missed){landing}"


def flight_errors_m(flights: list[Flight], truths: list[Floats]) -> list[float]:
    """The mean distance from the truth of each flight that counts as solved."""
    places: dict[float, Floats] = {}
    for flight in flights:
        times_s = flight.sightings[:, 1]
        places |= dict(zip(times_s.round(3).tolist(), flight.places_m(times_s), strict=True))
    errors = []
    for truth in truths:
        apart = [
            np.linalg.norm(places[key] - row[1:]) for row in truth if (key := round(row[0], 3)) in places
        ]
        if len(apart) >= SOLVED_SHARE * len(truth) and np.mean(apart) < SOLVED_WITHIN_M:
            errors.append(float(np.mean(apart)))
    return errors
