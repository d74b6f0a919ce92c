"""Picks a feed's return out of all the flights that follow it, dead balls' among them."""

import math
from dataclasses import dataclass

import numpy as np

from tt_core.events import Bounce, Flight
from tt_core.table import Floats, inside_by_m
from tt_scoring.feeds import SAME_FEED_S, Feed

LATEST_HIT_S = 1.1  # after the feed's bounce
LATEST_SEQUEL_S = 0.5  # after a return was last seen
SLOWEST_RETURN_MPS, SHORTEST_RETURN_M = 0.8, 0.25
STRUCK_WITHIN_M = 0.25
LIKELY, CLEAR, CERTAIN = 1.5, 1.9, 3.6


@dataclass
class Return:
    flights: list[Flight]
    merit: float  # how much it looks like this feed's return

    @property
    def landing(self) -> Bounce | None:
        return self.flights[-1].bounce


def _is_sequel(last: Flight, flight: Flight) -> bool:
    """After the net, or the rest of a flight that could not be rejoined to its start."""
    (_, x_m, y_m, z_m), gap_s = last.path[-1], flight.start_s - last.end_s
    if flight.begins in ("hit", "bounce") or gap_s > LATEST_SEQUEL_S or flight.start_s <= last.start_s:
        return False
    if flight.ball == last.ball and flight.begins == "net":
        return True
    if gap_s < -0.1 or z_m < 0:
        return False
    ahead_m, aside_m = flight.path[0, 1] - x_m, abs(flight.path[0, 2] - y_m)
    expected_m = 0.7 * last.velocity_mps[0] * gap_s
    onward = (
        flight.velocity_mps[0] > 0.3 * last.velocity_mps[0]
        and abs(ahead_m - expected_m) < 0.45 + expected_m / 2
    )
    off_net = last.ends_at_net and abs(flight.path[0, 1]) < 0.3 and flight.velocity_mps[0] > -1.5
    return bool((onward or off_net) and aside_m < 0.5 and flight.path[0, 3] > 0)


def _chain(first: Flight, flights: list[Flight]) -> list[Flight]:
    """From a first flight to the first table bounce, or as far as it can be followed."""
    chain = [first]
    while not chain[-1].bounce and (
        sequels := [flight for flight in flights if _is_sequel(chain[-1], flight)]
    ):
        chain.append(max(sequels, key=lambda flight: (flight.ball == chain[-1].ball, len(flight.sightings))))
    return chain


def _carried_on(flight: Flight, times_s: Floats) -> Floats:
    """Places on a flight, which goes straight on beyond its ends."""
    first, last = (np.diff(flight.path[ends], axis=0)[0] for ends in ([0, 1], [-2, -1]))
    early_s, late_s = np.minimum(times_s - flight.start_s, 0), np.maximum(times_s - flight.end_s, 0)
    return (
        flight.places_m(times_s)
        + np.outer(early_s, first[1:] / first[0])
        + np.outer(late_s, last[1:] / last[0])
    )


def _starts_on(feed: Feed, flight: Flight) -> bool:
    """Whether a well-seen flight that lands sets off from where the feed then was."""
    if not (flight.bounce and len(flight.sightings) >= 6):
        return False
    for onward in feed.onward:
        if onward.start_s < flight.start_s < onward.end_s + 0.2 and onward.end_s - onward.start_s > 0.01:
            times_s = np.linspace(min(onward.end_s, flight.start_s) - 0.05, flight.start_s, 12)
            apart_m = np.linalg.norm(_carried_on(onward, times_s) - _carried_on(flight, times_s), axis=1)
            if apart_m.min() < STRUCK_WITHIN_M + max(flight.start_s - onward.end_s, 0):
                return True
    return False


def _merit(feed: Feed, chain: list[Flight], next_bounce_s: float) -> float:
    first = chain[0]
    _, x_m, y_m, z_m = first.path[0]
    struck = (first.begins == "hit" and first.ball == feed.bounce.ball) or _starts_on(feed, first)
    # One first seen well up the table was hit earlier, out of sight.
    hit_s = first.start_s - (0.0 if struck else max(x_m + 1.2, 0.0) / first.velocity_mps[0])
    if not -0.05 < hit_s - feed.bounce.time_s < LATEST_HIT_S:
        return 0.0
    under_table = z_m < -0.1 and (inside_by_m(x_m, y_m) > 0 or first.velocity_mps[2] < 1)
    if (under_table and not first.bounce) or (not struck and hit_s > next_bounce_s + 0.1):
        return 0.0
    flew_on = sum((flight.sightings[:, 1] > hit_s + 0.15).sum() for flight in feed.onward) > 4
    if not struck and (flew_on or z_m < -0.2 or hit_s > (feed.gone_s or math.inf) - 0.35):
        return 0.0
    travel_m = min(chain[-1].path[-1, 1] - x_m, 1.5)
    feeble = travel_m < SHORTEST_RETURN_M or (not struck and first.velocity_mps[0] < 2 * SLOWEST_RETURN_MPS)
    if feeble and not (chain[-1].bounce or first.ends_at_net):
        return 0.0  # the hand that swung and missed
    seen = min(sum(len(flight.sightings) for flight in chain) / 8, 1.0)
    astray_m = max(x_m + 0.3, 0.0) + max(abs(y_m - feed.bounce.y_m) - 0.8, 0.0)
    return float(
        2.0 * struck * (1 if chain[-1].bounce or first.ends_at_net else min(first.path[-1, 1] - x_m, 1.0))
        + travel_m
        + seen
        + 0.5 * bool(chain[-1].bounce)
        - astray_m
        - (seen < 0.5 and not first.ends_at_net)
    )


def _is_really_the_hit(feed: Feed, flight: Flight) -> bool:
    """Seen from an end, a hit can pass for a bounce. No return lands this soon, this far back."""
    bounce = flight.bounce
    return bool(
        bounce and 0.1 < bounce.time_s - feed.bounce.time_s < 0.3 and bounce.x_m < feed.bounce.x_m + 0.15
    )


def _is_anothers(flight: Flight, feed: Feed, others: list[Feed]) -> bool:
    # A feed can inherit the number of a return that flew past the launcher just before.
    if any(flight.ball == other.bounce.ball and flight.start_s >= other.time_s for other in others):
        return True
    return any(_starts_on(other, flight) for other in others) and not _starts_on(feed, flight)


def best_return(feed: Feed, flights: list[Flight], later: list[Feed]) -> Return | None:
    """`later` are the feeds that landed after this one."""
    landings_s = (other.bounce.time_s for other in later)
    next_bounce_s = min((s for s in landings_s if s > feed.bounce.time_s + SAME_FEED_S), default=math.inf)
    flights = [flight for flight in flights if not _is_anothers(flight, feed, later)]
    hits_s = [flight.end_s for flight in flights if _is_really_the_hit(feed, flight)]
    flights = [flight for flight in flights if not _is_really_the_hit(feed, flight)]
    firsts = (
        flight
        for flight in flights
        if (
            flight.begins in ("hit", "unknown") or any(abs(flight.start_s - hit_s) < 0.03 for hit_s in hits_s)
        )
        and flight.velocity_mps[0] > SLOWEST_RETURN_MPS
        and flight.start_s > feed.bounce.time_s - 0.05
    )
    returns = [
        Return(chain, _merit(feed, chain, next_bounce_s))
        for chain in (_chain(first, flights) for first in firsts)
    ]
    best = max(returns, key=lambda one: one.merit, default=None)
    return best if best and best.merit >= (CLEAR if feed.presumed else LIKELY) else None
