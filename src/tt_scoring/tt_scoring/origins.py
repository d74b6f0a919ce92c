"""How each ball that lands across the net was sent there. That tells a launcher from a player."""

import math
from typing import Literal, NamedTuple

from tt_core.events import Contact
from tt_scoring.odds import ODDS

# A return is seen to be hit after it has landed. An answer only sets off when a return would.
Origin = Literal["return", "answer", "serve", "launch", "fresh"]
ANSWER_S = 2 * ODDS.struck_s  # after a ball has landed


class Sending(NamedTuple):
    end: int  # the sign of x
    origin: Origin


class Origins:
    def __init__(self) -> None:
        self._on_the_way: dict[int, Sending] = {}  # by ball
        self._tossed: set[int] = set()
        self._landings: dict[int, Contact] = {}  # the latest from across the net, by end

    def read(self, contact: Contact) -> Sending | None:
        """How its ball was sent, if the contact is a landing in play."""
        ball, half = contact.ball, int(math.copysign(1, contact.place_m[0]))
        if contact.kind == "vanish":
            self._on_the_way.pop(ball, None)
            self._tossed.discard(ball)
        elif contact.probability < 0.5:
            return None
        elif contact.kind == "toss":
            self._tossed.add(ball)
        elif contact.kind in ("launch", "appear", "racket"):
            self._on_the_way.pop(ball, None)
            if contact.heading:
                self._on_the_way[ball] = Sending(-contact.heading, self._origin(contact))
        elif contact.kind == "table" and (sending := self._on_the_way.pop(ball, None)):
            if half != sending.end:
                self._landings[half] = contact
                self._tossed.discard(ball)
                return sending if ODDS.flatness_nats(contact.velocity_mps) > -ODDS.most_style else None
            if sending.origin == "fresh":
                sending = sending._replace(origin="serve")
            self._on_the_way[ball] = sending
        return None

    def _origin(self, start: Contact) -> Origin:
        landing = self._landings.get(-start.heading)
        if start.kind == "launch":
            return "launch"
        if landing and 0 < start.time_s - landing.time_s < ANSWER_S:
            return "return" if start.ball == landing.ball else "answer"
        return "serve" if start.ball in self._tossed else "fresh"
