"""What a rally comes to: a shot in a drill, a point in a match, or no call."""

import math
from dataclasses import replace

import numpy as np

from tt_core.calls import Cause, Failure, Outcome, Point, Shot, Stroke, Void
from tt_core.events import Contact, Flight
from tt_core.table import (
    BALL_RADIUS_M,
    HALF_LENGTH_M,
    HALF_WIDTH_M,
    NET_HEIGHT_M,
    OPPOSITE,
    Side,
    inside_by_m,
)
from tt_scoring.rally import Ending, Leg, Rally

OUTCOMES: dict[Ending | None, Outcome] = {
    "landed": "valid",
    "own_half": "incorrect_landing",
    "out": "out",
    "not_returned": "miss",
}
CLOSE_SIGMAS = 2.0
PATH_POINTS = 14


def result(rally: Rally) -> Outcome | int | str | None:
    """What readings must share to agree: an outcome, the winner's end, or a reason for no call."""
    if rally.ending is None:
        return None
    if rally.is_let:
        return "let"
    if rally.game.is_served:
        return rally.winner
    feed = rally.legs[0]
    if not feed.has_landed:
        return "astray"
    # Unless the feed was seen to arrive, that no return was seen is no sign of a miss.
    has_arrived = any(one.seen and one.time_s > rally.since_s - 1e-6 for one in feed.contacts)
    is_unknown = rally.is_guessed or (rally.ending == "not_returned" and not has_arrived)
    return "lost" if is_unknown else OUTCOMES[rally.ending]


def calls(rally: Rally, confidence: float, flights: list[Flight], side: Side) -> list[Shot | Point | Void]:
    found = result(rally)
    if found == "astray":  # a feed that misses the player's half is not counted
        return []
    if found in (None, "let", "lost"):
        return [Void(rally.last.time_s, "let" if found == "let" else "lost" if found else "interrupted")]
    return [_point(rally, confidence, side) if rally.game.is_served else _shot(rally, confidence, flights)]


def _place(contact: Contact | None) -> tuple[float, float] | None:
    return contact.place_m[:2] if contact else None


def _speed_mps(leg: Leg) -> float | None:
    return math.hypot(*leg.hit.velocity_mps) if leg.hit else None


def _point(rally: Rally, confidence: float, launcher_side: Side) -> Point:
    ends = {1: launcher_side, -1: OPPOSITE[launcher_side]}
    leg, cause = rally.leg, _cause(rally)
    decisive = leg.landing or leg.net or rally.last
    return Point(
        decisive.time_s,
        ends[rally.winner],
        cause,
        tuple(
            Stroke(ends[-one.toward], one.time_s, _speed_mps(one), _place(one.landing)) for one in rally.legs
        ),
        confidence=confidence,
        server=ends[-rally.legs[0].toward] if rally.has_serve else None,
    )


def _cause(rally: Rally) -> Cause:
    if rally.ending == "not_returned":
        return "not_returned"
    if rally.has_serve and len(rally.legs) == 1:
        return "service_fault"
    return "net" if rally.leg.net else "own_half" if rally.ending == "own_half" else "out"


def _failure(rally: Rally) -> Failure | None:
    if rally.ending == "landed":
        return None
    if rally.leg.net:
        return "net"
    x_m, y_m, _ = rally.last.place_m
    if rally.ending == "own_half" or x_m < -HALF_LENGTH_M:
        return "short"
    return "long" if x_m - HALF_LENGTH_M > abs(y_m) - HALF_WIDTH_M else "wide"


def _is_close(contact: Contact) -> bool:
    """Whether a landing or a drop is within its uncertainty of a line."""
    x_m, y_m = abs(contact.place_m[0]), abs(contact.place_m[1])
    reach_x, reach_y = (CLOSE_SIGMAS * sigma for sigma in contact.sigma_m[:2])
    if contact.kind == "table":
        return inside_by_m(x_m + reach_x, y_m + reach_y) < 0 or x_m < reach_x
    return contact.kind == "vanish" or inside_by_m(max(x_m - reach_x, 0), max(y_m - reach_y, 0)) > 0


def _shot(rally: Rally, confidence: float, flights: list[Flight]) -> Shot:
    """With `round` still to be filled in."""
    feed, leg, last = rally.legs[0], rally.leg, rally.last
    shot = Shot(
        0,
        feed.time_s,
        OUTCOMES[rally.ending],
        time_s=rally.since_s,
        feed_landing_m=_place(feed.landing),
        confidence=confidence,
    )
    if rally.ending == "not_returned":
        return shot
    shot = replace(
        shot,
        time_s=last.time_s,
        speed_mps=_speed_mps(leg),
        failure=_failure(rally),
        close_call=_is_close(last),
    )
    if last.kind == "table":
        shot = replace(shot, landing_m=_place(last), landing_sigma_m=last.sigma_m[:2])
    balls = {contact.ball for contact in leg.contacts}
    own = [
        one
        for one in flights
        if one.ball in balls and leg.time_s < (one.start_s + one.end_s) / 2 < last.time_s
    ]
    if not own:
        return shot
    own.sort(key=lambda one: one.start_s)
    at_net = own[0].at_net()
    path = np.concatenate([flight.path[:, 1:] for flight in own])
    kept = np.unique(np.linspace(0, len(path) - 1, PATH_POINTS).round().astype(int))
    return replace(
        shot,
        net_clearance_m=None if at_net is None else float(at_net[3]) - NET_HEIGHT_M - BALL_RADIUS_M,
        spin=own[0].spin,
        path_m=tuple((x, y, z) for x, y, z in path[kept].round(3).tolist()),
    )
