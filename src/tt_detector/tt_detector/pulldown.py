"""Restores the true times of video from which a conversion dropped frames, as from 50 to 30 fps.

Such frames are stamped evenly but were taken one or two source frames apart, in a repeating pattern.
Everything in the picture moves twice as far in a double step, which shows the pattern.
"""

import math
from collections import deque

import numpy as np
from scipy.ndimage import median_filter

from tt_core.table import Floats

PERIODS = (3, 5, 6, 10, 12)  # in frames; each divides the window
WINDOW, REFIT_EVERY = 60, 12  # frames
# A codec's key frames also jolt the picture at a steady beat. So where no frame is repeated, only
# the patterns of real conversions count: 50 to 30 fps, and 30 to 25 or 60 to 50.
PLAIN_PATTERNS = ([1, 2, 2], [1, 1, 1, 1, 2])
DOUBLE_RATIO = (1.45, 2.5)  # of the motion in a double step to that in a single one
AGREEMENT = 0.8  # the share of each kind of step that must follow the pattern


def _steps(motion: Floats, period: int) -> Floats | None:
    """Source frames from each frame of a cycle to the next, given log motion with NaN for repeats."""
    cycles = motion.reshape(-1, period)
    repeats = np.isnan(cycles)
    fresh = repeats.mean(0) < 0.5
    if fresh.sum() < 2 or np.abs(repeats.mean(0) - ~fresh).max() > 1.001 - AGREEMENT:
        return None
    moved = np.nan_to_num(cycles[:, fresh])
    usual = np.median(moved, 0)
    middle = (usual.max() + usual.min()) / 2
    double = usual > middle
    if not double.any():
        return None
    ratio = math.exp(usual[double].mean() - usual[~double].mean())
    agreement = min((moved[:, double] > middle).mean(), (moved[:, ~double] < middle).mean())
    if not DOUBLE_RATIO[0] < ratio < DOUBLE_RATIO[1] or agreement < AGREEMENT:
        return None
    steps = np.zeros(period)
    steps[fresh] = 1 + double
    return steps if not fresh.all() or sorted(steps) in PLAIN_PATTERNS else None


class Pulldown:
    def __init__(self) -> None:
        self._motion: deque[float] = deque(maxlen=WINDOW)
        self._frames = 0
        self._shifts: deque[float] = deque([0.0])  # for this frame and the rest of its cycle

    def update(self, motion: float | None) -> float:
        """How many frame intervals after its stamp a frame was taken. `motion` is None for a repeat."""
        self._motion.append(math.nan if motion is None else math.log1p(motion))
        self._frames += 1
        self._shifts.rotate(-1)
        if self._frames >= WINDOW and self._frames % REFIT_EVERY == 0:
            self._shifts = deque(self._fit())
            self._shifts.rotate(1)  # this frame ends the window, and so a cycle
        return self._shifts[0]

    def _fit(self) -> list[float]:
        motion = np.array(self._motion)
        fresh = ~np.isnan(motion)
        motion[fresh] -= median_filter(motion[fresh], 5, mode="mirror")  # play itself quickens and slows
        for period in PERIODS:
            if (steps := _steps(motion, period)) is not None:
                shifts = np.cumsum(steps) / steps.mean() - np.arange(period)
                return list((shifts - shifts[steps > 0].mean()).tolist())
        return [0.0]
