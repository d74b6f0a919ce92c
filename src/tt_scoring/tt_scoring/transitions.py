"""The rally state machine: tossed, delivered, struck, landed, dead. It reads contacts, never paths.

Any contact may be false or another ball's, and any may be missing. So a step gives every state that could
follow, each with its nats, and the referee weighs them.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import log_ndtr

from tt_core.events import Contact
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, HALF_WIDTH_M, HEIGHT_M, inside_by_m
from tt_scoring.game import Game
from tt_scoring.odds import TINY, Odds
from tt_scoring.rally import Ending, Leg, Rally

FIRST_SIGHTINGS = ("launch", "toss", "appear")
MOST_UNSEEN = 4  # contacts in a row, which is two strokes


def _has_bounced(contact: Contact) -> bool:
    """A ball that is rising beyond the net has probably just landed."""
    return contact.place_m[0] * contact.heading > 0 and contact.velocity_mps[2] > 0


def _hit_s(contact: Contact) -> float:
    """A ball first seen well up the table was hit earlier, out of sight."""
    if contact.kind != "appear":
        return contact.time_s
    flown_m = max(contact.place_m[0] * contact.heading + HALF_LENGTH_M / 2, 0.0)
    return contact.time_s - flown_m / abs(contact.velocity_mps[0])


def _stroke_nats(contact: Contact, odds: Odds) -> float:
    """How much its pace and its place are those of a stroke."""
    x_m, y_m, z_m = contact.place_m
    is_astray = (
        x_m * contact.heading > HALF_LENGTH_M / 2 or abs(y_m) > 2 * HALF_WIDTH_M or z_m < -HEIGHT_M / 2
    )
    return odds.pace_nats(contact.velocity_mps) + odds.odd_nats * is_astray


def openings(game: Game, contact: Contact) -> Iterator[Rally]:
    """The rallies that may begin with this contact."""
    nats, toward = game.own.opens_nats + math.log(contact.probability), contact.heading
    odds, used = game.odds, frozenset([id(contact)])
    if contact.kind == "toss" and game.is_served:
        for toward in game.towards:
            at_end = float(log_ndtr(-contact.place_m[0] * toward / HALF_WIDTH_M))
            leg = Leg(toward, contact.time_s, (contact,))
            yield Rally(
                game, nats + game.own.announced_nats + at_end, "tossed", contact.time_s, (leg,), contact, used
            )
    elif contact.kind in ("launch", "appear", "racket") and toward in game.towards:
        is_late = contact.place_m[0] * toward > 0
        nats += (
            _stroke_nats(contact, odds)
            + game.own.announced_nats * (contact.kind == "launch")
            + odds.odd_nats * is_late
        )
        leg = Leg(toward, _hit_s(contact), (contact,), contact)
        yield Rally(
            game, nats, "delivered" if game.is_served else "struck", leg.time_s, (leg,), contact, used
        )
        if game.is_served:
            yield Rally(
                game, nats + odds.unseen_nats, "struck", leg.time_s, (leg,), contact, used, has_serve=False
            )


def _advanced(rally: Rally, time_s: float, contact: Contact | None) -> Rally:
    """After the contact that play expects next, seen or not."""
    leg, odds, rally = rally.leg, rally.odds, rally._replace(since_s=time_s)
    if rally.phase == "tossed":
        return rally._replace(phase="delivered").with_leg(leg._replace(time_s=time_s, hit=contact))
    if rally.phase == "delivered":
        return rally._replace(phase="struck").plus(odds.lands_nats)
    if rally.phase == "landed":
        legs = (*rally.legs, Leg(-leg.toward, time_s, hit=contact))
        nats = (
            odds.hits_nats + odds.rejoins_nats * rally.is_let
        )  # a let is often played back, but seldom for long
        return rally._replace(phase="struck", legs=legs).plus(nats)
    landed = leg._replace(landing=contact, has_landed=True)
    rally = rally._replace(phase="landed").with_leg(landed).plus(odds.lands_nats)
    if len(rally.legs) == rally.game.strokes:
        return rally.ended("landed", 0.0)
    if contact and rally.game.is_served:
        rally = rally.plus(odds.flatness_nats(contact.velocity_mps))
    return rally.plus(rally.game.own.arrives_nats) if contact and contact.seen else rally


def _with_unseen(rally: Rally, nats_each: float) -> Iterator[tuple[Rally, float]]:
    """The rally after none, one and more missed contacts, each with the usual time to the next."""
    usual_s = 0.0
    for _ in range(MOST_UNSEEN + 1):
        usual_s += rally.usual_s
        yield rally, usual_s
        if rally.ending:
            return
        rally = _advanced(rally, rally.since_s + rally.usual_s, None).plus(nats_each)


def _fault(rally: Rally, ending: Ending) -> Rally:
    is_serve = rally.game.is_served and len(rally.legs) == 1
    return rally.ended(ending, rally.odds.errs_nats * (1 + is_serve))


def _doubt_nats(drop: Contact, odds: Odds) -> float:
    """That it was in truth a landing, by the search's own doubt or by where the fitted flight comes down."""
    sigmas = inside_by_m(*drop.place_m[:2]) / (max(drop.sigma_m) + 2 * BALL_RADIUS_M)
    by_search = math.log((1 - drop.probability) / drop.probability / (1 + sigmas**4) + TINY)
    by_place = min(log_ndtr(sigmas) - log_ndtr(-sigmas), 0.0)  # the fit may be the one that is wrong
    return float(
        np.logaddexp(
            by_search, by_place + (odds.false_drop_nats if drop.seen else odds.false_unseen_drop_nats)
        )
    )


def _on_table(rally: Rally, contact: Contact, timing: float) -> Iterator[Rally]:
    leg = rally.leg
    # A ball that the net stopped falls at its foot, where the halves are hard to tell apart.
    ahead_m = contact.place_m[0] * leg.toward - 4 * BALL_RADIUS_M * bool(leg.net)
    sigmas = ahead_m / (contact.sigma_m[0] + BALL_RADIUS_M)
    away, home = rally.plus(float(log_ndtr(sigmas))), rally.plus(float(log_ndtr(-sigmas)))
    is_backward = contact.heading == -leg.toward and not leg.net
    if rally.phase == "landed":
        yield rally.taking(contact).ended(
            "not_returned", rally.game.own.flies_by_nats if is_backward else rally.game.own.dies_on_table_nats
        )
        if rally.game.is_served:  # it may yet roll off untouched, as a ball that is only passed does not
            yield rally._replace(phase="dead", since_s=contact.time_s).taking(contact)
    elif is_backward or rally.phase == "tossed":
        return
    elif rally.phase == "delivered":
        yield _advanced(home, contact.time_s, contact).taking(contact, timing)
    else:
        yield _advanced(away, contact.time_s, contact).taking(contact, timing)
        if not contact.seen and not leg.net:  # the net, or a little more pace, and it never got there
            doubt = math.log((1 - contact.probability) / contact.probability + TINY)
            yield _fault(rally.taking(contact, doubt)._replace(is_guessed=True), "out")
            landed = _advanced(home, contact.time_s, None).taking(contact, doubt)
            yield landed._replace(is_guessed=bool(landed.ending))
        is_feed = not rally.game.is_served and len(rally.legs) == 1  # which may bounce on its way
        onward = home._replace(since_s=contact.time_s).taking(contact)
        yield onward if is_feed else _fault(onward, "own_half")


def _flying_on(rally: Rally, contact: Contact) -> Iterator[Rally]:
    """The ball is found again in the same stroke."""
    odds = rally.odds
    leg, (x_m, y_m, _), (last_x_m, last_y_m, _) = rally.leg, contact.place_m, rally.last.place_m
    if leg.net and rally.phase == "struck":
        yield rally.taking(contact, -2 * (math.hypot(x_m, y_m - leg.net.place_m[1]) / odds.astray_m) ** 2)
    elif contact.heading == leg.toward and not leg.contacts:  # the whole stroke was hidden
        if rally.phase == "landed" and _has_bounced(contact):
            yield rally.taking(contact)
    elif contact.heading == leg.toward and rally.phase != "tossed":
        flown_m = contact.velocity_mps[0] * (contact.time_s - rally.last.time_s)
        astray = math.hypot(x_m - last_x_m - flown_m, y_m - last_y_m) / (odds.astray_m + abs(flown_m) / 3)
        is_odd = _has_bounced(contact) != (rally.phase == "landed") and not rally.leg.landing
        yield rally.taking(contact, -(astray**2) + odds.odd_nats * is_odd)


def _taking(rally: Rally, contact: Contact, since_s: float, usual_s: float) -> Iterator[Rally]:
    """The ways in which the contact is the rally's next."""
    kind, leg, odds = contact.kind, rally.leg, rally.odds
    late = odds.waiting_nats(contact.time_s - since_s, usual_s)
    if kind == "table":
        delay_s = contact.time_s - since_s
        if leg.hit and leg.hit.kind == "appear" and not leg.has_landed:  # it had been flying for a while
            delay_s = max(delay_s, usual_s)
        yield from _on_table(rally, contact, odds.delay_nats(delay_s, usual_s))
    elif kind == "racket" or kind in FIRST_SIGHTINGS:
        expected = {"tossed": leg.toward, "landed": -leg.toward}.get(rally.phase)
        # Of a hidden hit, too little may be seen to tell which way it went.
        is_unclear = kind == "racket" and not contact.seen and not contact.heading
        if contact.heading == expected or (expected and is_unclear):
            nats = odds.delay_nats(_hit_s(contact) - since_s, usual_s) + _stroke_nats(contact, odds)
            yield _advanced(rally, _hit_s(contact), contact).taking(contact, nats)
        if kind != "racket":
            yield from _flying_on(rally.plus(late + odds.flies_on_nats * rally.is_lost), contact)
    elif kind == "net" or (kind == "drop" and rally.phase in ("tossed", "landed")):  # it can yet be hit
        yield rally.taking(
            contact, odds.saved_nats * (kind == "drop" and rally.phase == "landed" and not rally.has_dropped)
        )
    elif rally.phase == "landed":
        yield rally.taking(contact).unreturned()
    elif rally.phase != "tossed":
        fell_short = contact.place_m[0] * leg.toward < -HALF_LENGTH_M / 2 and not leg.net
        yield _fault(rally.taking(contact, odds.odd_nats * fell_short), "out")
        if kind == "drop" and rally.phase == "struck" and contact.place_m[0] * leg.toward > 0:  # or it landed
            landed = _advanced(rally, contact.time_s, None).taking(contact, _doubt_nats(contact, odds))
            yield landed._replace(is_guessed=bool(landed.ending))


def _guesses(rally: Rally) -> Iterator[Rally]:
    """How it ended, if the ball that has just been lost is never seen again."""
    for unseen, (one, _) in enumerate(_with_unseen(rally, rally.odds.stays_unseen_nats)):
        if one.ending:
            yield one._replace(is_guessed=True)
        elif one.phase == "landed":
            yield one._replace(is_guessed=unseen > 0).unreturned()
        elif one.phase == "struck" and one.leg.net:
            yield _fault(one, "own_half" if abs(one.leg.net.place_m[1]) < HALF_WIDTH_M else "out")
        elif one.phase == "struck":
            yield _fault(one._replace(is_guessed=True), "out").plus(rally.odds.unseen_nats)


def _has_moved_on(rally: Rally, contact: Contact) -> bool:
    """Whether another ball lands as this one did, so that what is hit next is probably that one."""
    toward = rally.leg.toward
    lands_there = contact.kind == "table" and contact.heading == toward and contact.place_m[0] * toward > 0
    return lands_there and rally.phase == "landed" and rally.is_lost


def after(rally: Rally, contact: Contact, seen_until_s: float) -> Iterator[Rally]:
    """Every state that may follow. The rally's present track was last seen at `seen_until_s`."""
    odds, is_same = rally.odds, contact.ball == rally.last.ball
    if rally.phase == "dead":
        if not is_same or contact.kind == "table":
            yield rally._replace(since_s=contact.time_s) if is_same else rally
        elif contact.kind in ("drop", "floor") and contact.seen:
            yield rally.taking(contact).unreturned()
        return
    if contact.kind == "vanish":
        yield rally.taking(contact) if is_same else rally
        yield from _guesses(rally.taking(contact)) if is_same else ()
        return
    if is_same:
        trust = -math.expm1(
            odds.false_bounce_nats if contact.kind == "table" and contact.seen else odds.false_nats
        )
        yield rally.plus(math.log1p(-trust * contact.probability))
        nats = math.log(contact.probability)
    else:
        yield rally.plus(odds.odd_nats * _has_moved_on(rally, contact))
        may_be_its = contact.kind in ("toss", "appear", "racket", "table") and (
            contact.heading or rally.leg.net
        )
        if not may_be_its:
            return
        is_elsewhere, has_past = (
            seen_until_s > contact.time_s + odds.overlap_s,
            contact.kind not in FIRST_SIGHTINGS,
        )
        nats = math.log(contact.probability) + odds.rejoins_nats + odds.odd_nats * (is_elsewhere + has_past)
    for one, usual_s in _with_unseen(rally.plus(nats), odds.unseen_nats * (1 + is_same)):
        if not one.ending:
            yield from _taking(one, contact, rally.since_s, usual_s)
        if usual_s > 2 * (contact.time_s - rally.since_s):  # there has been no time for more
            return


def waiting_nats(rally: Rally, time_s: float) -> float:
    """The rally's nats if it is still going at this time, though no more has been seen of it."""
    is_overdue = rally.is_lost and rally.phase == "struck"  # a ball crosses the table in plain view
    return rally.nats + rally.odds.waiting_nats(time_s - rally.since_s, rally.usual_s / (1 + is_overdue))
