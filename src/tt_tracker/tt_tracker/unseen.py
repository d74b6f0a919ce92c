"""The contacts that a fitted flight points to beyond its sightings: where it rose from, and comes down."""

import math

import numpy as np
from scipy.special import ndtr

from tt_core.physics import GRAVITY_MPS2
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, HALF_WIDTH_M, inside_by_m
from tt_tracker.fit import Fit
from tt_tracker.hypothesis import DROP, TABLE, VX, VZ, WX, Record, X, Y, Z
from tt_tracker.search import Committed

LONGEST_FALL_S, STEP_S = 0.8, 0.005  # a lob's fall, and how finely it is followed


def rise(fit: Fit, first: Committed, model: Record) -> Committed | None:
    """The bounce from which a ball has just come up when it is first seen, if it probably has."""
    _, _, z_m, _, _, up_mps = fit.at(first.time_s).tolist()
    impact_squared = up_mps**2 + 2 * GRAVITY_MPS2 * (z_m - BALL_RADIUS_M)
    if up_mps <= 0 or impact_squared < model["rolling_mps"] ** 2:
        return None
    since_s = (math.sqrt(impact_squared) - up_mps) / GRAVITY_MPS2
    # The longer ago, the likelier that a racket or a hand sent it up instead.
    probability = first.probability * math.exp(-abs(since_s) / model["unseen_rise_s"])
    state = np.r_[fit.at(first.time_s - since_s), first.state[WX:]]
    if probability < 0.5 or inside_by_m(state[X], state[Y]) < 0:
        return None
    state[Z], state[VZ] = BALL_RADIUS_M, -state[VZ]
    sigma = np.r_[fit.sigma_m(first.time_s), first.sigma[VX:]]
    return Committed(TABLE, first.time_s - max(since_s, 0.0), state, sigma, probability)


def fall(fit: Fit, last: Committed, model: Record) -> Committed | None:
    """Where a ball that is lost in the air comes down: on the table, or past it."""
    times_s = last.time_s + np.arange(0, LONGEST_FALL_S, STEP_S)
    path = fit.trace(times_s)
    index = int(np.argmax(path[:, Z] < BALL_RADIUS_M))
    if not index:
        return None
    sigma_m = fit.crossing_sigma_m(times_s[index])
    limits_m, place_m = np.array([HALF_LENGTH_M, HALF_WIDTH_M]), path[index, :Z]
    lands = float(
        np.prod(ndtr((limits_m - place_m) / sigma_m[:Z]) - ndtr((-limits_m - place_m) / sigma_m[:Z]))
    )
    return Committed(
        TABLE if lands > 0.5 else DROP,
        float(times_s[index]),
        np.r_[path[index], last.state[WX:]],
        np.r_[sigma_m, last.sigma[VX:]],
        max(lands, 1 - lands) * (1 - 2 * model["wild_share"]),  # its first or its last sighting may be wild
    )
