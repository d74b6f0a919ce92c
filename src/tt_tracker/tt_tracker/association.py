"""Joins detections to tracks by overlap, direction, distance and shape; the rest start tracks."""

import math
from itertools import combinations

from tt_tracker.arc import (
    HEIGHT,
    NOISE_PX,
    PX_PER_M,
    TO_END,
    WIDTH,
    Arc,
    Forecast,
    Sighting,
    U,
    V,
    forecast,
    rows_of,
)

GATE_SIGMAS = 3.0
WIDEST_GATE_M = 0.22
SLOWEST_MPS, FASTEST_MPS = 0.15, 40.0
MOST_SEEDS = 20


def _overlap(expected: Forecast, last: list[float], seen: list[float]) -> float:
    shared = 1.0
    for centre, axis, size in ((expected.u, U, WIDTH), (expected.v, V, HEIGHT)):
        apart = abs(centre - seen[axis])
        shared *= max(min((last[size] + seen[size]) / 2 - apart, last[size], seen[size]), 0.0)
    return shared / (last[WIDTH] * last[HEIGHT] + seen[WIDTH] * seen[HEIGHT] - shared)


def match_score(arc: Arc, expected: Forecast, sighting: Sighting) -> tuple[float, float]:
    """The four-feature score and its IoU."""
    seen = sighting.row.tolist()
    across, down = seen[U] - expected.u, seen[V] - expected.v
    widest = WIDEST_GATE_M * seen[PX_PER_M]
    if math.hypot(across, down) > widest or expected.sigmas(seen[U], seen[V]) > GATE_SIGMAS:
        return -1.0, 0.0
    last = arc.rows[-1].tolist()
    overlap = _overlap(expected, last, seen)
    taken, meant = (seen[U] - last[U], seen[V] - last[V]), (expected.u - last[U], expected.v - last[V])
    cosine = (taken[0] * meant[0] + taken[1] * meant[1]) / (math.hypot(*taken) * math.hypot(*meant) + 1e-9)
    distance = math.sqrt(0.3 * across**2 + 0.7 * down**2) / (3 * seen[NOISE_PX])
    slant = abs(math.atan2(seen[WIDTH], seen[HEIGHT]) - math.atan2(last[WIDTH], last[HEIGHT]))
    features = (overlap, (1 + cosine) / 2, 1 / (1 + distance), 1 - slant / (math.pi / 2))
    # Overlap counts for a track whose boxes have overlapped, and direction less where rackets are.
    weights = (0.1 + 0.3 * arc.overlap, 0.25 - 0.15 * last[TO_END], 0.45, 0.1)
    return sum(w * f for w, f in zip(weights, features, strict=True)) / sum(weights), overlap


def assign(arcs: list[Arc], sightings: list[Sighting], min_score: float) -> None:
    """Extend arcs with the sightings that have none, best pair first and one to one."""
    pairs = []
    sightings = [sighting for sighting in sightings if sighting.arc is None]
    for arc in arcs if sightings else []:
        expected = forecast(arc.rows, sightings[0].time_s)
        # A short track has a loose forecast, and must not rob a long one that fits as well.
        seniority = 0.02 * min(len(arc.sightings), 8)
        for sighting in sightings:
            score, overlap = match_score(arc, expected, sighting)
            if score >= min_score:
                pairs.append((score + seniority, overlap, arc, sighting))
    for _, overlap, arc, sighting in sorted(pairs, key=lambda pair: -pair[0]):
        if sighting.arc is None and arc.last_s < sighting.time_s:
            arc.append(sighting)
            arc.overlap += 0.3 * (overlap - arc.overlap)


def seed(newest: Sighting, loose: list[Sighting], longest_step_s: float) -> list[Sighting] | None:
    """The two earlier sightings that best make a flight with `newest`, and `newest`."""
    best, best_cost = None, math.inf
    px_per_m = newest.row[PX_PER_M]
    c = newest.row[U : V + 1].tolist()
    places = [(sighting, sighting.row[U : V + 1].tolist()) for sighting in loose[-MOST_SEEDS:]]
    for (first, a), (second, b) in combinations(places, 2):
        steps_s = second.time_s - first.time_s, newest.time_s - second.time_s
        if min(steps_s) <= 0 or max(steps_s) > longest_step_s:
            continue
        speed = math.dist(a, c) / px_per_m / sum(steps_s)
        straight = [end + (end - start) * steps_s[1] / steps_s[0] for start, end in zip(a, b, strict=True)]
        if not SLOWEST_MPS < speed < FASTEST_MPS or math.dist(straight, c) > WIDEST_GATE_M * px_per_m:
            continue
        expected = forecast(rows_of([first, second]), newest.time_s)
        sigmas = expected.sigmas(*c)
        cost = sigmas**2 + 4 * math.log(expected.sigma_px * sum(steps_s))
        if sigmas < 2.8 and cost < best_cost:
            best, best_cost = [first, second, newest], cost
    return best
