"""A log of the detections that each ball's hypotheses have taken. Each entry links to the one before."""

import numpy as np

from tt_core.kernel import kernel
from tt_core.table import Floats
from tt_tracker.hypothesis import NOISE_PX, NONE, SIZE, Record, Records, U, V
from tt_tracker.selection import Indices

LONGEST_FIT_S = 2.5  # both sides of a lob's bounce
LOG_SIZE = 1 << 16  # sightings of every hypothesis, enough for two seconds at 240 fps
# The columns of a sighting, which end with the state that the filter then had.
FRAME, TIME, SEEN_U, SEEN_V, NOISE, STATE = range(6)


@kernel
def note(pool: Records, found: Floats, frame: int, log: Floats, links: Indices, model: Record) -> None:
    for index in range(len(pool)):
        one = pool[index]
        if one.is_ball and one.taken != NONE:
            node = int(model.nodes)
            row, seen = log[node % LOG_SIZE], found[one.taken]
            row[FRAME], row[TIME], row[NOISE] = frame, one.seen_s, seen[NOISE_PX]
            row[SEEN_U], row[SEEN_V] = seen[U], seen[V]
            for value in range(SIZE):
                row[STATE + value] = one.mean[value]
            links[node % LOG_SIZE], one.node = one.node, node
            model.nodes += 1


@kernel
def lineage(log: Floats, links: Indices, node: int, nodes: int) -> Indices:
    """The rows of the log that lead up to a node, oldest first."""
    rows, count = np.empty(1024, np.int64), 0
    oldest_s = log[node % LOG_SIZE, TIME] - LONGEST_FIT_S
    while node >= max(nodes - LOG_SIZE, 0) and count < len(rows) and log[node % LOG_SIZE, TIME] > oldest_s:
        rows[count], node, count = node % LOG_SIZE, links[node % LOG_SIZE], count + 1
    return rows[:count][::-1].copy()
