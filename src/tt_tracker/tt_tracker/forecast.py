"""Where each ball is now, and where it is going: its next bounce, and its crossing of an end line."""

import math

import numpy as np

from tt_core.events import BallState, Prediction
from tt_core.kernel import kernel
from tt_core.table import (
    BALL_RADIUS_M,
    HALF_LENGTH_M,
    HALF_WIDTH_M,
    NET_HALF_WIDTH_M,
    NET_HEIGHT_M,
    Floats,
    vector,
)
from tt_tracker import motion
from tt_tracker.branches import FLOOR_M
from tt_tracker.hypothesis import SIZE, VX, VZ, WX, Record, Records, X, Y, Z

HORIZON_S, STEP_S = 1.5, 0.02
BOUNCE, CROSSING = range(2)
AHEAD = WX  # a prediction's values are a place, a velocity, and the seconds until then


@kernel
def _meet(one: Record, axis: int, level_m: float, ahead_s: float, mean: Floats, covariance: Floats) -> None:
    """Follow a state back to the plane that it has just passed, and its errors along the flight onto it."""
    pace_mps = one.mean[VX + axis]
    since_s = (one.mean[axis] - level_m) / pace_mps
    slopes = np.zeros((AHEAD + 1, SIZE))
    for value in range(WX):
        rate = one.mean[VX + value] if value < VX else 0.0
        mean[value] = one.mean[value] - rate * since_s
        slopes[value, value] = 1.0
        slopes[value, axis] -= rate / pace_mps
    mean[AHEAD], slopes[AHEAD, axis] = ahead_s - since_s, -1 / pace_mps
    for row in range(AHEAD + 1):
        for column in range(AHEAD + 1):
            covariance[row, column] = 0.0
            for first in range(WX):
                for second in range(WX):
                    covariance[row, column] += (
                        slopes[row, first] * one.covariance[first, second] * slopes[column, second]
                    )


@kernel
def _fly_on(balls: Records, means: Floats, covariances: Floats, model: Record) -> None:
    """Fill in each ball's next bounce and crossing, if it has them. The net and the floor end its flight."""
    for index in range(len(balls)):
        one, mean, covariance = balls[index], means[index], covariances[index]
        for step in range(1, int(HORIZON_S / STEP_S)):
            x_m, z_m, ahead_s = one.mean[X], one.mean[Z], step * STEP_S
            motion.flight(one, STEP_S, model)
            is_over_table = abs(one.mean[X]) < HALF_LENGTH_M and abs(one.mean[Y]) < HALF_WIDTH_M
            if is_over_table and one.mean[Z] < BALL_RADIUS_M and z_m > 0 > one.mean[VZ]:
                if math.isnan(mean[BOUNCE, AHEAD]):
                    _meet(one, Z, BALL_RADIUS_M, ahead_s, mean[BOUNCE], covariance[BOUNCE])
                motion.bounce(one, BALL_RADIUS_M, model)
            end_m = math.copysign(HALF_LENGTH_M, one.mean[VX])
            if x_m / end_m < 1 <= one.mean[X] / end_m:
                _meet(one, X, end_m, ahead_s, mean[CROSSING], covariance[CROSSING])
                break
            is_at_net = x_m * one.mean[X] < 0 and abs(one.mean[Y]) < NET_HALF_WIDTH_M
            highest_m = one.mean[Z] + math.sqrt(one.covariance[Z, Z])  # most balls are meant to clear it
            if one.mean[Z] < FLOOR_M or (is_at_net and highest_m < NET_HEIGHT_M):
                break


def _mixture(weights: Floats, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    shares = weights / weights.sum()
    mean = shares @ means
    apart = means - mean
    return mean, np.tensordot(shares, covariances, 1) + (apart.T * shares) @ apart


def _prediction(time_s: float, weights: Floats, means: Floats, covariances: Floats) -> Prediction | None:
    """None unless most of the weight expects it."""
    expects = np.isfinite(means[:, AHEAD])
    if weights[expects].sum() <= weights[~expects].sum():
        return None
    mean, covariance = _mixture(weights[expects], means[expects], covariances[expects])
    return Prediction(
        time_s + float(mean[AHEAD]),
        math.sqrt(covariance[AHEAD, AHEAD]),
        vector(mean[:VX]),
        vector(mean[VX:WX]),
        covariance[:VX, :VX],
    )


def ball_state(
    ball: int, rivals: Records, weights: Floats, time_s: float, behind_s: float, model: Record
) -> BallState:
    """From copies of one ball's hypotheses, which lag by `behind_s` after frames that showed nothing."""
    for one in rivals if behind_s else []:
        motion.flight(one, behind_s, model)
    mean, covariance = _mixture(weights, rivals["mean"], rivals["covariance"])
    means = np.full((len(rivals), 2, AHEAD + 1), np.nan)
    covariances = np.empty((*means.shape, AHEAD + 1))
    _fly_on(rivals, means, covariances, model)
    bounce, crossing = (
        _prediction(time_s, weights, means[:, which], covariances[:, which]) for which in (BOUNCE, CROSSING)
    )
    return BallState(
        ball,
        time_s,
        vector(mean[:VX]),
        vector(mean[VX:WX]),
        vector(mean[WX:]),
        covariance,
        float(weights.sum()),
        float(rivals["seen_s"].max()),
        bounce,
        crossing,
    )
