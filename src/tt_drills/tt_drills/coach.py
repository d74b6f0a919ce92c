"""Chooses each next feed of a drill, and the pace."""

import numpy as np

from tt_core.table import HALF_LENGTH_M, HALF_WIDTH_M
from tt_drills.drills import Drill, Feed

SLOWEST_PER_MINUTE, FASTEST_PER_MINUTE = 15.0, 80.0
PACE_STEP = 0.08  # of the pace, for each shot
MEMORY = 0.93  # of a zone's record, kept at each new shot there
EDGE_M = 0.1


class Coach:
    def __init__(self, drill: Drill, rng: np.random.Generator) -> None:
        self._drill, self._rng = drill, rng
        self.per_minute = drill.feeds_per_minute
        self._turn = 0
        self._record = np.full((len(drill.feeds), 2), 0.5)  # failures and successes

    def choose(self) -> int:
        """An index into the drill's feeds."""
        count = len(self._drill.feeds)
        self._turn += 1
        if self._drill.order == "random":
            return int(self._rng.integers(count))
        if self._drill.order == "sequence" or self._turn <= count:
            return (self._turn - 1) % count
        odds = (self._record[:, 0] / self._record.sum(1)) ** 2 + 0.015
        return int(self._rng.choice(count, p=odds / odds.sum()))

    def scattered(self, index: int) -> Feed:
        feed = self._drill.feeds[index]
        across, along = self._rng.uniform(-1, 1, 2) * feed.scatter_m
        widest, longest = max(HALF_WIDTH_M - EDGE_M, abs(feed.side)), max(HALF_LENGTH_M - EDGE_M, feed.depth)
        side = min(max(feed.side + across, -widest), widest)
        return feed.model_copy(
            update={"side": side, "depth": min(max(feed.depth + along, min(feed.depth, 0.5)), longest)}
        )

    def note(self, index: int, success: bool) -> None:
        self._record[index] *= MEMORY
        self._record[index, int(success)] += 1
        if self._drill.order == "adaptive":
            faster = self.per_minute * (1 + PACE_STEP * (success - self._drill.success))
            self.per_minute = min(max(faster, SLOWEST_PER_MINUTE), FASTEST_PER_MINUTE)
