"""Operations on a hypothesis's Gaussian state, in place."""

import math

import numpy as np

from tt_core.kernel import kernel
from tt_core.table import Floats, Vector
from tt_tracker.hypothesis import SIZE, Record

ROOT_TWO_PI = math.sqrt(2 * math.pi)


@kernel
def transform(one: Record, slopes: Floats) -> None:
    """Carry the covariance through a map with this Jacobian."""
    half = np.zeros((SIZE, SIZE))
    for row in range(SIZE):
        for inner in range(SIZE):
            if slopes[row, inner] != 0:
                for column in range(SIZE):
                    half[row, column] += slopes[row, inner] * one.covariance[inner, column]
    for row in range(SIZE):
        for column in range(row + 1):
            total = 0.0
            for inner in range(SIZE):
                total += half[row, inner] * slopes[column, inner]
            one.covariance[row, column] = one.covariance[column, row] = total


@kernel
def covariance_of(one: Record, first: Vector, second: Vector) -> float:
    """Of the place's components along two directions."""
    total = 0.0
    for row in range(3):
        for column in range(3):
            total += first[row] * one.covariance[row, column] * second[column]
    return total


@kernel
def along(one: Record, direction: Vector) -> float:
    return direction[0] * one.mean[0] + direction[1] * one.mean[1] + direction[2] * one.mean[2]


@kernel
def observe(one: Record, direction: Vector, shift: float, shrink: float) -> None:
    """The Kalman update: the gain's numerator times `shift` moves the mean, and `shrink` narrows it."""
    gain = np.empty(SIZE)
    for row in range(SIZE):
        gain[row] = (
            one.covariance[row, 0] * direction[0]
            + one.covariance[row, 1] * direction[1]
            + one.covariance[row, 2] * direction[2]
        )
    for row in range(SIZE):
        one.mean[row] += gain[row] * shift
        for column in range(SIZE):
            one.covariance[row, column] -= gain[row] * gain[column] * shrink


@kernel
def below(sigmas: float) -> float:
    return 0.5 * math.erfc(-sigmas / math.sqrt(2.0))


@kernel
def chance(one: Record, direction: Vector, low: float, high: float, blur: float) -> float:
    """That the place's component along `direction` is between limits, which are uncertain by `blur`."""
    mean, sigma = along(one, direction), math.sqrt(covariance_of(one, direction, direction) + blur**2)
    return below((high - mean) / sigma) - below((low - mean) / sigma)


@kernel
def confine(one: Record, direction: Vector, low: float, high: float, blur: float) -> None:
    """Take it that it is, and pay for that. The result has the moments of the truncated Gaussian."""
    mean, sigma = along(one, direction), math.sqrt(covariance_of(one, direction, direction) + blur**2)
    a, b = (low - mean) / sigma, (high - mean) / sigma
    mass = below(b) - below(a)
    if mass < 1e-9:
        one.score = -np.inf
        return
    at_a, at_b = math.exp(-a * a / 2) / ROOT_TWO_PI / mass, math.exp(-b * b / 2) / ROOT_TWO_PI / mass
    shift = at_a - at_b
    observe(one, direction, shift / sigma, min(shift**2 + b * at_b - a * at_a, 1 - 1e-6) / sigma**2)
    one.score += math.log(mass)


@kernel
def blend(one: Record, other: Record, share: float) -> None:
    """Become the mixture in which `other` has this share."""
    for row in range(SIZE):
        for column in range(SIZE):
            apart = (other.mean[row] - one.mean[row]) * (other.mean[column] - one.mean[column])
            difference = other.covariance[row, column] - one.covariance[row, column]
            one.covariance[row, column] += share * (difference + (1 - share) * apart)
    for row in range(SIZE):
        one.mean[row] += share * (other.mean[row] - one.mean[row])
