"""Time from frame stamps."""

from typing import Any

AFTER_JUMP_S = 1.0


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


class RisingClock:
    """Follows stamps, but where they jump back (a looped bag, a reset clock) it leaves a gap."""

    def __init__(self) -> None:
        self._offset_s = 0.0
        self._last_s: float | None = None

    def catch_up(self, known_s: float) -> None:
        """With a time that an earlier clock of the same stamps had reached."""
        if known_s - AFTER_JUMP_S > (self._last_s or 0.0):
            self._last_s = known_s

    def update(self, stamp_s: float) -> float:
        if self._last_s is not None and stamp_s + self._offset_s < self._last_s:
            self._offset_s = self._last_s + AFTER_JUMP_S - stamp_s
        self._last_s = stamp_s + self._offset_s
        return self._last_s
