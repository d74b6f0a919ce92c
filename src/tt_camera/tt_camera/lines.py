"""Straight lines in a picture, and the four-sided shapes whose edges are painted like a table's."""

import cv2
import numpy as np

from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import Floats

MOST_LINES = 100  # level ones, and as many steep ones
LEAST_PAINT = 0.3  # share of a side; players hide the rest


def long_lines(grey: Pixels) -> Floats:
    """Rows of (u, v, du, dv): a point and a unit direction, for each run of collinear edges."""
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    if found is None:
        return np.empty((0, 4))
    ends = found.reshape(-1, 2, 2).astype(float)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    # What counts of a segment is the part that is a thin light line.
    ridges = cv2.dilate(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, np.ones((7, 7))), np.ones((3, 3)))
    spots = (ends[:, :1] + np.linspace(0.1, 0.9, 7)[:, None] * np.diff(ends, axis=1)).round().astype(int)
    spots = spots.clip(0, np.array(grey.shape[::-1]) - 1)
    worth = (
        lengths * (0.25 + np.minimum(ridges[spots[..., 1], spots[..., 0]] / 40, 1).mean(1)) * (lengths > 10)
    )
    order = np.argsort(-worth)[: min(int((worth > 0).sum()), 700)]
    ends, lengths, worth = ends[order], lengths[order], worth[order]
    spare = np.ones(len(ends), bool)
    lines = []
    for index in range(len(ends)):
        if not spare[index]:
            continue
        point, direction = ends[index].mean(0), (ends[index, 1] - ends[index, 0]) / lengths[index]
        offsets = ends - point
        along = np.abs(offsets @ direction)
        near = (np.abs(offsets @ [-direction[1], direction[0]]) < 2.2 + 0.008 * along).all(1)
        members = spare & near & (along.min(1) < 4 * lengths[index])
        spare &= ~members
        points = (ends[members, :1] + np.linspace(0, 1, 5)[:, None] * np.diff(ends[members], axis=1)).reshape(
            -1, 2
        )
        weights = np.repeat(lengths[members], 5)
        middle = np.average(points, 0, weights)
        spread = np.cov(points.T, aweights=weights, bias=True)
        lines.append((worth[members].sum(), np.r_[middle, np.linalg.eigh(spread)[1][:, 1]]))
    ranked = np.reshape([line for _, line in sorted(lines, key=lambda line: -line[0])], (-1, 4))
    # Barriers and lettering are long and level, and would crowd out a table's short, steep sides.
    level_ones = np.abs(ranked[:, 3]) < 0.5
    return np.concatenate([ranked[level_ones][:MOST_LINES], ranked[~level_ones][:MOST_LINES]])


@kernel
def level(grey: Pixels, u: float, v: float) -> float:
    row, column = min(max(int(v + 0.5), 0), grey.shape[0] - 1), min(max(int(u + 0.5), 0), grey.shape[1] - 1)
    return float(grey[row, column])


@kernel
def paint(grey: Pixels, u: float, v: float, in_u: float, in_v: float, reach: float) -> float:
    """How much a place looks like a table's line, from 0 to 1, or -1 outside the picture.

    A line is lighter than the surface, which lies toward (in_u, in_v), and mostly than what is beyond.
    """
    if not (0 <= u < grey.shape[1] and 0 <= v < grey.shape[0]):
        return -1.0
    line = 0.0
    for step in range(-1, 2):
        line = max(line, level(grey, u + step * in_u, v + step * in_v))
    inside = min(
        level(grey, u + reach * in_u, v + reach * in_v),
        level(grey, u + 2 * reach * in_u, v + 2 * reach * in_v),
    )
    inside = (inside + level(grey, u + reach * in_u, v + reach * in_v)) / 2
    outside = level(grey, u - reach * in_u, v - reach * in_v)
    return min(max((line - inside - 5) / 22, 0.0), 1.0) * (
        0.55 + 0.45 * min(max((line - outside - 3) / 15, 0.0), 1.0)
    )


@kernel
def _paint_sums(grey: Pixels, lines: Floats, span: int) -> Floats:
    """Running totals of paint along each line, with the surface on its right and on its left."""
    sums = np.zeros((len(lines), 2, 2 * span + 1))
    for index in range(len(lines)):
        u, v, du, dv = lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3]
        for hand in range(2):
            sign = 1 - 2 * hand
            for step in range(2 * span):
                seen = paint(grey, u + (step - span) * du, v + (step - span) * dv, -sign * dv, sign * du, 4.0)
                sums[index, hand, step + 1] = sums[index, hand, step] + (seen if seen >= 0 else 0.35)
    return sums


@kernel
def _painted(sums: Floats, meets: Floats, before: int, line: int, after: int) -> float:
    """The painted share of `line` from where it meets `before` to `after`, going clockwise."""
    start, end = meets[line, before], meets[line, after]
    if not (abs(end - start) > 18 and min(start, end) >= 0 and max(start, end) < sums.shape[2] - 1):
        return 0.0
    hand = 0 if end > start else 1
    return abs(sums[line, hand, int(end)] - sums[line, hand, int(start)]) / abs(end - start)


@kernel
def _cycles(sums: Floats, meets: Floats) -> Floats:
    count = len(meets)
    found = np.empty((200_000, 5))
    total = 0
    for a in range(count):
        for b in range(a + 1, count):
            for d in range(a + 1, count):
                first = _painted(sums, meets, d, a, b)
                if first < LEAST_PAINT:
                    continue
                for c in range(a + 1, count):
                    second = _painted(sums, meets, a, b, c)
                    if second < LEAST_PAINT:
                        continue
                    third, fourth = _painted(sums, meets, b, c, d), _painted(sums, meets, c, d, a)
                    share = (first + second + third + fourth) / 4
                    if min(third, fourth) >= LEAST_PAINT and share > 0.5 and total < len(found):
                        for column, value in enumerate((float(a), float(b), float(c), float(d), share)):
                            found[total, column] = value
                        total += 1
    return found[:total]


def outlines(grey: Pixels) -> Floats:
    """Convex shapes with four painted sides, as [shape, corner, (u, v)], anticlockwise."""
    lines = long_lines(grey)
    span = int(1.2 * max(grey.shape))
    points, directions = lines[:, :2], lines[:, 2:]
    normals = directions[:, ::-1] * [-1, 1]
    sines = directions @ normals.T
    with np.errstate(divide="ignore", invalid="ignore"):
        meets = ((points * normals).sum(1) - points @ normals.T) / sines
    meets[~(np.abs(sines) > 0.12)] = -2 * span
    cycles = _cycles(_paint_sums(grey, lines, span), meets + span)
    sides = cycles[np.argsort(-cycles[:, 4])[:30_000], :4].astype(int)
    corners = points[sides] + directions[sides] * meets[sides, np.roll(sides, -1, 1)][..., None]
    edges = np.roll(corners, -1, 1) - corners
    following = np.roll(edges, -1, 1)
    turns = edges[..., 0] * following[..., 1] - edges[..., 1] * following[..., 0]
    return np.ascontiguousarray(corners[(turns > 0).all(1), ::-1])
