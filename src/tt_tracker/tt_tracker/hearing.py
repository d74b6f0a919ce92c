"""What the sound says about a bounce. Its delay and its worth are learnt from the bounces that are clear."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np
from scipy.special import ndtr

from tt_core.table import Floats

DELAYS_S = np.arange(-0.3, 0.3, 0.005)  # of the sound behind the picture; broadcasts are that far off
USUAL_DELAY_S = 0.1  # the spread of those before any bounce is heard
JITTER_S = 0.015  # of a click about its bounce's time in the picture
HEARD_SHARES = np.array([[0.0], [0.5], [0.9]])  # of bounces that make a click; none, in music or a din
MEMORY_S = 10.0


class Hearing:
    """Until clicks have been shown to follow bounces, they count for nothing."""

    def __init__(self) -> None:
        self._clicks_s: deque[float] = deque()
        self._belief = np.exp(-np.abs(DELAYS_S) / USUAL_DELAY_S) * np.ones_like(HEARD_SHARES)
        self._belief /= self._belief.sum()

    def hear(self, clicks_s: Iterable[float]) -> None:
        for time_s in clicks_s:
            self._clicks_s.append(time_s)
            while self._clicks_s[0] < time_s - MEMORY_S:
                self._clicks_s.popleft()

    def nats(self, start_s: float, end_s: float) -> float:
        """For a bounce between these times, against none."""
        odds = self._odds(start_s, end_s)
        return 0.0 if odds is None else math.log(np.vdot(self._belief, odds))

    def learn(self, bounce_s: float) -> None:
        if (odds := self._odds(bounce_s - JITTER_S / 2, bounce_s + JITTER_S / 2)) is not None:
            self._belief *= odds
            self._belief = (
                self._belief / self._belief.sum() + 1e-6 / self._belief.size
            )  # the sound may change

    def _odds(self, start_s: float, end_s: float) -> Floats | None:
        """For each share and delay; None where the sound has been silent."""
        if not self._clicks_s or self._clicks_s[-1] < start_s - MEMORY_S / 2:
            return None
        clicks_s = np.array(self._clicks_s)
        # Clicks come thickest during play, so chance is judged by those nearby.
        chance_per_s = (np.count_nonzero(np.abs(clicks_s - end_s) < 1.0) + 1) / 1.5
        sources_s = clicks_s[np.abs(clicks_s - end_s) < -DELAYS_S[0] + 0.1, None] - DELAYS_S
        within = (ndtr((end_s - sources_s) / JITTER_S) - ndtr((start_s - sources_s) / JITTER_S)).sum(0)
        return np.asarray(1 - HEARD_SHARES + HEARD_SHARES * within / (chance_per_s * (end_s - start_s)))
