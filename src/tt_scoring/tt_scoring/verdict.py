"""The call on a feed and its return."""

import math
from dataclasses import replace

import numpy as np

from tt_core.calls import Failure, Outcome, Shot
from tt_core.events import Flight
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HEIGHT_M, inside_by_m
from tt_scoring.feeds import Feed
from tt_scoring.returns import Return

CLOSE_SIGMAS = 2.0
CLOSE_UNSEEN_M = 0.08  # for a ball with no bounce to fix its place
PATH_POINTS = 14


def _failure(outcome: Outcome, flights: list[Flight]) -> Failure | None:
    if outcome == "valid":
        return None
    if any(flight.ends_at_net for flight in flights):
        return "net"
    if outcome == "incorrect_landing":
        return "short"
    if (drop := flights[-1].drop_m) is None:
        return None
    return "long" if drop[0] - HALF_LENGTH_M > abs(drop[1]) - HALF_WIDTH_M else "wide"


def _near_a_line(place_m: tuple[float, float], sigma_m: tuple[float, float]) -> bool:
    x, y = abs(place_m[0]), abs(place_m[1])
    reach_x, reach_y = (CLOSE_SIGMAS * sigma for sigma in sigma_m)
    return inside_by_m(x + reach_x, y + reach_y) < 0 or x < reach_x


def _rose_from_own_half(feed: Feed, flight: Flight) -> bool:
    """Whether a return, when first seen, had just come up from the table well ahead of the racket."""
    along, _, up = flight.velocity_mps
    _, x_m, _, z_m = flight.path[0].tolist()
    if not (flight.bounce and feed.onward and len(flight.sightings) >= 8 and up > 1 and z_m < 0.1 * up):
        return False
    return bool(max(feed.onward[-1].path[-1, 1] + 0.4, -1.2) < x_m - along * (z_m - BALL_RADIUS_M) / up < 0)


def call(feed: Feed, played: Return | None) -> Shot:
    """With `round` still to be filled in."""
    bounce = feed.bounce
    shot = Shot(
        0,
        feed.time_s,
        "miss",
        time_s=bounce.time_s,
        feed_landing_m=None if feed.presumed else (bounce.x_m, bounce.y_m),
    )
    if played is None:
        return shot
    flights, landing = played.flights, played.landing
    first, last = flights[0], flights[-1]
    stopped = next((flight for flight in flights if flight.ends_at_net), None)
    outcome: Outcome = "out"
    if landing and _rose_from_own_half(feed, first):
        outcome, shot = "incorrect_landing", replace(shot, close_call=True)
    elif landing:
        outcome = "valid" if landing.x_m > 0 else "incorrect_landing"
        place = landing.x_m, landing.y_m
        shot = replace(
            shot,
            landing_m=place,
            landing_sigma_m=landing.sigma_m,
            close_call=_near_a_line(place, landing.sigma_m),
        )
    elif stopped and abs(stopped.path[-1, 2]) < HALF_WIDTH_M and last.path[-1, 1] < 0.3:
        # Stopped by the net, it can only have dropped on the player's half, though unseen.
        outcome, shot = "incorrect_landing", replace(shot, close_call=True)
    else:
        shot = replace(shot, close_call=last.drop_m is None or inside_by_m(*last.drop_m) > -CLOSE_UNSEEN_M)
    at_net = first.at_net()
    path = np.concatenate([flight.path[:, 1:] for flight in flights])
    kept = np.unique(np.linspace(0, len(path) - 1, PATH_POINTS).round().astype(int))
    return replace(
        shot,
        outcome=outcome,
        time_s=last.end_s,
        speed_mps=math.hypot(*first.velocity_mps),
        net_clearance_m=None if at_net is None else float(at_net[3]) - NET_HEIGHT_M - BALL_RADIUS_M,
        spin=first.spin,
        failure=_failure(outcome, flights),
        path_m=tuple((x, y, z) for x, y, z in path[kept].round(3).tolist()),
    )
