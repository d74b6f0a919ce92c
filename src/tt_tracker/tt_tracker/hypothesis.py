"""One account of one moving thing: its present state, and the contacts that are not yet committed."""

from typing import Any

import numpy as np

from tt_core.kernel import kernel

Record = Any  # one element of a structured array; kernels read its fields as attributes
Records = Any

# The values of a state: place (m), velocity (m/s) and spin (rad/s), in the table frame.
X, Y, Z, VX, VY, VZ, WX, WY, WZ = range(9)
SIZE = 9
APPEAR, RACKET, TABLE, NET, DROP, FLOOR, VANISH = range(7)
MOST_PENDING = 7
NONE = -1

HYPOTHESIS = np.dtype(
    [
        ("mean", float, SIZE),
        ("covariance", float, (SIZE, SIZE)),
        ("score", float),  # nats, against all its detections being clutter
        ("regret", float),  # nats by which the best set with this one trails the best set of all
        ("margin", float),  # the regret at which it is dropped
        ("seen_s", float),
        ("landed_s", float),
        ("landed_half", float),  # the sign of x where it last bounced since it was hit; else 0
        ("sway", float),  # of something that is no flying ball: how freely it moves, up to 1
        ("box", float, 4),  # of its last detection
        ("root", int),  # the number of its first detection
        ("last", int),  # and of its last
        ("sightings", int),
        ("node", int),  # its last sighting in the log
        ("parent", int),  # its index in the step before
        ("taken", int),  # the index of its detection in this step
        ("pending", int),  # contacts
        ("kinds", int, MOST_PENDING),
        ("times_s", float, MOST_PENDING),
        ("states", np.float32, (MOST_PENDING, SIZE)),  # on arriving at each
        ("sigmas", np.float32, (MOST_PENDING, SIZE)),
        ("is_ball", bool),
        ("is_low", bool),  # below the table's plane
        ("is_over", bool),
        ("is_chosen", bool),
    ],
    align=True,
)

# The columns of a frame's detections, once the lens is undone.
U, V, WIDTH, HEIGHT, SCORE, NOISE_PX, CLUTTER, MARGIN = range(8)


@kernel
def speed_of(one: Record) -> float:
    return np.sqrt(one.mean[VX] ** 2 + one.mean[VY] ** 2 + one.mean[VZ] ** 2)


@kernel
def add_contact(one: Record, kind: int, time_s: float, back_s: float) -> None:
    """Note a contact that happened `back_s` before the present state."""
    index = one.pending
    one.kinds[index], one.times_s[index] = kind, time_s - back_s
    for value in range(SIZE):
        one.states[index, value] = one.mean[value] - (one.mean[value + VX] * back_s if value < VX else 0.0)
        one.sigmas[index, value] = np.sqrt(one.covariance[value, value])
    one.pending += 1


@kernel
def has_room(one: Record) -> bool:
    """For a bounce and a drop in this step, and for the end."""
    return one.pending < MOST_PENDING - 2


@kernel
def end(one: Record) -> None:
    """It is not seen again. Of the contacts since its last sighting, only the first is more than a guess."""
    kept = 0
    while kept < one.pending and one.times_s[kept] <= one.seen_s:
        kept += 1
    if kept < one.pending and one.kinds[kept] != RACKET:
        kept += 1
    one.pending, one.is_over = kept, True
    add_contact(one, VANISH, max(one.seen_s, one.times_s[kept - 1]) if kept else one.seen_s, 0.0)
