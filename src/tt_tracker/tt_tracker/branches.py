"""What may have happened to a ball since the last step. Each branch pays for its contact's prior."""

import math

import numpy as np

from tt_core.kernel import kernel
from tt_core.physics import GRAVITY_MPS2, MAGNUS
from tt_core.table import (
    BALL_RADIUS_M,
    HALF_LENGTH_M,
    HALF_WIDTH_M,
    HEIGHT_M,
    NET_HALF_WIDTH_M,
    NET_HEIGHT_M,
    Floats,
    Vector,
)
from tt_tracker import motion
from tt_tracker.gaussian import chance, confine
from tt_tracker.hypothesis import (
    DROP,
    FLOOR,
    NET,
    RACKET,
    TABLE,
    VX,
    VY,
    VZ,
    Record,
    Records,
    X,
    Y,
    Z,
    add_contact,
    has_room,
)
from tt_tracker.priors import NET_TOUCHES, STROKES

MOST_BRANCHES = 1 + len(NET_TOUCHES) + 2 + len(STROKES)
LENGTHWISE, UP = (1.0, 0.0, 0.0), (0.0, 0.0, 1.0)
FAR_M = 1e3
FLOOR_M = BALL_RADIUS_M - HEIGHT_M
REACH_M = 5.0  # players stay within this of the net, and within half of it sideways and upward
NEGLIGIBLE = 1e-3


@kernel
def _fall_through(one: Record, level_m: float, step_s: float) -> float:
    """Take it that the ball fell through a level in the last step. Returns how long ago."""
    confine(one, UP, level_m + one.mean[VZ] * step_s - BALL_RADIUS_M, level_m, 0.0)
    return min(max((one.mean[Z] - level_m) / one.mean[VZ], 0.0), step_s)


@kernel
def _floor(out: Records, count: int, time_s: float, step_s: float, model: Record) -> int:
    free = out[0]
    if chance(free, UP, -FAR_M, FLOOR_M, 0.0) > NEGLIGIBLE:
        if free.mean[VZ] < -model.rolling_mps:
            out[count] = free
            one = out[count]
            add_contact(one, FLOOR, time_s, _fall_through(one, FLOOR_M, step_s))
            motion.bounce(one, FLOOR_M, model)
            one.landed_half = 0.0
            count += 1
        confine(free, UP, FLOOR_M, FAR_M, 0.0)
    return count


@kernel
def _table(out: Records, count: int, time_s: float, step_s: float, model: Record) -> int:
    """The ball is still above the table's plane, has bounced on the table, or has dropped past it."""
    free, lands, drops = out[0], out[count], out[count + 1]
    if free.mean[VZ] >= 0 or chance(free, UP, -FAR_M, BALL_RADIUS_M, 0.0) < NEGLIGIBLE:
        return count
    out[count] = free
    since_s = _fall_through(lands, BALL_RADIUS_M, step_s)
    # Followed back along the flight, these give the place at which it met the plane.
    fall = min(lands.mean[VZ], -model.rolling_mps)
    lengthwise, across = (1.0, 0.0, -lands.mean[VX] / fall), (0.0, 1.0, -lands.mean[VY] / fall)
    x_m, y_m = lengthwise[Z] * BALL_RADIUS_M, across[Z] * BALL_RADIUS_M
    length_m, width_m = HALF_LENGTH_M + model.edge_m, HALF_WIDTH_M + model.edge_m
    in_length = chance(lands, lengthwise, x_m - length_m, x_m + length_m, model.length_sigma_m)
    in_width = chance(lands, across, y_m - width_m, y_m + width_m, model.width_sigma_m)
    if in_length * in_width < NEGLIGIBLE:  # nothing is in the way, so there is nothing to tell apart
        if free.mean[Z] < BALL_RADIUS_M:
            add_contact(free, DROP, time_s, min((free.mean[Z] - BALL_RADIUS_M) / fall, step_s))
            free.is_low = True
        return count
    out[count + 1] = lands
    if in_length < in_width:
        low_m = x_m + length_m if drops.mean[X] > 0 else -FAR_M
        confine(
            drops, lengthwise, low_m, FAR_M if drops.mean[X] > 0 else x_m - length_m, model.length_sigma_m
        )
    else:
        low_m = y_m + width_m if drops.mean[Y] > 0 else -FAR_M
        confine(drops, across, low_m, FAR_M if drops.mean[Y] > 0 else y_m - width_m, model.width_sigma_m)
    add_contact(drops, DROP, time_s, since_s)
    drops.is_low = True

    confine(lands, lengthwise, x_m - length_m, x_m + length_m, model.length_sigma_m)
    confine(lands, across, y_m - width_m, y_m + width_m, model.width_sigma_m)
    add_contact(lands, TABLE, time_s, since_s)
    lands.score += model.heard_nats
    lands.landed_s, lands.landed_half = time_s - since_s, np.sign(lands.mean[X] - lands.mean[VX] * since_s)
    if lands.mean[VZ] < -model.rolling_mps:
        motion.bounce(lands, BALL_RADIUS_M, model)
    else:
        lands.score = -np.inf
    confine(free, UP, BALL_RADIUS_M, FAR_M, 0.0)
    return count + 2


@kernel
def _net(out: Records, count: int, time_s: float, step_s: float, model: Record) -> int:
    """The ball has cleared the net, clipped its cord, or been stopped by it."""
    free = out[0]
    travel_m = free.mean[VX] * step_s
    if abs(free.mean[VX]) < model.net_scatter_mps or abs(free.mean[Y]) > NET_HALF_WIDTH_M:
        return count
    low_m, high_m = min(travel_m, 0.0), max(travel_m, 0.0)
    height = (-free.mean[VZ] / free.mean[VX], 0.0, 1.0)  # at the net
    if chance(free, LENGTHWISE, low_m, high_m, BALL_RADIUS_M) < NEGLIGIBLE:
        return count
    for lowest_m, highest_m, kept, lifted in NET_TOUCHES:
        out[count] = free
        one = out[count]
        confine(one, LENGTHWISE, low_m, high_m, BALL_RADIUS_M)
        confine(one, height, lowest_m, highest_m, BALL_RADIUS_M)
        add_contact(one, NET, time_s, step_s / 2)
        lift_mps = lifted * abs(one.mean[VX])
        onward = kept * one.mean[VX], kept * one.mean[VY], kept * one.mean[VZ] + lift_mps
        by_pace = one.mean[VX] * lifted, one.mean[VY] * lifted, 0.0
        scatter = (1 - kept) * model.net_scatter_mps + lift_mps / 2
        motion.redirect(one, onward, by_pace, (scatter / 2, scatter, scatter), step_s, model)
        count += 1
    if low_m < free.mean[X] <= high_m:
        confine(free, height, NET_HEIGHT_M, FAR_M, BALL_RADIUS_M)
    return count


@kernel
def _aimed(one: Record, speed_mps: float, half: float, model: Record) -> Vector:
    """The velocity at this pace toward the middle of a half."""
    ahead_m = max(abs(one.mean[X]) + half * HALF_LENGTH_M * 0.6, HALF_LENGTH_M / 3)
    seconds = ahead_m / speed_mps * (1 + 0.07 * ahead_m)
    fall = GRAVITY_MPS2 + MAGNUS * model.top_per_m * speed_mps**2 / 2
    across = -one.mean[Y] / (abs(one.mean[X]) + HALF_LENGTH_M * 0.6) * speed_mps
    return -np.sign(one.mean[X]) * speed_mps, across, fall * seconds / 2 - one.mean[Z] / seconds


@kernel
def _racket(
    out: Records, count: int, time_s: float, step_s: float, strokes: Floats, least: float, model: Record
) -> int:
    free = out[0]
    outward_mps = free.mean[VX] * np.sign(free.mean[X])
    has_landed = free.landed_half == np.sign(free.mean[X])
    if outward_mps < -model.other_speed_mps or free.mean[Z] < FLOOR_M + NET_HEIGHT_M:
        return count
    if math.hypot(free.mean[X], 2 * math.hypot(free.mean[Y], free.mean[Z])) > REACH_M:
        return count
    is_behind = 1 - chance(free, LENGTHWISE, -HALF_LENGTH_M, HALF_LENGTH_M, NET_HEIGHT_M)
    is_tossed = not has_landed and outward_mps < model.other_speed_mps and free.mean[VZ] < 0 < free.mean[Z]
    rate = model.knock_per_s * is_behind
    if has_landed:
        rate = model.return_per_s * min((time_s - free.landed_s) / model.reaction_s, 1.0)
    serve_rate = model.serve_per_s * is_behind * is_tossed
    for share, speed_mps, speed_sigma, rise_sigma, half, is_serve in strokes:
        score = free.score + math.log(share * (serve_rate if is_serve else rate) * step_s + 1e-300)
        if score < least:
            continue
        out[count] = free
        one = out[count]
        velocity = _aimed(one, speed_mps, half, model)
        faster = _aimed(one, speed_mps + speed_sigma, half, model)
        by_pace = faster[X] - velocity[X], faster[Y] - velocity[Y], faster[Z] - velocity[Z]
        add_contact(one, RACKET, time_s, step_s / 2)
        sigma = 0.0, HALF_WIDTH_M * 0.3 * speed_mps, rise_sigma
        motion.redirect(one, velocity, by_pace, sigma, step_s, model)
        one.score, one.landed_half = score, 0.0
        count += 1
    free.score -= (rate + serve_rate) * step_s
    return count


@kernel
def branch(one: Record, out: Records, time_s: float, step_s: float, strokes: Floats, model: Record) -> int:
    """Fill `out` with the ways in which `one` gets to `time_s`. Returns how many there are."""
    out[0] = one
    free = out[0]
    if not one.is_ball:
        motion.drift(free, step_s, model)
        return 1
    if not has_room(one):
        return 0
    # The net and a racket can send a ball anywhere. That explains nothing until its own velocity is known.
    is_known = one.sightings > 2
    motion.flight(free, step_s, model)
    free.is_low &= free.mean[Z] < BALL_RADIUS_M
    if free.is_low:
        count = _floor(out, 1, time_s, step_s, model)
    else:
        count = _table(out, _net(out, 1, time_s, step_s, model) if is_known else 1, time_s, step_s, model)
    if not is_known:
        return count
    least = one.score + one.regret - one.margin
    return _racket(out, count, time_s, step_s, strokes, least, model)
