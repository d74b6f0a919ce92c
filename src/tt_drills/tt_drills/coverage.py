"""Whether a ball thrown now would be seen and called, by how far the tracker and the scoring have got."""

import math

from tt_core import clock

SILENT_S = 1.0
LONGEST_STEP_S = 0.5  # between the tracker's messages, which come at 10 Hz
RECOVERY_S = 1.0  # after a break, for a tracker to catch up and for balls in the air to come down
SCORING_LAG_S = 2.5  # the score is sent at least once a second


class Coverage:
    def __init__(self) -> None:
        self.now_s = 0.0  # on the frames' clock
        self.scored_s = -math.inf  # likewise: the scoring has dealt with everything before it
        self._heard_s = self._broke_s = -math.inf  # on this computer's clock

    def follow(self, time_s: float, interrupted: bool) -> bool:
        """For each of the tracker's messages. True if some play went unseen before it.

        The times show that too, since a restarted tracker says `interrupted` before anyone has met it.
        """
        broke = interrupted or not 0 <= time_s - self.now_s <= LONGEST_STEP_S
        self.now_s, self._heard_s = time_s, clock.now_s()
        if broke:
            self._broke_s = self._heard_s
        return broke

    @property
    def is_blind(self) -> bool:
        return clock.now_s() - self._heard_s > SILENT_S

    @property
    def is_scored(self) -> bool:
        return self.now_s - self.scored_s < SCORING_LAG_S

    @property
    def is_whole(self) -> bool:
        return self.is_scored and clock.now_s() - self._broke_s >= RECOVERY_S
