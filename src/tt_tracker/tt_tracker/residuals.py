"""What a fit minimises: how far a flight is from its sightings, its anchors and a likely ball."""

import math

import numpy as np

from tt_core.kernel import kernel
from tt_core.physics import fly, rebound, spin_vector
from tt_core.table import HALF_LENGTH_M, HALF_WIDTH_M, NET_HALF_WIDTH_M, NET_HEIGHT_M, Floats
from tt_tracker.sightings import NOISE, SEEN_U, SEEN_V, TIME
from tt_tracker.visibility import project

# The values of a state. The kick is what a real bounce adds to the modelled rebound.
T, X, Y, Z, VX, VY, VZ, TOP, SIDE, AXIAL, DRAG, KICK = range(12)
VALUES = KICK + 3
FREE_VALUES = np.arange(X, KICK)
BOUNCE_VALUES = np.delete(np.arange(VALUES), Z)
ROBUST = 8.0  # squared errors count less and less past this
INTO_TABLE_M, INTO_NET_M = 0.025, 0.035  # how deep a path goes in for one standard deviation
SLOWEST_FALL_MPS, TOO_SLOW_MPS = 0.6, 0.1  # only a falling ball bounces
# A typical step in each value, which shapes the solver's trust region.
SCALES = np.array([0.01, 0.1, 0.1, 0.1, 1, 1, 1, 50, 50, 50, 0.02, 0.3, 0.3, 0.3])


@kernel
def trace(state: Floats, bounces: bool, times_s: Floats) -> Floats:
    """Position and velocity at each of the sorted times."""
    out = np.empty((len(times_s), 6))
    split = 0
    while split < len(times_s) and times_s[split] <= state[T]:
        split += 1
    for direction in (-1, 1):
        at_s, position = state[T], (state[X], state[Y], state[Z])
        velocity = state[VX], state[VY], state[VZ]
        spin = spin_vector(velocity, state[TOP], state[SIDE], state[AXIAL])
        if bounces and direction > 0:
            leaving, spin = rebound(velocity, spin)
            velocity = leaving[0] + state[KICK], leaving[1] + state[KICK + 1], leaving[2] + state[KICK + 2]
        index = split if direction > 0 else split - 1
        while 0 <= index < len(times_s):
            position, velocity = fly(position, velocity, spin, state[DRAG], times_s[index] - at_s)
            at_s = times_s[index]
            for axis in range(3):
                out[index, axis], out[index, axis + 3] = position[axis], velocity[axis]
            index += direction
    return out


@kernel
def _softening(squared: float) -> float:
    """The factor that gives an error a Cauchy loss."""
    return math.sqrt(ROBUST * math.log1p(squared / ROBUST) / squared) if squared > 1e-9 else 1.0


@kernel
def _trespass_m(places: Floats) -> tuple[float, float]:
    """How deep a path goes into the table, and into the net."""
    table = net = 0.0
    for index in range(len(places)):
        x, y, z = places[index, 0], places[index, 1], places[index, 2]
        table = max(table, min(0.01 - z, z + 0.4, HALF_LENGTH_M - abs(x), HALF_WIDTH_M - abs(y)))
        if index and x * places[index - 1, 0] < 0:
            z += (places[index - 1, 2] - z) * x / (x - places[index - 1, 0])
            through = min(abs(places[0, 0]), abs(places[-1, 0]), NET_HALF_WIDTH_M - abs(y))
            net = max(net, min(NET_HEIGHT_M + 0.01 - z, z + 0.1, through))
    return table, net


@kernel
def errors(
    values: Floats, free: Floats, prior: Floats, seen: Floats, matrix: Floats, anchors: Floats
) -> Floats:
    """Two for each row of `seen`, one for each value, six for each anchor, and three barriers."""
    state = prior[0].copy()
    for index in range(len(free)):
        state[free[index]] = values[index]
    bounces, count = free[0] == T, seen.shape[1]
    out = np.zeros(2 * count + VALUES + 6 * len(anchors) + 3)
    places = trace(state, bounces, seen[0])
    for index in range(count):
        u, v, _ = project(matrix, places[index, 0], places[index, 1], places[index, 2])
        du, dv = u - seen[1, index], v - seen[2, index]
        along = (du * seen[3, index] + dv * seen[4, index]) / seen[5, index]
        across = (dv * seen[3, index] - du * seen[4, index]) / seen[6, index]
        factor = _softening(along**2 + across**2)
        out[2 * index], out[2 * index + 1] = along * factor, across * factor
    for index in range(VALUES):
        out[2 * count + index] = (state[index] - prior[0, index]) / prior[1, index]
    for number, anchor in enumerate(anchors):
        passing, first, squared = trace(state, bounces, anchor[:1])[0], 2 * count + VALUES + 6 * number, 0.0
        for value in range(6):
            out[first + value] = (passing[value] - anchor[1 + value]) / anchor[7 + value]
            squared += out[first + value] ** 2
        for value in range(6):
            out[first + value] *= _softening(squared)
    table, net = _trespass_m(places)
    out[-3], out[-2] = table / INTO_TABLE_M, net / INTO_NET_M
    if bounces:
        out[-1] = max(state[VZ] + SLOWEST_FALL_MPS, 0.0) / TOO_SLOW_MPS
    return out


@kernel
def slopes(
    values: Floats, free: Floats, prior: Floats, seen: Floats, matrix: Floats, anchors: Floats
) -> Floats:
    """Of the errors, a row for each value. The solver would find them by many calls from Python."""
    here = errors(values, free, prior, seen, matrix, anchors)
    out = np.empty((len(values), len(here)))
    for index in range(len(values)):
        nudged, step = values.copy(), 1e-6 * SCALES[free[index]]
        nudged[index] += step
        there = errors(nudged, free, prior, seen, matrix, anchors)
        for row in range(len(here)):
            out[index, row] = (there[row] - here[row]) / step
    return out


@kernel
def weighed(
    rows: Floats, origin_s: float, start: Floats, bounces: bool, matrix: Floats, timing_s: float
) -> Floats:
    """Rows of time, u, v, the heading in the picture, and the noise along and across that."""
    seen = np.empty((7, len(rows)))
    for index in range(len(rows)):
        seen[0, index], seen[1, index], seen[2, index] = (
            rows[index, TIME] - origin_s,
            rows[index, SEEN_U],
            rows[index, SEEN_V],
        )
    path = trace(start, bounces, seen[0])
    for index in range(len(rows)):
        x, y, z, vx, vy, vz = path[index]
        u, v, _ = project(matrix, x, y, z)
        soon_u, soon_v, _ = project(matrix, x + vx * 1e-3, y + vy * 1e-3, z + vz * 1e-3)
        pace, noise = math.hypot(soon_u - u, soon_v - v), rows[index, NOISE]
        seen[3, index], seen[4, index] = (
            ((soon_u - u) / pace, (soon_v - v) / pace) if pace > 1e-6 else (1.0, 0.0)
        )
        seen[5, index] = math.hypot(noise, pace * 1e3 * timing_s)
        seen[6, index] = noise
    return seen
