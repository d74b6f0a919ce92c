"""Weighs every reading of the contacts, and calls a rally once no rival reading is still open."""

import math
from bisect import insort
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from tt_core.calls import SURE, Point, Shot, Void
from tt_core.events import Contact, Flight, TrackerUpdate
from tt_core.table import Side
from tt_scoring import transitions, verdict
from tt_scoring.cover import Cover
from tt_scoring.game import Game
from tt_scoring.rally import Rally

MARGIN_NATS = 7.0  # a reading this far behind cannot catch up
CLOSED = 0.01  # the share of the readings still going at which a rally is called
QUIET_S = 0.4  # with no sign of the ball, after which a rally is called though the input ends
JUDGING_S = 0.1  # between looks at the readings while no contact comes
MEMORY_S = 6.0


@dataclass(frozen=True)
class Readings:
    going: tuple[Rally, ...] = ()
    over: tuple[Rally, ...] = ()


def _are_rivals(one: Rally, other: Rally) -> bool:
    """Whether at most one of them can have been played."""
    if (pause_s := one.game.pause_s) is not None:
        return (
            max(one.legs[0].time_s, other.legs[0].time_s) < min(one.last.time_s, other.last.time_s) + pause_s
        )
    return not one.used.isdisjoint(other.used)


def _merged(rallies: Iterable[Rally]) -> tuple[Rally, ...]:
    """Readings in the same state share their future. The likeliest takes the weight of all."""
    by_state: dict[Hashable, Rally] = {}
    for one in rallies:
        if one.nats > -MARGIN_NATS:
            leg = one.leg
            state = (
                id(one.last),
                one.phase,
                leg.toward,
                bool(leg.net),
                one.ending,
                one.is_guessed,
                min(len(one.legs), 2),
                one.is_let,
                one.has_dropped,
            )
            if other := by_state.get(state):
                one = max(one, other, key=lambda r: r.nats)._replace(
                    nats=float(np.logaddexp(one.nats, other.nats))
                )
            by_state[state] = one
    return tuple(by_state.values())


class Referee:
    def __init__(self, game: Game, launcher_side: Side, cover: Cover | None = None) -> None:
        self._game, self._launcher_side, self._cover = game, launcher_side, cover
        self._settled = self._latest = Readings()
        self._unsettled: list[Contact] = []  # another ball's may yet come before these
        self._seen_until_s: dict[int, float] = {}
        self._flights: list[Flight] = []
        self._called: list[Rally] = []
        self._usual, self._launched = game.own, deque[bool](maxlen=10)
        self._judged_s = -math.inf

    def update(self, update: TrackerUpdate) -> list[Shot | Point | Void]:
        self._flights += update.flights
        for contact in update.contacts:
            insort(self._unsettled, contact, key=lambda one: one.time_s)
            self._seen_until_s[contact.ball] = (
                contact.time_s if contact.seen else self._seen_until_s.get(contact.ball, 0)
            )
        if not update.contacts and update.settled_s < self._judged_s + JUDGING_S:
            return []
        self._judged_s = update.settled_s
        while self._unsettled and self._unsettled[0].time_s <= update.settled_s:
            self._settled = self._read(self._settled, self._unsettled.pop(0))
        if update.contacts:
            self._latest = self._settled
            for contact in self._unsettled:
                self._latest = self._read(self._latest, contact)
        calls = self._calls(update.settled_s, is_final=False)
        self._forget(update.settled_s)
        return calls

    def finish(self, end_s: float) -> list[Shot | Point | Void]:
        """Nothing is seen after `end_s`. A rally that was probably still going then is void."""
        return self._calls(end_s, is_final=True)

    def _read(self, readings: Readings, contact: Contact) -> Readings:
        following = list(transitions.openings(self._game, contact))
        for one in self._alive(readings.going, contact.time_s):
            following += transitions.after(one, contact, self._seen_until_s.get(one.last.ball, 0.0))
        merged = _merged(following)
        return Readings(
            tuple(one for one in merged if not one.ending),
            readings.over + tuple(one for one in merged if one.ending),
        )

    def _alive(self, going: tuple[Rally, ...], time_s: float) -> tuple[Rally, ...]:
        nats = [transitions.waiting_nats(one, time_s) for one in going]
        best = max([0.0, *nats]) if self._game.pause_s else 0.0
        return tuple(
            one
            for one, own in zip(going, nats, strict=True)
            if own > best - 2 * MARGIN_NATS and own > -MARGIN_NATS
        )

    def _uncalled(self, rallies: Iterable[Rally]) -> tuple[Rally, ...]:
        return tuple(one for one in rallies if not any(_are_rivals(one, called) for called in self._called))

    def _calls(self, time_s: float, is_final: bool) -> list[Shot | Point | Void]:
        calls: list[Shot | Point | Void] = []
        while (rivals := self._first_rivals(time_s)) and (decision := self._decide(rivals, time_s, is_final)):
            rally, confidence = decision
            self._called += [rally, rivals[0]]
            self._learn(rally)
            if self._cover:
                rally, confidence = self._cover.weighed(rally, confidence)
            calls += verdict.calls(rally, confidence, self._flights, self._launcher_side)
        return calls

    def _first_rivals(self, time_s: float) -> list[Rally]:
        """The readings of the earliest rally that is likelier than idle play, the best first."""
        self._latest = Readings(self._uncalled(self._latest.going), self._uncalled(self._latest.over))
        going = (one._replace(nats=transitions.waiting_nats(one, time_s)) for one in self._latest.going)
        readings = sorted([*self._latest.over, *going], key=lambda one: -one.nats)
        if not (likely := [one for one in readings if one.nats > 0]):
            return []
        first = min(likely, key=lambda one: one.legs[0].time_s)
        best = next(one for one in likely if _are_rivals(one, first))
        return [one for one in readings if one.nats <= best.nats and _are_rivals(one, best)]

    def _decide(self, rivals: list[Rally], time_s: float, is_final: bool) -> tuple[Rally, float] | None:
        """The best reading with the weightiest result, and that result's share; None while it is too soon."""
        top = rivals[0]
        weights: dict[Hashable, float] = defaultdict(float)
        for one in rivals:
            weights[verdict.result(one)] += math.exp(one.nats - top.nats)
        idle, going = math.exp(-top.nats), weights.get(None, 0.0)
        total = sum(weights.values()) + idle
        if is_final and self._game.is_served and len(weights) > 1 and time_s > top.last.time_s + QUIET_S:
            weights.pop(None, None)  # the doubt remains in the total
        result = max(weights, key=lambda one: weights[one])
        best = next(one for one in rivals if verdict.result(one) == result)
        is_landing = best.ending == "landed" or (best.ending == "own_half" and best.last.seen)
        is_clear = is_landing and not self._game.is_served and weights[result] > SURE * total
        is_closed = going < CLOSED * total and time_s > best.last.time_s
        return (best, weights[result] / total) if is_final or is_clear or is_closed else None

    def _learn(self, called: Rally) -> None:
        """Where feeds keep coming from a launcher's mouth, a ball that comes from elsewhere is seldom one."""
        if not self._game.is_served and called.legs[0].has_landed:
            self._launched.append(called.legs[0].contacts[0].kind == "launch")
            nats = math.log((self._launched.count(False) + 0.5) / (len(self._launched) + 0.5))
            learnt = {
                "opens_nats": self._usual.opens_nats + nats,
                "announced_nats": self._usual.announced_nats - nats,
            }
            self._game = replace(self._game, own=self._usual.model_copy(update=learnt))

    def _forget(self, time_s: float) -> None:
        going = self._uncalled(self._alive(self._settled.going, time_s))
        oldest_s = min([time_s, *(one.legs[0].time_s for one in going)]) - MEMORY_S
        over = self._uncalled(one for one in self._settled.over if one.last.time_s > time_s - MEMORY_S)
        self._settled = Readings(going, over)
        self._called = [one for one in self._called if one.last.time_s > time_s - MEMORY_S]
        self._flights = [flight for flight in self._flights if flight.end_s > oldest_s]
        self._seen_until_s = {
            ball: seen_s for ball, seen_s in self._seen_until_s.items() if seen_s > oldest_s
        }
