"""Joins a hypothesis and a detection.

The paper's score of overlap, direction, distance and shape proposes the pairs. The likelihood decides.
"""

import math

from tt_core.kernel import kernel
from tt_core.table import HALF_LENGTH_M, Floats, Vector
from tt_tracker.gaussian import along, covariance_of, observe
from tt_tracker.hypothesis import (
    CLUTTER,
    HEIGHT,
    NOISE_PX,
    SCORE,
    VX,
    VY,
    VZ,
    WIDTH,
    Record,
    U,
    V,
    X,
    Y,
    Z,
    speed_of,
)
from tt_tracker.visibility import project

MOST_PROPOSALS = 3
GATE_SIGMAS = 4.0


@kernel
def _slopes(matrix: Floats, axis: int, pixel: float, depth_m: float) -> Vector:
    """Of one of a pixel's coordinates, by the place."""
    return (
        (matrix[axis, 0] - pixel * matrix[2, 0]) / depth_m,
        (matrix[axis, 1] - pixel * matrix[2, 1]) / depth_m,
        (matrix[axis, 2] - pixel * matrix[2, 2]) / depth_m,
    )


@kernel
def match_score(one: Record, u: float, v: float, found: Floats) -> float:
    """From 0 to 1, for a detection and a track that expects its ball at (u, v)."""
    last = one.box
    shared = 1.0
    for apart, size in ((abs(found[U] - u), WIDTH), (abs(found[V] - v), HEIGHT)):
        shared *= max(min((last[size] + found[size]) / 2 - apart, last[size], found[size]), 0.0)
    overlap = shared / (last[WIDTH] * last[HEIGHT] + found[WIDTH] * found[HEIGHT] - shared)
    taken, meant = (found[U] - last[U], found[V] - last[V]), (u - last[U], v - last[V])
    lengths = math.sqrt((taken[0] ** 2 + taken[1] ** 2) * (meant[0] ** 2 + meant[1] ** 2))
    cosine = (taken[0] * meant[0] + taken[1] * meant[1]) / (lengths + 1e-9)
    distance = math.sqrt((found[U] - u) ** 2 + (found[V] - v) ** 2) / min(found[WIDTH], found[HEIGHT])
    slant = abs(found[WIDTH] / (found[WIDTH] + found[HEIGHT]) - last[WIDTH] / (last[WIDTH] + last[HEIGHT]))
    # Direction counts less where rackets are.
    weight = 1 / (1 + abs(one.mean[X]) / HALF_LENGTH_M)
    total = overlap + weight * (1 + cosine) / 2 + 1 / (1 + distance) + 1 - slant
    return total / (3 + weight)


@kernel
def propose(one: Record, found: Floats, matrix: Floats, model: Record, scores: Floats) -> None:
    """Fill `scores` with each detection's match, or with zero if it is out of reach."""
    u, v, depth_m = project(matrix, one.mean[X], one.mean[Y], one.mean[Z])
    by_u, by_v = _slopes(matrix, 0, u, depth_m), _slopes(matrix, 1, v, depth_m)
    blur = (model.interval_s / 4 * speed_of(one) * model.focal_px / depth_m) ** 2
    spread_u, spread_v = covariance_of(one, by_u, by_u) + blur, covariance_of(one, by_v, by_v) + blur
    for index in range(len(found)):
        wild = found[index, NOISE_PX] ** 2 * model.wild_variance
        apart = (found[index, U] - u) ** 2 / (spread_u + wild) + (found[index, V] - v) ** 2 / (
            spread_v + wild
        )
        scores[index] = match_score(one, u, v, found[index]) if apart < GATE_SIGMAS**2 else 0.0


@kernel
def _density(a: float, b: float, aa: float, ab: float, bb: float) -> float:
    determinant = aa * bb - ab**2
    squared = (a * a * bb - 2 * a * b * ab + b * b * aa) / determinant
    return math.exp(-squared / 2) / (2 * math.pi * math.sqrt(determinant))


@kernel
def update(one: Record, found: Floats, near_m: Vector, matrix: Floats, model: Record) -> None:
    """Take in a detection, with the camera linearised at `near_m`, and add its odds against clutter."""
    u, v, depth_m = project(matrix, near_m[0], near_m[1], near_m[2])
    by_u, by_v = _slopes(matrix, 0, u, depth_m), _slopes(matrix, 1, v, depth_m)
    pace_u = by_u[0] * one.mean[VX] + by_u[1] * one.mean[VY] + by_u[2] * one.mean[VZ]
    pace_v = by_v[0] * one.mean[VX] + by_v[1] * one.mean[VY] + by_v[2] * one.mean[VZ]
    # Errors along the ball's path in the picture and across it are independent.
    pace = math.sqrt(pace_u**2 + pace_v**2)
    c, s = (pace_u / pace, pace_v / pace) if pace > 0 else (1.0, 0.0)
    ahead = c * by_u[0] + s * by_v[0], c * by_u[1] + s * by_v[1], c * by_u[2] + s * by_v[2]
    aside = c * by_v[0] - s * by_u[0], c * by_v[1] - s * by_u[1], c * by_v[2] - s * by_u[2]
    seen_ahead = c * (found[U] - u) + s * (found[V] - v)
    seen_aside = c * (found[V] - v) - s * (found[U] - u)
    for axis in range(3):
        seen_ahead += ahead[axis] * near_m[axis]
        seen_aside += aside[axis] * near_m[axis]
    noise_aside = found[NOISE_PX] ** 2
    noise_ahead = noise_aside + model.timing_noise_s**2 * pace**2

    a, b = seen_ahead - along(one, ahead), seen_aside - along(one, aside)
    aa, ab, bb = (
        covariance_of(one, ahead, ahead),
        covariance_of(one, ahead, aside),
        covariance_of(one, aside, aside),
    )
    slipped = noise_ahead + (model.interval_s / 2) ** 2 * pace**2
    density, highest, noises = 0.0, -1.0, (noise_ahead, noise_aside)
    for share, on_ahead, on_aside in (
        (1 - model.slip_share - model.wild_share, noise_ahead, noise_aside),
        (model.slip_share, slipped, noise_aside),
        (
            model.wild_share,
            noise_ahead + noise_aside * model.wild_variance,
            noise_aside * model.wild_variance,
        ),
    ):
        part = share * _density(a, b, aa + on_ahead, ab, bb + on_aside)
        density += part
        if part > highest:
            highest, noises = part, (on_ahead, on_aside)
    for direction, seen, noise in ((ahead, seen_ahead, noises[0]), (aside, seen_aside, noises[1])):
        variance = covariance_of(one, direction, direction) + noise
        observe(one, direction, (seen - along(one, direction)) / variance, 1 / variance)
    one.score += math.log(density / found[CLUTTER] + 1e-300) + found[SCORE] * (one.sway < 1)
