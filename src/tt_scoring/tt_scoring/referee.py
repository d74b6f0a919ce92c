"""Weighs every reading of the contacts, and calls a rally once no rival reading is still open."""

import math
from bisect import insort
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from tt_core.calls import Point, Shot, Void
from tt_core.events import Contact, Flight, TrackerUpdate
from tt_core.table import Side
from tt_scoring import rally as machine
from tt_scoring import verdict
from tt_scoring.odds import Game
from tt_scoring.rally import Rally

MARGIN_NATS = 7.0  # a reading this far behind cannot catch up
CLEAR = 0.9  # the share at which a landing is called at once
CLOSED = 0.01  # the share of the readings still going at which any other ending is called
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
    def __init__(self, game: Game, launcher_side: Side) -> None:
        self._game, self._launcher_side = game, launcher_side
        self._settled = self._latest = Readings()
        self._unsettled: list[Contact] = []  # another ball's may yet come before these
        self._seen_until_s: dict[int, float] = {}
        self._flights: list[Flight] = []
        self._called: list[Rally] = []
        self._usual, self._launched = game, deque[bool](maxlen=10)
        self._judged_s = -math.inf

    def update(self, update: TrackerUpdate) -> list[Shot | Point | Void]:
        self._flights += update.flights
        for contact in update.contacts:
            insort(self._unsettled, contact, key=lambda one: one.time_s)
            self._seen_until_s[contact.ball] = (
                contact.time_s if contact.seen else self._seen_until_s.get(contact.ball, 0)
            )
        if not update.contacts and update.settled_s < self._judged_s + 0.1:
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
        following = list(machine.openings(self._game, contact))
        for one in self._alive(readings.going, contact.time_s):
            following += machine.after(one, contact, self._seen_until_s.get(one.last.ball, 0.0))
        merged = _merged(following)
        return Readings(
            tuple(one for one in merged if not one.ending),
            readings.over + tuple(one for one in merged if one.ending),
        )

    def _alive(self, going: tuple[Rally, ...], time_s: float) -> tuple[Rally, ...]:
        nats = [machine.waiting_nats(one, time_s) for one in going]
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
        while True:
            over = self._uncalled(self._latest.over)
            going = [
                one._replace(nats=machine.waiting_nats(one, time_s))
                for one in self._uncalled(self._latest.going)
            ]
            if not (likely := [one for one in (*over, *going) if one.nats > 0]):
                return calls
            first = min(likely, key=lambda one: one.legs[0].time_s)
            best = max((one for one in likely if _are_rivals(one, first)), key=lambda one: one.nats)
            rivals = [one for one in (*over, *going) if _are_rivals(one, best)]
            weights: dict[Hashable, float] = defaultdict(float)
            for one in rivals:
                weights[verdict.result(one)] += math.exp(one.nats - best.nats)
            total = sum(weights.values()) + math.exp(-best.nats)  # or it was idle play
            result = max(weights, key=lambda one: weights[one])
            best = max((one for one in rivals if verdict.result(one) == result), key=lambda one: one.nats)
            is_clear = best.ending == "landed" and weights[result] > CLEAR * total
            is_closed = weights.get(None, 0.0) < CLOSED * total and time_s > best.last.time_s
            if not (is_final or is_clear or is_closed):
                return calls
            self._called.append(best)
            self._learn(best)
            calls += verdict.calls(best, weights[result] / total, self._flights, self._launcher_side)

    def _learn(self, called: Rally) -> None:
        """Where feeds keep coming from a launcher's mouth, a ball that comes from elsewhere is seldom one."""
        if not self._game.is_served and called.legs[0].has_landed:
            self._launched.append(called.legs[0].contacts[0].kind == "launch")
            nats = math.log((self._launched.count(False) + 0.5) / (len(self._launched) + 0.5))
            self._game = replace(
                self._usual, opens=self._usual.opens + nats, announced=self._usual.announced - nats
            )

    def _forget(self, time_s: float) -> None:
        going = self._uncalled(self._alive(self._settled.going, time_s))
        oldest_s = min([time_s, *(one.legs[0].time_s for one in going)]) - MEMORY_S
        over = self._uncalled(one for one in self._settled.over if one.last.time_s > time_s - MEMORY_S)
        self._settled = Readings(going, over)
        self._latest = Readings(self._uncalled(self._latest.going), self._uncalled(self._latest.over))
        self._called = [one for one in self._called if one.last.time_s > time_s - MEMORY_S]
        self._flights = [flight for flight in self._flights if flight.end_s > oldest_s]
        self._seen_until_s = {
            ball: seen_s for ball, seen_s in self._seen_until_s.items() if seen_s > oldest_s
        }
