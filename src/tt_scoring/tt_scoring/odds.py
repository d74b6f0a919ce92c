"""What play makes likely. Nats are against the same contacts being idle play or stray balls.

The values are in `odds.yaml`, and `tt fit` can refit them. Those that are not in nats are positive.
"""

import math
from pathlib import Path
from typing import Literal

from tt_core.files import read_model
from tt_core.settings import Settings
from tt_core.table import Vector

Phase = Literal["tossed", "delivered", "struck", "landed", "dead"]
ODDS_FILE = Path(__file__).with_name("odds.yaml")
TINY = 1e-9  # keeps a logarithm finite


class GameOdds(Settings):
    """Those in which a drill and a match differ."""

    opens_nats: float  # a ball sets off the way that a first ball goes
    arrives_nats: float  # and is seen to land on the other half
    announced_nats: float  # more, if it was seen to be tossed or to leave the launcher
    flies_by_nats: float  # a landed ball is not returned, and leaves the table
    slips_away_nats: float  # more, if it is lost before it is seen to drop
    dies_on_table_nats: float  # or it is left to bounce again, though in reach


class Odds(Settings):
    # The usual time from each phase to the next, and the spread of its logarithm.
    tossed_s: float
    delivered_s: float
    struck_s: float
    landed_s: float
    delay_spread: float
    delay_degrees: float  # of freedom: lobs and half-volleys give the delays heavy tails
    timely_nats: float  # for a contact at the usual time
    # A stroke in play is faster than a ball that is passed, and lands flatter. Flatness is a landing ball's
    # speed along the table over its fall.
    even_pace_mps: float  # as likely for either
    pace_slope: float  # nats for each factor of e
    even_flatness: float
    flatness_slope: float
    most_style: float  # nats, from either
    # The chance in play over the chance in idle play.
    hits_nats: float  # a landed ball is hit
    lands_nats: float  # a hit one lands
    errs_nats: float  # or does not
    saved_nats: float  # a landed ball is still hit after it has dropped below the table
    odd_nats: float  # anything that is possible, but seldom so
    # What the tracker gets wrong.
    false_nats: float  # a contact that it is sure of is not real
    false_bounce_nats: float  # the same for a bounce that it saw
    false_drop_nats: float  # a drop was a landing, on top of the odds that its place is on the table
    false_unseen_drop_nats: float  # the same for one that it did not see
    unseen_nats: float  # a contact is missed while the ball is lost; twice that while it is followed
    stays_unseen_nats: float  # the same for a ball that is never found again
    rejoins_nats: float  # the ball is found again as a new track
    flies_on_nats: float  # and that track is just where the lost one was going, as a stray ball seldom is
    astray_m: float  # how far off that is
    overlap_s: float  # a track may run on, on a racket or a hand, after it has lost its ball
    match: GameOdds
    drill: GameOdds

    def delay_s(self, phase: Phase) -> float:
        return float(getattr(self, "struck_s" if phase == "dead" else f"{phase}_s"))

    def pace_nats(self, velocity_mps: Vector) -> float:
        """How much more a stroke this fast is like play than like a ball being passed."""
        pace = math.hypot(*velocity_mps[:2]) / self.even_pace_mps
        return min(self.pace_slope * math.log(max(pace, math.exp(-2))), self.most_style)

    def flatness_nats(self, velocity_mps: Vector) -> float:
        """The same for a ball that lands with this velocity."""
        flatness = math.hypot(*velocity_mps[:2]) / (abs(velocity_mps[2]) + TINY) + TINY
        nats = self.flatness_slope * math.log(flatness / self.even_flatness)
        return max(min(nats, self.most_style), -self.most_style)

    def delay_nats(self, delay_s: float, usual_s: float) -> float:
        """Student's t, over the delay's logarithm."""
        sigmas = math.log(max(delay_s, usual_s / 10) / usual_s) / self.delay_spread
        return self.timely_nats - self.delay_degrees / 2 * math.log1p(sigmas**2 / self.delay_degrees)

    def waiting_nats(self, delay_s: float, usual_s: float) -> float:
        """That play goes on unseen for this long, and a contact is missed at each usual delay."""
        per_s = (2 * self.unseen_nats + self.hits_nats + self.lands_nats) / (self.struck_s + self.landed_s)
        return per_s * max(delay_s - usual_s, 0.0)


ODDS = read_model(ODDS_FILE, Odds, "odds file")
