"""The clock of every watchdog."""

import math
import time

# Linux's monotonic clock stands still while the computer sleeps.
CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
BACKLOG_S = 0.5  # enough to read the requests that queued up during a suspension


def now_s() -> float:
    return time.clock_gettime(CLOCK)


class Suspensions:
    """Notices that this process has stood still: Ctrl-Z, a laptop's sleep or a hang."""

    def __init__(self, shortest_s: float) -> None:
        self._shortest_s = shortest_s
        self._asked_s, self._woke_s = now_s(), -math.inf

    def just_woke(self) -> bool:
        """Ask more often than every `shortest_s`. While it is true, a request may be of any age."""
        before_s, self._asked_s = self._asked_s, now_s()
        if self._asked_s - before_s > self._shortest_s:
            self._woke_s = self._asked_s
        return self._asked_s - self._woke_s < BACKLOG_S
