"""One frame's background, kept so that later frames can be laid over it."""

import math
from functools import cached_property

import cv2
import numpy as np

from tt_camera.patches import SIDE, Fit, Patches, Stiffness
from tt_core.frame import Frame, Pixels
from tt_core.table import Floats
from tt_core.views import inverse, moved, resized, zoom

LONGEST_SIDE_PX = 720  # of a pyramid's finest level
LEVELS = 4
CELLS = 320  # a picture is split into about this many, each of which gives at most one patch
MOST_PATCHES, FEWEST_PATCHES = 160, 12  # of a level
MOST_EDGES = 48  # that are watched while the camera is at rest
FAINTEST_SLOPE = 1.5  # grey levels a pixel, as the root mean square over a patch
# Only the finest level is exact enough to change the picture's shape.
FINE, COARSE, RIGID = Stiffness(0.2), Stiffness(20.0), Stiffness(1e9, 1e9, 1e9)


class Pyramid:
    """A frame's luma, halved again and again. Level 0 is the finest that is worked on."""

    def __init__(self, frame: Frame) -> None:
        self._planes = [frame.luma]
        self._skipped = max(math.ceil(math.log2(max(frame.size) / LONGEST_SIDE_PX)), 0)

    def plane(self, level: int) -> Pixels:
        while len(self._planes) <= self._skipped + level:
            height, width = np.array(self._planes[-1].shape) // 2
            even = self._planes[-1][: 2 * height, : 2 * width]
            self._planes.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        return np.require(
            self._planes[self._skipped + level], requirements=["C", "W"]
        )  # as the kernels are compiled for

    def shrink(self, level: int) -> int:
        """How many of the frame's pixels make one of this level's."""
        return 1 << (self._skipped + level)

    def patches(self, level: int, centres: Floats, view: Floats) -> Patches:
        """Around places of the reference view, in this level's pixels."""
        return Patches(self.plane(level), centres, resized(view, 1 / self.shrink(level)))

    def find(self, level: int, patches: Patches, guess: Floats, stiffness: Stiffness) -> Fit:
        """The guess and the fit are in the frame's own pixels."""
        fit = patches.find(self.plane(level), resized(guess, 1 / self.shrink(level)), stiffness)
        return fit._replace(homography=resized(fit.homography, self.shrink(level)))


def _landmarks(plane: Pixels) -> Floats:
    """The most detailed place in each cell of a grid, so that no caption or shirt supplies most of them."""
    slopes = [cv2.Sobel(plane, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]
    across, down = (cv2.blur(slope * slope, (SIDE - 3, SIDE - 3))[SIDE:-SIDE, SIDE:-SIDE] for slope in slopes)
    # Where there is a corner, it beats a brighter edge.
    detail = across + down + 8 * cv2.min(across, down) if across.size else across
    cell = max(round((plane.size / CELLS) ** 0.5), SIDE - 2)
    rows, columns = detail.shape[0] // cell, detail.shape[1] // cell
    cells: Pixels = detail[: rows * cell, : columns * cell].reshape(rows, cell, columns, cell).swapaxes(1, 2)
    cells = cells.reshape(rows * columns, cell * cell)
    best = np.argsort(-cells.max(1), kind="stable")[:MOST_PATCHES]
    best = best[cells[best].max(1) > 3 * FAINTEST_SLOPE**2]
    (row, column), (below, beside) = np.divmod(best, max(columns, 1)), np.divmod(cells[best].argmax(1), cell)
    return np.column_stack([column * cell + beside, row * cell + below]) + SIDE + 0.5


class KeyFrame:
    """`view` is the homography from the reference view to this frame."""

    def __init__(self, pyramid: Pyramid, view: Floats) -> None:
        self._pyramid, self._view, self._to_reference = pyramid, view, inverse(view)
        self.fine = self._patches(0)

    @property
    def is_blank(self) -> bool:
        return len(self.fine) < FEWEST_PATCHES

    @cached_property
    def _coarse(self) -> dict[int, Patches]:
        """A camera that never moves has no need of these."""
        return {level: self._patches(level) for level in range(1, LEVELS)}

    def _patches(self, level: int) -> Patches:
        return self._pyramid.patches(level, _landmarks(self._pyramid.plane(level)), np.eye(3))

    def find(self, pyramid: Pyramid, guess: Floats, first_level: int) -> Fit:
        """The view of a later frame. Each level reaches about two of its own pixels from the guess."""
        motion = guess @ self._to_reference
        for level in range(first_level, 0, -1):
            fit = pyramid.find(level, self._coarse[level], motion, COARSE)
            self._coarse[level].learn(fit)
            motion = fit.homography
        fit = pyramid.find(0, self.fine, motion, FINE)
        return fit._replace(homography=fit.homography @ self._view)

    def check(self, pyramid: Pyramid, view: Floats) -> Fit:
        """How well a view fits just as it is."""
        return pyramid.find(0, self.fine, view @ self._to_reference, RIGID)._replace(homography=view)

    def edges(self, view: Floats) -> Floats:
        """For some of the landmarks, a few places across each in a frame with this view."""
        places = self.fine.centres[:: len(self.fine) // MOST_EDGES + 1, None] + np.array([[-1.5], [0], [1.5]])
        to_frame = view @ self._to_reference @ zoom(self._pyramid.shrink(0))
        return moved(places.reshape(-1, 2), to_frame).reshape(places.shape)

    def shifted_view(self, pyramid: Pyramid) -> Floats:
        """A guess for a frame that may be anywhere, as after a knock."""
        level = LEVELS - 2
        planes = [one.plane(level).astype(np.float32) for one in (self._pyramid, pyramid)]
        window = cv2.createHanningWindow(planes[0].shape[::-1], cv2.CV_32F)
        across, down = np.array(cv2.phaseCorrelate(planes[0], planes[1], window)[0]) * pyramid.shrink(level)
        return np.array([[1, 0, across], [0, 1, down], [0, 0, 1]]) @ self._view
