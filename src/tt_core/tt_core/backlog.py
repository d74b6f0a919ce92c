"""The frames that a source has sent and one of its readers has not yet dealt with."""

from tt_core import clock

PATIENCE_S = 3.0
STAMP_ERROR_S = 1e-5


class Backlog:
    def __init__(self, most: int) -> None:
        self._most = most
        self._times_s: list[float] = []
        self._moved_s = 0.0

    def __len__(self) -> int:
        return len(self._times_s)

    def add(self, time_s: float) -> None:
        if not self._times_s:
            self._moved_s = clock.now_s()
        self._times_s.append(time_s)

    def answer(self, time_s: float) -> None:
        """The reader has dealt with this frame, and will not come back to an earlier one."""
        self._times_s = [sent_s for sent_s in self._times_s if sent_s > time_s + STAMP_ERROR_S]
        self._moved_s = clock.now_s()

    @property
    def is_full(self) -> bool:
        return len(self) >= self._most

    @property
    def is_stuck(self) -> bool:
        """Perhaps the reader died, and its successor never got these frames."""
        return bool(self._times_s) and clock.now_s() - self._moved_s > PATIENCE_S

    def give_up_on_oldest(self) -> None:
        """Makes room for one more frame, which tries whether anyone reads again."""
        self.answer(self._times_s[0])
