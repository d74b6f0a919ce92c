"""From the network's many overlapping guesses to one box a ball."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tt_core.kernel import kernel
from tt_core.table import Floats
from tt_detector.crops import CROP_PX


@kernel
def merge(rows: NDArray[Any], places: Floats, min_score: float) -> Floats:
    """Rows of (u, v, width, height, score), best first, in the frame that `places` are in.

    Guesses at the same ball are averaged, which places it better than the best one alone.
    """
    guesses = np.empty((rows.shape[0] * rows.shape[1], 6))
    count = 0
    for crop in range(rows.shape[0]):
        scale = places[crop, 2]
        for slot in range(rows.shape[1]):
            score = 1 / (1 + np.exp(-rows[crop, slot, 4]))
            if score < min_score / 2:
                continue
            margin = float(CROP_PX)
            for axis in range(2):
                offset, size = rows[crop, slot, axis] - CROP_PX / 2, rows[crop, slot, axis + 2]
                guesses[count, axis] = places[crop, axis] + offset * scale
                guesses[count, axis + 2] = size * scale
                margin = min(margin, CROP_PX / 2 - abs(offset) - size / 2)
            # A crop that cuts the ball knows little about its middle.
            guesses[count, 4], guesses[count, 5] = score, score**2 * (1.0 if margin > 1 else 0.02)
            count += 1

    found = np.zeros((count, 5))
    balls = 0
    while True:
        best, best_score = -1, min_score
        for index in range(count):
            if guesses[index, 4] >= best_score:
                best, best_score = index, guesses[index, 4]
        if best < 0:
            return found[:balls]
        total = 0.0
        for index in range(count):
            same = guesses[index, 4] > 0
            for axis in range(2):
                # Boxes that touch are one ball: two crops may each hold half of a streak.
                reach = 0.6 * (guesses[index, axis + 2] + guesses[best, axis + 2])
                same &= abs(guesses[index, axis] - guesses[best, axis]) <= reach
            if same:
                for column in range(4):
                    found[balls, column] += guesses[index, column] * guesses[index, 5]
                total += guesses[index, 5]
                guesses[index, 4] = 0.0
        for column in range(4):
            found[balls, column] /= total
        found[balls, 4] = best_score
        balls += 1
