"""Spots repeated frames, and restores the true times of video converted to another rate."""

import math
from collections import deque

from tt_detector.pulldown import Pulldown

# Periods that 24 and 25 fps leave in 30 fps video; others must show twice before they count.
COMMON_PERIODS = (5, 6)
LONGEST_PERIOD = 12
MOST_IN_A_ROW = 3  # more is a scene that has come to rest
LONGEST_INTERVAL_S = 0.1  # a longer one is a gap in the video


class Cadence:
    def __init__(self) -> None:
        self._changes: deque[int] = deque([0], maxlen=2)
        self._since: int | None = None  # frames since the last repeat
        self._last_gap: int | None = None
        self._period: int | None = None
        self._repeats = 0  # in a row, before this frame
        self._stamp_s = self._time_s = -math.inf
        self._motion = 0.0  # of the last frame that was no repeat
        self._pulldown = Pulldown()

    def update(self, stamp_s: float, changed: int, motion: float = 0.0) -> float | None:
        """The time at which a frame was taken, or None for a repeat.

        `changed` counts the pixels that differ from the frame before, and `motion` sums the differences
        that are too large for flicker.
        """
        interval_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        repeat = self._is_repeat(changed, still=motion <= self._motion / 4)
        shift = self._pulldown.update(None if repeat else motion)
        if repeat:
            return None
        self._motion = motion
        if self._period and self._since:
            shift = (self._since - self._period / 2) / (self._period - 1)
        if 0 < interval_s < LONGEST_INTERVAL_S:
            # Time must move on even in the frame where a pattern is found or lost.
            self._time_s = max(stamp_s + shift * interval_s, self._time_s + interval_s / 4)
        else:
            self._time_s = stamp_s
        return self._time_s

    def _is_repeat(self, changed: int, still: bool) -> bool:
        gap = None if self._since is None else self._since + 1
        due = gap is not None and gap == self._period
        usual = min(self._changes)
        self._repeats = self._repeats + 1 if gap == 1 else 0
        if still and 0 < self._repeats < MOST_IN_A_ROW and changed < usual * 0.05:
            self._period = None
            return True
        if still and changed < usual * (0.5 if due else 0.12) and gap != 1:
            regular = gap == self._last_gap or (self._last_gap is None and gap in COMMON_PERIODS)
            self._period = gap if gap and regular and gap <= LONGEST_PERIOD else None
            self._since, self._last_gap = 0, gap
            return True
        self._changes.append(changed)
        self._since = gap
        if due:
            self._period = None
        return False
