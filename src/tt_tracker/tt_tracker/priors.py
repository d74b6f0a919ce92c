"""What the tracker believes before it has seen anything. Kernels read these as one record."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from tt_core.table import BALL_RADIUS_M, NET_HEIGHT_M


@dataclass(frozen=True)
class Priors:
    # Detections
    least_noise_px: float = 0.7  # of a ball so small that the pixel grid is the limit
    timing_noise_s: float = 0.0025  # rolling shutters, and the uncertain middle of a streak
    wild_share: float = 0.05  # of detections: a half-hidden ball, or a part of its streak
    wild_variance: float = 12.0  # of those, over the usual
    slip_share: float = 0.05  # of frames, whose stamps are half a frame off, as in converted video
    miss_share: float = 0.15  # of frames after one in which the ball was seen
    gap_s: float = 0.05  # gaps are heavy-tailed: half of them last this much longer
    behind_player: float = 0.5  # how much a missed detection counts where a player may be in the way
    score_weight: float = 0.5  # nats for a ball, for each unit of the detector's log-odds
    even_score: float = 0.5  # as likely for a ball as for something else
    # Clutter
    clutter_per_m2: float = 0.05  # false detections a frame, before any are seen
    clutter_memory_s: float = 4.0  # players move on
    clutter_cell_m: float = 0.3  # about as far as a hand strays
    other_share: float = 0.5  # of false detections, which begin a smooth track: a hand, a shoe, a logo
    other_ends: float = 0.5  # the chance that such a track is over after any one detection
    rolling_share: float = 0.4  # and which begin a ball that rolls or is carried
    rolling_sway: float = 0.15  # how much that changes its velocity, against the others
    other_speed_mps: float = 1.3  # the spread of such a thing's velocity
    other_memory_s: float = 0.25  # in which such a thing changes its velocity
    # Flights and contacts
    air_noise: float = 0.06  # m/s a root second, for each m/s: what drag and lift leave unexplained
    kick_mps: float = 0.22  # what a real bounce adds to the modelled rebound
    kick_share: float = 0.06  # and of the ball's speed
    corner_px: float = 1.5  # how far off the corners of the table are
    edge_m: float = 0.02  # a ball whose centre is this far out still clips the edge
    rolling_mps: float = 0.8  # a slower impact is no bounce
    return_per_s: float = 5.0  # hits on a ball that has landed
    serve_per_s: float = 3.0  # hits on a toss as it falls
    knock_per_s: float = 1.0  # hits on any other ball behind an end line
    reaction_s: float = 0.15  # hits are rare sooner after the bounce
    unseen_rise_s: float = 0.07  # for which a ball may rise from a bounce before it is first seen
    stop_per_s: float = 0.1  # a ball is caught, or comes to rest
    net_scatter_mps: float = 0.6  # of a ball that the net has stopped
    touch_nats: float = 4.0  # by which two flights must beat one, for the ball to have touched the net
    top_per_m: float = 12.0  # rad/s of topspin for each m/s of a stroke
    spin_per_m: float = 22.0  # and its spread
    side_spin: float = 0.65  # the spread about the other axes, as a share of that
    # The search
    room: float = 80  # hypotheses that are kept
    room_each: float = 8  # and more for each detection of the frame
    margin_nats: float = 11.0  # a hypothesis further behind is dropped
    birth_nats: float = 8.0  # more, for a ball that begins on the track of something else
    sure: float = 0.98  # a contact this probable is committed before the lag runs out
    temperature: float = 1.5  # errors of neighbouring detections are alike, so their nats overstate
    filter_doubt: float = 3.0  # widens the filter's end state for a fit, which uses the same sightings again
    birth_doubt: float = 1.5  # and likewise a ball's first state
    same_contact_s: float = 0.13  # less than any ball takes from one bounce or hit to the next
    same_state: float = 1.0  # chi-squared within which two hypotheses merge


class StrokePrior(NamedTuple):
    """One kind of stroke. It is aimed at the middle of a half."""

    share: float
    speed_mps: float
    speed_sigma_mps: float
    rise_sigma_mps: float
    half: int  # 1 for the opponent's, -1 for the striker's own
    is_serve: bool = False


STROKES = (
    StrokePrior(0.35, 3.8, 1.2, 1.1, 1),
    StrokePrior(0.45, 7.0, 2.0, 1.0, 1),
    StrokePrior(0.2, 13.0, 4.0, 1.3, 1),
    StrokePrior(0.03, 4.5, 1.5, 1.2, -1),
    StrokePrior(1.0, 5.0, 1.8, 1.2, -1, is_serve=True),
)


# By the height at which a ball meets the net: the share of its pace that goes on, and that turns upward.
NET_TOUCHES = (
    (0.0, NET_HEIGHT_M, 0.0, 0.05),
    (NET_HEIGHT_M, NET_HEIGHT_M + BALL_RADIUS_M / 2, 0.45, 0.25),
    (NET_HEIGHT_M + BALL_RADIUS_M / 2, NET_HEIGHT_M + BALL_RADIUS_M, 0.8, 0.15),
)


class Birth(NamedTuple):
    """Where balls are first seen, at the end with positive x. The other end mirrors it."""

    per_s: float
    mean: tuple[float, ...]  # place and velocity
    sigma: tuple[float, ...]


BIRTHS = (
    Birth(0.2, (1.0, 0, 0.3, -6, 0, 0.5), (0.9, 0.5, 0.25, 3.0, 1.3, 1.8)),  # a stroke under way
    Birth(0.1, (1.6, 0, 0.35, 0, 0, 1), (0.35, 0.6, 0.35, 0.6, 0.6, 2.2)),  # a toss
    Birth(0.1, (1.0, 0, 0.0, 0, 0, 0), (2.0, 1.5, 0.6, 2.5, 1.5, 2.0)),  # a stray ball
)


def model_of(priors: Priors, **given: float) -> Any:
    """An array of one record: the priors, with what the settings give and what is learnt from this video."""
    values = asdict(priors) | given
    return np.array([tuple(values.values())], [(name, float) for name in values])
