"""How a state moves on: a ball through the air and off a surface or a racket, and anything else smoothly."""

import math

import numpy as np

from tt_core.kernel import kernel
from tt_core.physics import DRAG_PER_M, GRAVITY_MPS2, MAGNUS, fly, rebound
from tt_core.table import Floats, Vector
from tt_tracker.gaussian import transform
from tt_tracker.hypothesis import SIZE, VX, VY, VZ, WX, WY, WZ, Record, X, Y, Z, speed_of


@kernel
def _shake(one: Record, power: float, step_s: float) -> None:
    """Add white acceleration noise, in (m/s)^2 a second."""
    for axis in range(3):
        one.covariance[axis, axis] += power * step_s**3 / 3
        one.covariance[axis, VX + axis] += power * step_s**2 / 2
        one.covariance[VX + axis, axis] += power * step_s**2 / 2
        one.covariance[VX + axis, VX + axis] += power * step_s


@kernel
def flight(one: Record, step_s: float, model: Record) -> None:
    mean = one.mean
    velocity, spin = (mean[VX], mean[VY], mean[VZ]), (mean[WX], mean[WY], mean[WZ])
    speed = speed_of(one) + 1e-9
    slopes = np.eye(SIZE)
    for row in range(3):
        slopes[row, VX + row] = step_s
        for column in range(3):
            by_velocity = -DRAG_PER_M * (speed * (row == column) + velocity[row] * velocity[column] / speed)
            by_spin = 0.0
            if row != column:  # the cross product of spin and velocity
                third, sign = 3 - row - column, 1 if (row - column) % 3 == 1 else -1
                by_velocity += sign * MAGNUS * spin[third]
                by_spin = -sign * MAGNUS * velocity[third]
            slopes[row, VX + column] += by_velocity * step_s**2 / 2
            slopes[row, WX + column] = by_spin * step_s**2 / 2
            slopes[VX + row, VX + column] += by_velocity * step_s
            slopes[VX + row, WX + column] = by_spin * step_s
    place, velocity = fly((mean[X], mean[Y], mean[Z]), velocity, spin, DRAG_PER_M, step_s)
    for axis in range(3):
        mean[axis], mean[VX + axis] = place[axis], velocity[axis]
    transform(one, slopes)
    _shake(one, (model.air_noise * (speed + 1)) ** 2, step_s)


@kernel
def drift(one: Record, step_s: float, model: Record) -> None:
    """Something that is no flying ball. It keeps its velocity only for a while."""
    kept = math.exp(-step_s * one.sway / model.other_memory_s)
    slopes = np.eye(SIZE)
    for axis in range(3):
        # What keeps up a high speed is seldom a hand.
        one.score -= (one.mean[VX + axis] / model.other_speed_mps) ** 2 * step_s / model.other_memory_s
        slopes[axis, VX + axis], slopes[VX + axis, VX + axis] = step_s, kept
        one.mean[axis] += one.mean[VX + axis] * step_s
        one.mean[VX + axis] *= kept
    transform(one, slopes)
    _shake(one, 2 * one.sway * model.other_speed_mps**2 / model.other_memory_s, step_s)


@kernel
def _reflected(state: Floats, level_m: float, out: Floats) -> None:
    """What a state that has fallen through a level surface is, had it bounced."""
    since_s = (state[Z] - level_m) / state[VZ]
    fall = GRAVITY_MPS2 * since_s
    leaving, spin = rebound((state[VX], state[VY], state[VZ] + fall), (state[WX], state[WY], state[WZ]))
    for axis in range(3):
        out[axis] = state[axis] + (leaving[axis] - state[VX + axis]) * since_s
        out[VX + axis], out[WX + axis] = leaving[axis], spin[axis]
    out[Z] -= fall * since_s / 2
    out[VZ] -= fall


@kernel
def bounce(one: Record, level_m: float, model: Record) -> None:
    after, nudged, slopes, nudge = np.empty(SIZE), np.empty(SIZE), np.empty((SIZE, SIZE)), 1e-5
    kick = model.kick_mps + model.kick_share * math.hypot(one.mean[VX], one.mean[VY])
    _reflected(one.mean, level_m, after)
    for column in range(SIZE):
        one.mean[column] += nudge
        _reflected(one.mean, level_m, nudged)
        one.mean[column] -= nudge
        for row in range(SIZE):
            slopes[row, column] = (nudged[row] - after[row]) / nudge
    transform(one, slopes)
    for value in range(SIZE):
        one.mean[value] = after[value]
    for axis in range(3):
        one.covariance[VX + axis, VX + axis] += kick**2


@kernel
def give_spin(one: Record, model: Record) -> None:
    """Mostly topspin, and more of every kind on a faster ball."""
    sigma = model.spin_per_m * (abs(one.mean[VX]) + 1)
    for axis in range(WX, SIZE):
        one.mean[axis] = model.top_per_m * one.mean[VX] * (axis == WY)
        one.covariance[axis, axis] = (sigma if axis == WY else sigma * model.side_spin) ** 2


@kernel
def redirect(
    one: Record, velocity: Vector, by_pace: Vector, sigma: Vector, step_s: float, model: Record
) -> None:
    """Send the ball off anew at some time in the last step. `by_pace` is a spread shared by the axes."""
    since_s = step_s / 2
    change = velocity[0] - one.mean[VX], velocity[1] - one.mean[VY], velocity[2] - one.mean[VZ]
    for row in range(SIZE):
        for column in range(VX, SIZE):
            one.covariance[row, column] = one.covariance[column, row] = 0.0
    for row in range(3):
        one.mean[row] += change[row] * since_s
        one.mean[VX + row] = velocity[row]
        for column in range(3):
            spread = by_pace[row] * by_pace[column] + (row == column) * sigma[row] ** 2
            one.covariance[VX + row, VX + column] = spread
            one.covariance[row, VX + column] = one.covariance[VX + column, row] = spread * since_s
            one.covariance[row, column] += (
                spread * step_s**2 / 3 + change[row] * change[column] * step_s**2 / 12
            )
    give_spin(one, model)
