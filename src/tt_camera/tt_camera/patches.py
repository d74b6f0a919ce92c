"""Small squares of one picture, and the homography that best finds them again in another.

An edge is as good as a corner, as it counts only across itself: a bare hall has few corners.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import Floats

SIDE = 8  # pixels
LEAST_CORRELATION = 0.7  # of a patch that is found again
STEPS = 4  # of the search for one patch
DAMPING = 0.03  # keeps a patch on an edge from sliding along it
# The misfit beyond which a patch does not count, in pixels, in each round of the fit.
TOLERANCES_PX = (4.0, 2.0, 1.2, 0.8, 0.8)
MIDDLE = 0.3  # of the picture's sides: the spread of the part that counts most
TRUST_RATE, LEAST_TRUST = 0.1, 0.02

Samples = NDArray[np.float32]


class Stiffness(NamedTuple):
    """How many patches' worth of evidence it takes to change a guess in each way."""

    shape: float
    turn: float = 0.05  # or zoom
    shift: float = 0.1


class Fit(NamedTuple):
    homography: Floats
    agrees: Floats  # for each patch, from 0 to 1; NaN if it is outside the picture
    agreement: float  # the share of the trust that agrees


@kernel
def _sample(plane: Pixels, homography: Floats, u: float, v: float, out: Samples) -> bool:
    """Fill `out` from around where the place goes, with mean 0 and length 1. False if that is outside."""
    h = homography
    depth = h[2, 0] * u + h[2, 1] * v + h[2, 2]
    x, y = (h[0, 0] * u + h[0, 1] * v + h[0, 2]) / depth, (h[1, 0] * u + h[1, 1] * v + h[1, 2]) / depth
    xu, xv = (h[0, 0] - x * h[2, 0]) / depth, (h[0, 1] - x * h[2, 1]) / depth
    yu, yv = (h[1, 0] - y * h[2, 0]) / depth, (h[1, 1] - y * h[2, 1]) / depth
    half = (SIDE - 1) / 2
    across, down = half * (abs(xu) + abs(xv)), half * (abs(yu) + abs(yv))
    if not (across < x < plane.shape[1] - 1.01 - across and down < y < plane.shape[0] - 1.01 - down):
        return False
    total = squares = 0.0
    for row in range(SIDE):
        for column in range(SIDE):
            at_x = x + (column - half) * xu + (row - half) * xv
            at_y = y + (column - half) * yu + (row - half) * yv
            left, top = np.uint32(at_x), np.uint32(at_y)
            right, bottom, share = left + np.uint32(1), top + np.uint32(1), at_x - left
            upper = plane[top, left] * (1 - share) + plane[top, right] * share
            lower = plane[bottom, left] * (1 - share) + plane[bottom, right] * share
            value = upper + (lower - upper) * (at_y - top)
            out[row * SIDE + column] = value
            total, squares = total + value, squares + value * value
    mean, gain = total / len(out), 1 / np.sqrt(max(squares - total * total / len(out), 1.0))
    for index in range(len(out)):
        out[index] = (out[index] - mean) * gain
    return True


@kernel
def _cut(plane: Pixels, homography: Floats, centres: Floats, offsets: Floats) -> Samples:
    """Each patch at each offset; NaN where it is outside."""
    looks = np.full((len(centres), len(offsets), SIDE * SIDE), np.nan, np.float32)
    for index in range(len(centres)):
        for number in range(len(offsets)):
            u, v = centres[index, 0] + offsets[number, 0], centres[index, 1] + offsets[number, 1]
            _sample(plane, homography, u, v, looks[index, number])
    return looks


@kernel
def _shifts(plane: Pixels, homography: Floats, centres: Floats, looks: Samples) -> Floats:
    """Rows of how far each patch is from where the homography has it, and its correlation (NaN outside)."""
    found, seen = np.zeros((len(centres), 3)), np.empty(SIDE * SIDE, np.float32)
    for index in range(len(centres)):
        shift, look = found[index], looks[index]
        for _ in range(STEPS):
            if not _sample(
                plane, homography, centres[index, 0] + shift[0], centres[index, 1] + shift[1], seen
            ):
                shift[2] = np.nan
                break
            correlation = across = down = np.float32(0)
            for pixel in range(len(seen)):
                correlation += look[0, pixel] * seen[pixel]
                across += look[1, pixel] * seen[pixel]
                down += look[2, pixel] * seen[pixel]
            shift[0] -= across / max(float(correlation), 0.5)
            shift[1] -= down / max(float(correlation), 0.5)
            shift[2] = correlation
            if abs(across) + abs(down) < 0.1:
                break
    return found


@kernel
def _solved(matrix: Floats, values: Floats) -> Floats:
    """By Gauss-Jordan elimination, which compiles far sooner than LAPACK's wrapper. Both are overwritten."""
    for pivot in range(len(values)):
        for row in range(len(values)):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                values[row] -= factor * values[pivot]
                for column in range(len(values)):
                    matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(len(values)):
        values[row] /= matrix[row, row]
    return values


@kernel
def _fit(
    found: Floats, axes: Floats, slopes: Floats, trust: Floats, stiffness: Floats
) -> tuple[Floats, Floats]:
    """The small motion that most shifts share, by Tukey's biweight, and how well each agrees with it."""
    size = len(stiffness)
    motion, agrees = np.zeros(size), np.zeros(len(found))
    for tolerance_px in TOLERANCES_PX:
        matrix, values = np.zeros((size, size)), np.zeros(size)
        for index in range(len(found)):
            if not found[index, 2] > LEAST_CORRELATION:
                agrees[index] = 0 * found[index, 2]
                continue
            squared = 0.0
            for axis in range(2):
                misfit = axes[index, axis, 0] * found[index, 0] + axes[index, axis, 1] * found[index, 1]
                for term in range(size):
                    misfit -= slopes[index, axis, term] * motion[term]
                squared += misfit**2
            agrees[index] = max(1 - squared / tolerance_px**2, 0.0) ** 2
            for axis in range(2):
                shift = axes[index, axis, 0] * found[index, 0] + axes[index, axis, 1] * found[index, 1]
                for row in range(size):
                    weighed = trust[index] * agrees[index] * slopes[index, axis, row]
                    values[row] += weighed * shift
                    for column in range(size):
                        matrix[row, column] += weighed * slopes[index, axis, column]
        for term in range(size):
            matrix[term, term] += stiffness[term]
        motion = _solved(matrix, values)
    return motion, agrees


def _terms() -> Floats:
    """Small homographies: two shifts, a zoom and a turn, and then the four that change a shape."""
    terms = np.zeros((8, 3, 3))
    terms[0, 0, 2] = terms[1, 1, 2] = terms[6, 2, 0] = terms[7, 2, 1] = 1
    terms[2:6, :2, :2] = [[[1, 0], [0, 1]], [[0, -1], [1, 0]], [[1, 0], [0, -1]], [[0, 1], [1, 0]]]
    return terms


TERMS = _terms()
OFFSETS = np.array([[0, 0], [0.5, 0], [0, 0.5], [-0.5, 0], [0, -0.5]])


class Patches:
    """Each has a trust, which falls while it disagrees with the rest, as one on a player does."""

    def __init__(self, plane: Pixels, centres: Floats, homography: Floats) -> None:
        """`homography` takes the centres to their places in `plane`."""
        looks = _cut(plane, homography, np.ascontiguousarray(centres, float), OFFSETS)
        gradients = looks[:, 1:3] - looks[:, 3:]
        usable = np.square(gradients).sum((1, 2)) > 1e-3
        self.centres, look, gradients = centres[usable].astype(float), looks[usable, :1], gradients[usable]
        gradients -= (gradients * look).sum(2, keepdims=True) * look
        tensors = (gradients @ gradients.swapaxes(1, 2)).astype(float)
        strengths, directions = np.linalg.eigh(tensors)
        damped = tensors + DAMPING * strengths[:, 1, None, None] * np.eye(2)
        self._looks = np.concatenate([look, np.linalg.inv(damped) @ gradients], 1, dtype=np.float32)
        # A shift counts along each axis as much as the patch changes that way.
        self._axes = np.ascontiguousarray(
            (strengths / strengths[:, 1:]).clip(0)[..., None] ** 0.5 * directions.swapaxes(1, 2)
        )
        middle, reach = (self.centres.mean(0) if len(self) else np.zeros(2)), max(plane.shape) / 2
        from_unit = np.array([[reach, 0, middle[0]], [0, reach, middle[1]], [0, 0, 1]])
        self._terms = from_unit @ TERMS @ np.linalg.inv(from_unit) / reach
        moved = self._terms @ np.column_stack([self.centres, np.ones(len(self))]).T
        self._slopes = self._axes @ np.ascontiguousarray((moved[:, :2] - moved[:, 2:] * self.centres.T).T)
        self._trust = np.full(len(self), 0.5)
        # Captions and scrolling boards keep to the rim, and the table to the middle.
        self._prominence = np.exp(-np.square(self.centres / plane.shape[::-1] - 0.5).sum(1) / MIDDLE**2 / 2)

    def __len__(self) -> int:
        return len(self.centres)

    def find(self, plane: Pixels, guess: Floats, stiffness: Stiffness) -> Fit:
        found = _shifts(plane, guess, self.centres, self._looks)
        weights = self._trust * self._prominence
        motion, agrees = _fit(found, self._axes, self._slopes, weights, np.repeat(stiffness[::-1], (2, 2, 4)))
        inside = agrees >= 0
        agreement = weights[inside] @ agrees[inside] / (weights[inside].sum() + 1)
        step = (motion @ self._terms.reshape(-1, 9)).reshape(3, 3)
        return Fit(guess + guess @ step, agrees, float(agreement))

    def share_for(self, fit: Fit, rival: Fit) -> float:
        """Of the patches that tell two fits apart, the share that is for the first."""
        lead = np.nan_to_num(fit.agrees - rival.agrees) * self._trust * self._prominence
        return float(lead[lead > 0].sum() / (np.abs(lead).sum() + 1e-9))

    def learn(self, fit: Fit) -> None:
        change = TRUST_RATE * (np.maximum(fit.agrees, LEAST_TRUST) - self._trust)
        np.add(self._trust, change, self._trust, where=fit.agrees >= 0)
