"""One reading of a rally: the strokes so far, the state that they leave it in, and how likely it is."""

import math
from typing import Literal, NamedTuple

from tt_core.events import Contact
from tt_scoring.game import Game
from tt_scoring.odds import Odds, Phase

Ending = Literal["landed", "not_returned", "out", "own_half"]


class Leg(NamedTuple):
    """One stroke, as far as it has got."""

    toward: int  # the sign of x
    time_s: float
    contacts: tuple[Contact, ...] = ()
    hit: Contact | None = None  # the racket, or the ball's first sighting after it
    landing: Contact | None = None  # on the other half
    has_landed: bool = False  # seen or not

    @property
    def net(self) -> Contact | None:
        """The net's touch before it landed."""
        landed_s = self.landing.time_s if self.landing else math.inf
        return next((one for one in self.contacts if one.kind == "net" and one.time_s < landed_s), None)


class Rally(NamedTuple):
    game: Game
    nats: float
    phase: Phase
    since_s: float  # when the phase began
    legs: tuple[Leg, ...]
    last: Contact
    used: frozenset[int]  # the identities of its contacts
    has_serve: bool = True  # False where it was first seen under way
    ending: Ending | None = None
    is_guessed: bool = False  # nothing showed the ending

    @property
    def odds(self) -> Odds:
        return self.game.odds

    @property
    def usual_s(self) -> float:
        """From the start of its phase to the next."""
        return self.odds.delay_s(self.phase)

    @property
    def leg(self) -> Leg:
        return self.legs[-1]

    @property
    def winner(self) -> int:
        """The sign of x at the end that won it, once it has ended."""
        return -self.leg.toward if self.ending == "not_returned" else self.leg.toward

    @property
    def is_lost(self) -> bool:
        return self.last.kind == "vanish"

    @property
    def is_let(self) -> bool:
        serve = self.legs[0]
        return self.game.is_served and self.has_serve and serve.has_landed and serve.net is not None

    @property
    def has_dropped(self) -> bool:
        return self.phase == "landed" and any(
            one.kind == "drop" and one.time_s > self.since_s for one in self.leg.contacts
        )

    def unreturned(self) -> "Rally":
        nats = self.game.own.flies_by_nats - self.odds.saved_nats * self.has_dropped
        has_left = any(one.seen and one.kind in ("drop", "floor") for one in self.leg.contacts)
        return self.ended("not_returned", nats + self.game.own.slips_away_nats * (not has_left))

    def plus(self, nats: float) -> "Rally":
        return self._replace(nats=self.nats + nats)

    def with_leg(self, leg: Leg) -> "Rally":
        return self._replace(legs=(*self.legs[:-1], leg))

    def taking(self, contact: Contact, nats: float = 0.0) -> "Rally":
        leg = self.leg._replace(contacts=(*self.leg.contacts, contact))
        return self._replace(
            nats=self.nats + nats, legs=(*self.legs[:-1], leg), last=contact, used=self.used | {id(contact)}
        )

    def ended(self, ending: Ending, nats: float) -> "Rally":
        return self._replace(ending=ending, nats=self.nats + nats)
