"""The table frame: metres from the centre of the surface, +x to the launcher's end, +z up."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Vector = tuple[float, float, float]
Side = Literal["right", "left", "far", "near"]

OPPOSITE: dict[Side, Side] = {"right": "left", "left": "right", "far": "near", "near": "far"}

HALF_LENGTH_M = 1.37
HALF_WIDTH_M = 0.7625
HEIGHT_M = 0.76
NET_HEIGHT_M = 0.1525
NET_HALF_WIDTH_M = HALF_WIDTH_M + 0.1525
BALL_RADIUS_M = 0.02

# Anticlockwise seen from above, starting with the launcher's end.
CORNERS_M = np.array([[1, -1, 0], [1, 1, 0], [-1, 1, 0], [-1, -1, 0]]) * np.array(
    [HALF_LENGTH_M, HALF_WIDTH_M, 0.0]
)


def vector(values: Iterable[float]) -> Vector:
    x, y, z = values
    return float(x), float(y), float(z)


def inside_by_m(x_m: float, y_m: float) -> float:
    """Distance to the nearest edge: positive on the table, negative off it."""
    return min(HALF_LENGTH_M - abs(x_m), HALF_WIDTH_M - abs(y_m))
