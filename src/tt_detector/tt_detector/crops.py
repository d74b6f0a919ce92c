"""What the network sees: a small square of this frame and its change since two older ones."""

import numpy as np
from numpy.typing import NDArray

from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import Floats
from tt_detector.motion import Planes

CROP_PX = 32
BALL_IN_CROP_PX = 4.5
# Luma, its change since each older frame, two chroma planes and the change of each.
CHANNELS = 7

Crops = NDArray[np.int8]


def windows(boxes: Floats, ball_px: Floats | float) -> Floats:
    """Rows of (u, v, picture pixels a crop pixel) that hold each box with room around it."""
    longest = np.maximum(boxes[:, 2], boxes[:, 3])
    usual = ball_px / BALL_IN_CROP_PX
    scale = np.minimum(np.maximum(usual, longest * 1.35 / CROP_PX), 2.5 * usual)
    return np.column_stack([boxes[:, :2], scale])


@kernel
def _sample(plane: Pixels, u: float, v: float, scale: float, out: NDArray[np.float32]) -> None:
    """Bilinear, repeating the border."""
    height, width = plane.shape
    columns = np.empty(CROP_PX, np.uint32)
    shares = np.empty(CROP_PX, np.float32)
    for column in range(CROP_PX):
        x = min(max(u + (column - (CROP_PX - 1) / 2) * scale, 0.0), width - 1.001)
        columns[column], shares[column] = int(x), x - int(x)
    first, last = columns[0], columns[-1] + np.uint32(2)
    between = np.empty(last - first, np.float32)  # two rows, blended first since that vectorises
    for row in range(CROP_PX):
        y = min(max(v + (row - (CROP_PX - 1) / 2) * scale, 0.0), height - 1.001)
        upper, lower, down = plane[int(y), first:last], plane[int(y) + 1, first:last], np.float32(y - int(y))
        for index in range(len(between)):
            a, b = np.float32(upper[index]), np.float32(lower[index])
            between[index] = a + (b - a) * down
        for column in range(CROP_PX):
            left = columns[column] - first
            a, b = between[left], between[left + np.uint32(1)]
            out[row, column] = a + (b - a) * shares[column]


@kernel
def _cut(planes: tuple[Pixels, ...], places: Floats) -> Crops:
    crops = np.empty((len(places), CHANNELS, CROP_PX, CROP_PX), np.int8)
    raw = np.empty((7, CROP_PX, CROP_PX), np.float32)
    for index in range(len(places)):
        u, v, scale = places[index, 0], places[index, 1], places[index, 2]
        for plane in range(7):
            if plane < 3:
                _sample(planes[plane], u, v, scale, raw[plane])
            else:
                _sample(planes[plane], (u - 0.5) / 2, (v - 0.5) / 2, scale / 2, raw[plane])
        for channel, source in enumerate((-1, 0, 0, -1, -1, 3, 4)):
            for row in range(CROP_PX):
                for column in range(CROP_PX):
                    value = raw[channel, row, column]
                    value = value - 128 if source < 0 else raw[source, row, column] - value
                    crops[index, channel, row, column] = np.rint(min(max(value, -127), 127))
    return crops


def cut(now: Planes, before: Planes, earlier: Planes, places: Floats) -> Crops:
    planes = (now.luma, before.luma, earlier.luma, now.blue, now.red, before.blue, before.red)
    return _cut(planes, places)


def to_crop(boxes: Floats, place: Floats) -> Floats:
    """Boxes (u, v, width, height) in a crop's own frame, whose origin is its top left corner."""
    centres = (boxes[:, :2] - place[:2]) / place[2] + CROP_PX / 2
    return np.column_stack([centres, boxes[:, 2:4] / place[2]])
