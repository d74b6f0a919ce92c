"""Small things that have just moved: the places worth showing to the network."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tt_core.frame import Frame, Pixels
from tt_core.kernel import kernel
from tt_core.table import Floats
from tt_core.views import resized

MAX_WORKING_BALL_PX = 9.0
MOST_BLOBS = 32
FAINTEST_CHANGE = 5  # grey levels
STRIDE = 32  # cells, passed over at once when all are still
LONGEST_STREAK_CELLS = 20  # either way from its brightest cell
NEAR_CELLS, FAR_CELLS = 4, 12  # the margins in which a blob's surroundings are measured
BALL_THICKNESS = 0.7  # in ball widths: area over length of a ball's blob, with its soft edges
BUSTLE_S = 0.3  # how long a place counts as busy after something moved there


class Planes(NamedTuple):
    """The watched part of a frame, halved until a ball is a few pixels wide."""

    luma: Pixels
    blue: Pixels
    red: Pixels
    coarse: Pixels  # luma at the chroma's size; one of its pixels is a "cell"


def halvings_for(ball_px: float) -> int:
    return max(0, int(np.ceil(np.log2(ball_px / MAX_WORKING_BALL_PX))))


def halve(plane: Pixels) -> Pixels:
    size = (plane.shape[1] // 2, plane.shape[0] // 2)
    return cv2.resize(plane, size, interpolation=cv2.INTER_AREA)


def reduce(frame: Frame, box: tuple[int, int, int, int], halvings: int) -> Planes:
    """Cut out `box` (left, top, right, bottom; multiples of 2 << halvings) and shrink it."""
    left, top, right, bottom = box
    chroma = np.s_[top // 2 : bottom // 2, left // 2 : right // 2]
    planes = [frame.luma[top:bottom, left:right], frame.blue[chroma], frame.red[chroma]]
    for _ in range(halvings):
        planes = [halve(plane) for plane in planes]
    luma, blue, red = (np.ascontiguousarray(plane) for plane in planes)
    return Planes(luma, blue, red, halve(luma))


def reduce_moved(
    frame: Frame, view: Floats, box: tuple[int, int, int, int], halvings: int, last: Planes | None
) -> Planes:
    """The same for a box of the reference view. What the frame no longer covers stays as it `last` was."""
    left, top, right, bottom = box
    step = 2 << halvings
    whole = reduce(frame, (0, 0, frame.size[0] // step * step, frame.size[1] // step * step), halvings)
    from_box = view @ np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
    flags, planes = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, []
    for index, shrink in enumerate((step // 2, step, step)):
        size = (right - left) // shrink, (bottom - top) // shrink
        under, border = (last[index].copy(), cv2.BORDER_TRANSPARENT) if last else (None, cv2.BORDER_REPLICATE)
        planes.append(
            cv2.warpPerspective(whole[index], resized(from_box, 1 / shrink), size, under, flags, border)
        )
    luma, blue, red = planes
    return Planes(luma, blue, red, halve(luma))


def change_map(now: Planes, before: Planes, earlier: Planes) -> Pixels:
    """How much each cell differs from both older frames, which leaves out where the ball was."""
    older = before.coarse, earlier.coarse
    brighter = cv2.subtract(now.coarse, cv2.max(*older))
    darker = cv2.subtract(cv2.min(*older), now.coarse)
    # An orange ball can be exactly as bright as what is behind it.
    yellower = cv2.subtract(cv2.min(before.blue, earlier.blue), now.blue)
    return cv2.max(cv2.addWeighted(brighter, 1.0, darker, 0.5, 0.0), yellower)


@kernel
def _highest(cells: Pixels) -> np.uint8:
    highest = np.uint8(0)
    for index in range(len(cells)):
        highest = max(highest, cells[index])
    return highest


@kernel
def _peaks(change: Pixels, floor: int) -> Floats:
    """Local maxima as rows of (row, column, how far it stands above its surroundings)."""
    height, width = change.shape
    found = np.empty((height * width // 4 + 1, 3))  # no two maxima are neighbours
    count = 0
    for row in range(1, height - 1):
        line = change[row]
        column = 0
        while (column := column + 1) < width - 1:
            if column % STRIDE == 1 and _highest(line[column : column + STRIDE]) < floor:
                column += STRIDE - 1
                continue
            peak = line[column]
            if peak < floor or peak <= line[column - 1] or peak < line[column + 1]:
                continue
            is_peak, centre = True, 0.0
            for step in range(-1, 2):
                above, below = change[row - 1, column + step], change[row + 1, column + step]
                is_peak &= peak > above and peak >= below
                centre += float(above) + float(below) + float(line[column + step])
            if not is_peak:
                continue
            ring = 0.0
            for radius in (4, 7):
                top, bottom = max(row - radius, 0), min(row + radius, height - 1)
                left, right = max(column - radius, 0), min(column + radius, width - 1)
                for across in range(left, right + 1):
                    ring += float(change[top, across]) + float(change[bottom, across])
                for down in range(top, bottom + 1):
                    ring += float(change[down, left]) + float(change[down, right])
            strength = (peak + centre / 9) / 2
            contrast = strength / (ring / 96 + 1.5)
            if contrast > 1.6:
                found[count, 0], found[count, 1], found[count, 2] = row, column, contrast
                count += 1
    return found[:count]


@kernel
def _grow(change: Pixels, peaks: Floats, most: int) -> Floats:
    """Flood each peak to 45% of its height; a peak inside an earlier blob is part of that."""
    height, width = change.shape
    reach = LONGEST_STREAK_CELLS
    taken = np.zeros((height, width), np.bool_)
    queue = np.empty(((2 * reach + 1) ** 2, 2), np.int64)
    found = np.empty((most, 5))
    count = 0
    for index in range(len(peaks)):
        row, column = int(peaks[index, 0]), int(peaks[index, 1])
        if count == most:
            break
        if taken[row, column]:
            continue
        level = max(0.45 * change[row, column], 3.0)
        top, bottom, left, right = row, row, column, column
        queue[0, 0], queue[0, 1] = row, column
        taken[row, column] = True
        done, queued = 0, 1
        while done < queued:
            y, x = queue[done, 0], queue[done, 1]
            done += 1
            top, bottom, left, right = min(top, y), max(bottom, y), min(left, x), max(right, x)
            for near_y in range(max(y - 1, row - reach, 0), min(y + 2, row + reach, height)):
                for near_x in range(max(x - 1, column - reach, 0), min(x + 2, column + reach, width)):
                    if not taken[near_y, near_x] and change[near_y, near_x] >= level:
                        taken[near_y, near_x] = True
                        queue[queued, 0], queue[queued, 1] = near_y, near_x
                        queued += 1
        found[count, 0], found[count, 1] = left + right + 0.5, top + bottom + 0.5
        found[count, 2], found[count, 3] = 2 * (right - left + 1), 2 * (bottom - top + 1)
        found[count, 4] = change[row, column]
        count += 1
    return found[:count]


@kernel
def _total(cells: Pixels, blob: Floats, margin: int) -> tuple[float, int]:
    """The sum of the cells under a blob and a margin around it, and their number."""
    left, top = int(blob[0] - blob[2] / 2 + 1) // 2, int(blob[1] - blob[3] / 2 + 1) // 2
    right, bottom = left + int(blob[2]) // 2, top + int(blob[3]) // 2
    part = cells[max(top - margin, 0) : bottom + margin, max(left - margin, 0) : right + margin]
    return float(part.sum()), part.size


@kernel
def _promise(change: Pixels, bustle: NDArray[np.float32], found: Floats, ball_px: float) -> Floats:
    """High for a blob as thick as a ball, with stillness around it and before it.

    The surroundings begin at the blob's own outline, so a long streak does not count against itself.
    """
    promise = np.empty(len(found))
    for index, blob in enumerate(found):
        own, _ = _total(change, blob, 0)
        inner, inner_cells = _total(change, blob, 1)
        near, near_cells = _total(change, blob, NEAR_CELLS)
        far, far_cells = _total(change, blob, FAR_CELLS)
        before, _ = _total(bustle, blob, NEAR_CELLS)
        around = (near - inner) / max(near_cells - inner_cells, 1)
        around += (far - inner) / max(far_cells - inner_cells, 1) + before / near_cells
        peak, diagonal = blob[4], np.hypot(blob[2], blob[3]) / ball_px
        length = max(diagonal - 0.45, 0.7)  # a round end leaves the box's corners empty
        thickness = 4 * own / peak / length / ball_px**2
        shape = np.exp(-2 * np.log(thickness / BALL_THICKNESS) ** 2) / diagonal**0.3
        promise[index] = shape * peak / (around + 2)
    return promise


class BlobFinder:
    """Finds the blobs in one change map after another, and remembers where things keep moving."""

    def __init__(self, ball_px: float) -> None:
        self._ball_px = ball_px
        self._bustle: NDArray[np.float32] | None = None

    def update(self, change: Pixels, interval_s: float) -> Floats:
        """Rows of (u, v, width, height) in working pixels, the most like a ball first."""
        if self._bustle is None:
            self._bustle = np.zeros(change.shape, np.float32)
        found = blobs(change, MOST_BLOBS)
        order = np.argsort(-_promise(change, self._bustle, found, self._ball_px), kind="stable")
        cv2.accumulateWeighted(change, self._bustle, interval_s / BUSTLE_S)
        return found[order, :4]


def blobs(change: Pixels, most: int) -> Floats:
    """Rows of (u, v, width, height, greatest change), the most isolated first."""
    peaks = _peaks(change, FAINTEST_CHANGE)
    return _grow(change, peaks[np.argsort(-peaks[:, 2], kind="stable")], most)
