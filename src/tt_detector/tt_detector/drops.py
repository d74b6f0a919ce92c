"""Counts the frames that never arrived, from the gaps between stamps."""

from collections import deque

OUTAGE_S = 1.0  # a longer gap is a camera that was away


class DropCounter:
    def __init__(self) -> None:
        self.seen = self.dropped = 0
        self._intervals_s: deque[float] = deque(maxlen=120)
        self._last_s: float | None = None
        self._reported = (0, 0)

    def update(self, time_s: float) -> None:
        self.seen += 1
        if self._last_s is not None and 0 < (interval_s := time_s - self._last_s) < OUTAGE_S:
            self._intervals_s.append(interval_s)
            usual_s = sorted(self._intervals_s)[len(self._intervals_s) // 10]
            self.dropped += max(round(interval_s / usual_s - 0.2) - 1, 0)
        self._last_s = time_s

    def recent_share(self) -> float:
        """Of the frames since this was last asked."""
        seen, dropped = self.seen - self._reported[0], self.dropped - self._reported[1]
        self._reported = self.seen, self.dropped
        return dropped / max(seen + dropped, 1)
