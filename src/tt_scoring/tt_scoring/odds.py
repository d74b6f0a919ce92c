"""What each game makes likely. Nats are against the same contacts being idle play or stray balls."""

import math
from dataclasses import dataclass
from typing import Literal

from tt_core.table import Vector

Phase = Literal["tossed", "delivered", "struck", "landed", "dead"]

# The usual time from each phase to the next, in seconds, and the spread of its logarithm.
DELAYS_S: dict[Phase, float] = {"tossed": 0.55, "delivered": 0.16, "struck": 0.4, "landed": 0.26, "dead": 0.4}
DELAY_SPREAD = 0.45
# A stroke in play is faster than a ball that is passed, and lands flatter. These are as likely for either.
EVEN_PACE_MPS, EVEN_FLATNESS = 3.8, 1.3  # flatness is a landing ball's speed along the table over its fall
MOST_STYLE_NATS = 1.3

TRUST, TRUST_IN_BOUNCES = 0.97, 0.995  # that a contact is real when the tracker is sure of it
# The chance in play over the chance in idle play: that a landed ball is hit, and that a hit one lands or not.
HITS, LANDS, ERRS = math.log(0.9 / 0.15), math.log(0.8 / 0.5), math.log(0.2 / 0.5)
UNSEEN = -2.8  # a contact is missed while the ball is lost; twice that while it is followed
REJOINS = -1.0  # the ball is found again as a new track
FLIES_ON = 2.5  # and that track is just where the lost one was going, as a stray ball seldom is
SAVED = -1.2  # a landed ball is still hit after it has dropped below the table
ODD = -3.0  # anything that is possible, but seldom so


@dataclass(frozen=True)
class Game:
    """One game's rules, as a table over the rally's states."""

    towards: tuple[int, ...]  # the signs of x toward which a rally's first ball may go
    opens: float  # a ball sets off that way
    arrives: float  # and is seen to land on the other half
    announced: float  # more, if it was seen to be tossed or to leave the launcher
    is_served: bool  # the first ball must bounce on its own half, and a net touch makes it a let
    strokes: float  # after which a rally ends by itself
    flies_by: float  # a landed ball is not returned, and leaves the table
    dies_on_table: float  # or is left to bounce again, though in reach
    pause_s: float | None  # between rallies at the least; None where several balls are in play at once


MATCH = Game(
    towards=(-1, 1),
    opens=-1.0,
    arrives=0.0,
    announced=3.0,
    is_served=True,
    strokes=math.inf,
    flies_by=-1.5,
    dies_on_table=-4.0,
    pause_s=2.0,
)
DRILL = Game(
    towards=(-1,),
    opens=1.5,
    arrives=3.0,
    announced=3.0,
    is_served=False,
    strokes=2,
    flies_by=-2.0,
    dies_on_table=-2.0,
    pause_s=None,
)


def pace_nats(speed_mps: float) -> float:
    """How much more a stroke this fast is like play than like a ball being passed."""
    return min(2.5 * math.log(max(speed_mps, 0.5) / EVEN_PACE_MPS), MOST_STYLE_NATS)


def flatness_nats(velocity_mps: Vector) -> float:
    """The same for a ball that lands with this velocity."""
    flatness = math.hypot(*velocity_mps[:2]) / (abs(velocity_mps[2]) + 1e-9) + 1e-9
    return max(min(5 * math.log(flatness / EVEN_FLATNESS), MOST_STYLE_NATS), -MOST_STYLE_NATS)


def delay_nats(delay_s: float, usual_s: float) -> float:
    """Highest at the usual delay. Lobs and half-volleys give it heavy tails."""
    sigmas = math.log(max(delay_s, 0.02) / usual_s) / DELAY_SPREAD
    return 0.5 - 4 * math.log1p(sigmas**2 / 8)


def waiting_nats(delay_s: float, usual_s: float) -> float:
    """That play goes on unseen for this long, and a contact is missed at each usual delay."""
    per_s = (2 * UNSEEN + HITS + LANDS) / (DELAYS_S["struck"] + DELAYS_S["landed"])
    return per_s * max(delay_s - usual_s, 0.0)
