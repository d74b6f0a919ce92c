"""Spots repeated frames, and restores the true times of video converted to a higher rate."""

from collections import deque

# Periods that 24 and 25 fps leave in 30 fps video; others must show twice before they count.
COMMON_PERIODS = (5, 6)
LONGEST_PERIOD = 12
MOST_IN_A_ROW = 3  # more is a scene that has come to rest


class Cadence:
    def __init__(self) -> None:
        self._changes: deque[int] = deque([0], maxlen=2)
        self._since: int | None = None  # frames since the last repeat
        self._last_gap: int | None = None
        self._period: int | None = None
        self._repeats = 0  # in a row, before this frame
        self._stamp_s = 0.0

    def update(self, stamp_s: float, changed: int) -> float | None:
        """The time at which a frame was taken, or None for a repeat.

        `changed` counts the pixels that differ from the frame before.
        """
        interval_s, self._stamp_s = stamp_s - self._stamp_s, stamp_s
        gap = None if self._since is None else self._since + 1
        due = gap is not None and gap == self._period
        usual = min(self._changes)
        self._repeats = self._repeats + 1 if gap == 1 else 0
        if 0 < self._repeats < MOST_IN_A_ROW and changed < usual * 0.05:
            self._period = None
            return None
        if changed < usual * (0.5 if due else 0.12) and gap != 1:
            regular = gap == self._last_gap or (self._last_gap is None and gap in COMMON_PERIODS)
            self._period = gap if gap and regular and gap <= LONGEST_PERIOD else None
            self._since, self._last_gap = 0, gap
            return None
        self._changes.append(changed)
        self._since = gap
        if due:
            self._period = None
        if self._period and gap:
            return stamp_s + (gap - self._period / 2) * interval_s / (self._period - 1)
        return stamp_s
