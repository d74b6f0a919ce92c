"""Draws a ball as a camera sees it: a disc smeared along its path during the exposure."""

import numpy as np

from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import Floats


@kernel
def draw_streak(
    picture: Pixels, path: Floats, radius: float, colour: Floats, shading: float, opacity: float, gamma: float
) -> None:
    """Blend a ball into a 3-channel picture. `path` holds (u, v) at even steps in time.

    `shading` is how much darker the ball's underside is than its top, from 0 to 1. A sensor adds up
    light, so a streak is brighter than an average of pixel values: `gamma` is 2.2 for that.
    """
    height, width = picture.shape[:2]
    left, top, right, bottom = float(width), float(height), 0.0, 0.0
    for step in range(len(path)):
        left, right = min(left, path[step, 0]), max(right, path[step, 0])
        top, bottom = min(top, path[step, 1]), max(bottom, path[step, 1])
    for row in range(max(int(top - radius - 1), 0), min(int(bottom + radius + 2), height)):
        for column in range(max(int(left - radius - 1), 0), min(int(right + radius + 2), width)):
            cover = light = 0.0
            for step in range(len(path)):
                across, down = column - path[step, 0], row - path[step, 1]
                share = min(max(radius + 0.5 - np.sqrt(across**2 + down**2), 0.0), 1.0)
                cover += share
                light += share * (1 - shading * min(max(0.5 + down / (2 * radius), 0.0), 1.0))
            cover, light = cover * opacity / len(path), light * opacity / len(path)
            for channel in range(3 if cover > 0 else 0):
                behind = picture[row, column, channel] ** gamma * (1 - cover)
                ball = (max(colour[channel], 0.0) * light / cover) ** gamma * cover
                picture[row, column, channel] = min((behind + ball) ** (1 / gamma) + 0.5, 255)
