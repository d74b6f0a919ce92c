"""Estimates a slow-motion video's clock from its balls' fall: the slow parts, and the ramps to them."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
from scipy.optimize import minimize

from tt_analysis.arcs import TIME, fall_nats
from tt_core.table import Floats

FACTORS = (1, 2, 4, 8)
CHANGE_NATS = 15.0  # about one whole flight
LONGEST_RAMP_S, USUAL_RAMP_S = 3.0, 0.7  # of the video
TRIED_RAMPS_S, TRIED_EVERY_S = (0.03, 0.3, 0.7, 1.4, 2.5), 0.1
RAMP_KNOTS = 25
HUNCH_NATS = 0.05  # settles what no ball shows


@dataclass(frozen=True)
class Ramp:
    """A change from one slow-motion factor to another."""

    before: int
    after: int
    middle_s: float
    length_s: float
    power: float  # of the speed, which changes evenly: 1 for the speed itself, and -1 for the factor

    def knots(self) -> Floats:
        """Rows of the video's time, and the real time since the ramp began."""
        power = self.power or 1e-6
        shares = (np.arange(1, RAMP_KNOTS) - 0.5) / (RAMP_KNOTS - 1)
        speeds = ((1 - shares) * self.before**-power + shares * self.after**-power) ** (1 / power)
        video_s = self.middle_s + self.length_s * np.linspace(-0.5, 0.5, RAMP_KNOTS)
        return np.column_stack([video_s, np.r_[0, np.cumsum(speeds * np.diff(video_s))]])

    def times_s(self, video_s: Floats) -> Floats:
        knots = self.knots()
        early_s, late_s = np.minimum(video_s - knots[0, 0], 0), np.maximum(video_s - knots[-1, 0], 0)
        return np.interp(video_s, knots[:, 0], knots[:, 1]) + early_s / self.before + late_s / self.after


def steady_nats(arcs: Floats) -> Floats:
    """What each arc says for each of `FACTORS`."""
    each = np.repeat(arcs, len(FACTORS), 0)
    return fall_nats(each, each[..., TIME] / np.tile(FACTORS, len(arcs))[:, None]).reshape(-1, len(FACTORS))


def _likeliest(nats: Floats, starts_at_life: bool) -> tuple[float, list[int]]:
    """The Viterbi path through two columns, life speed and slow, with its total."""
    totals, changed = np.array([0, -CHANGE_NATS * starts_at_life]), []
    for row in nats:
        changed.append(totals[::-1] - CHANGE_NATS > totals)
        totals = np.maximum(totals, totals[::-1] - CHANGE_NATS) + row
    path = [int(totals.argmax())]
    for change in changed[:0:-1]:
        path.append(path[-1] ^ int(change[path[-1]]))
    return float(totals.max()), path[::-1]


def _ramp(arcs: Floats, before: int, after: int, gap_s: Floats, span_s: tuple[float, float]) -> Ramp:
    """The ramp within `span_s` that suits the arcs best. It is near a gap between those of either speed."""
    earliest_s, latest_s = span_s
    reach_s = LONGEST_RAMP_S / 2
    arcs = arcs[np.abs(arcs[..., TIME].mean(1)[:, None] - gap_s).min(1) < 2 * reach_s]

    def ramp_of(values: Floats) -> Ramp:
        length_s = min(max(values[1], TRIED_RAMPS_S[0]), LONGEST_RAMP_S, latest_s - earliest_s)
        middle_s = min(max(values[0], earliest_s + length_s / 2), latest_s - length_s / 2)
        return Ramp(before, after, middle_s, length_s, min(max(values[2], -1.0), 1.0))

    def cost(values: Floats) -> float:
        ramp = ramp_of(values)
        hunch = np.log1p(abs(ramp.middle_s - gap_s.mean())) + abs(ramp.length_s - USUAL_RAMP_S)
        return float(HUNCH_NATS * hunch - fall_nats(arcs, ramp.times_s(arcs[..., TIME])).sum())

    middles_s = np.r_[(gap_s[:, None] + np.arange(-reach_s, reach_s, TRIED_EVERY_S)).ravel(), gap_s.mean()]
    middles_s = np.unique((middles_s / TRIED_EVERY_S).round()) * TRIED_EVERY_S
    fits = []
    for power in (-0.7, 0.7):
        start = min(np.array(list(product(middles_s, TRIED_RAMPS_S, [power]))), key=cost)
        simplex = start + np.r_[np.zeros((1, 3)), np.diag([TRIED_EVERY_S, 0.2, 0.3])]
        options = {"initial_simplex": simplex, "xatol": 0.003, "fatol": 0.003}
        fits.append(minimize(cost, start, method="Nelder-Mead", options=options))
    return ramp_of(min(fits, key=lambda fit: fit.fun).x)


def estimate(arcs: Floats, life_until_s: float, end_s: float) -> tuple[int, list[tuple[float, float]]]:
    """A session's `slow_motion` and `pace`, for a video that is known to be at life speed until a time."""
    arcs = arcs[np.argsort(arcs[..., TIME].mean(1))]
    nats, arcs_s = steady_nats(arcs), np.r_[life_until_s, arcs[..., TIME].mean(1)]
    paths = {factor: _likeliest(nats[:, [0, slow]], life_until_s > 0) for slow, factor in enumerate(FACTORS)}
    factor = max(paths, key=lambda factor: paths[factor][0])
    factors = np.array([1, factor])[paths[factor][1]]
    factors = np.r_[1 if life_until_s else factors[0], factors]
    changes = np.flatnonzero(np.diff(factors))
    if not len(changes):
        return int(factors[0]), []
    changes_s = (arcs_s[changes] + arcs_s[changes + 1]) / 2
    spans_s = pairwise([life_until_s, *(changes_s[1:] + changes_s[:-1]) / 2, end_s])
    knots = np.zeros((1, 2))
    for change, span_s in zip(changes, spans_s, strict=True):
        before, after = factors[change : change + 2].tolist()
        ramp = _ramp(arcs, before, after, arcs_s[change : change + 2], span_s).knots()
        knots = np.r_[knots, ramp + [0, knots[-1, 1] + (ramp[0, 0] - knots[-1, 0]) / before]]
    knots = np.r_[knots, [knots[-1] + (end_s - knots[-1, 0]) * np.array([1, 1 / factors[-1]])]]
    return factor, [(video_s, time_s) for video_s, time_s in knots.round(4).tolist()]
