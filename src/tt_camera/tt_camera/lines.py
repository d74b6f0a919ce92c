"""Straight lines in a picture, and the four-sided shapes whose edges are painted like a table's."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import Floats

Indices = NDArray[np.int64]

MOST_SEGMENTS = 1200
MOST_SHAPES = 400_000
LEAST_PAINT = 0.3  # share of a side; players hide the rest
SHORTEST_SIDE_PX = 18
REACH_PX = 4.0  # from a line to what lies beside it
HIDDEN_LENGTHS = 1 / LEAST_PAINT - 1  # how far a side may run on past the part of it that shows
UNSEEN_PAINT = 0.35  # what a place outside the picture counts for


@kernel
def _joined(ends: Floats, lengths: Floats, reach: float) -> Floats:
    """Lets each segment in turn gather the later ones that continue it within `reach` of its lengths."""
    spare = np.ones(len(ends), np.bool_)
    lines = np.empty((len(ends), 6))
    members = np.empty(len(ends), np.int64)
    total = 0
    for seed in range(len(ends)):
        if not spare[seed]:
            continue
        u, v = (ends[seed, 0, 0] + ends[seed, 1, 0]) / 2, (ends[seed, 0, 1] + ends[seed, 1, 1]) / 2
        du, dv = 2 * (ends[seed, 1, 0] - u) / lengths[seed], 2 * (ends[seed, 1, 1] - v) / lengths[seed]
        count, mass, su, sv, suu, suv, svv = 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
        for other in range(seed, len(ends)):
            au, av = ends[other, 0, 0] - u, ends[other, 0, 1] - v
            bu, bv = ends[other, 1, 0] - u, ends[other, 1, 1] - v
            along_a, along_b = abs(au * du + av * dv), abs(bu * du + bv * dv)
            off = max(abs(av * du - au * dv) - 0.008 * along_a, abs(bv * du - bu * dv) - 0.008 * along_b)
            if spare[other] and off < 2.2 and min(along_a, along_b) < reach * lengths[seed]:
                spare[other], members[count], count = False, other, count + 1
                for share in (0.2, 0.8):  # two points with the spread of the whole segment
                    pu, pv, weight = au + share * (bu - au), av + share * (bv - av), lengths[other]
                    mass, su, sv = mass + weight, su + weight * pu, sv + weight * pv
                    suu, suv, svv = suu + weight * pu * pu, suv + weight * pu * pv, svv + weight * pv * pv
        angle = np.arctan2(2 * (suv - su * sv / mass), suu - svv - (su * su - sv * sv) / mass) / 2
        u, v, du, dv = u + su / mass, v + sv / mass, np.cos(angle), np.sin(angle)
        start, end = 0.0, 0.0
        for member in members[:count]:
            for tip in range(2):
                along = (ends[member, tip, 0] - u) * du + (ends[member, tip, 1] - v) * dv
                start, end = min(start, along), max(end, along)
        for column, value in enumerate((u, v, du, dv, start, end)):
            lines[total, column] = value
        total += 1
    return lines[:total]


def segments(grey: Pixels) -> Floats:
    """The picture's straight stretches of edge, as [segment, end, (u, v)], longest first."""
    found = cv2.createLineSegmentDetector().detect(grey)[0]
    ends = np.empty((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    return ends[np.argsort(-lengths)[: min(int((lengths > 10).sum()), MOST_SEGMENTS)]]


def long_lines(ends: Floats) -> Floats:
    """Segments joined, as rows of (u, v, du, dv, start, end): a point, a direction and what shows."""
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    # A long reach bridges a player, but may tie an edge to something behind it that happens to line up.
    lines = np.unique(np.concatenate([_joined(ends, lengths, reach) for reach in (1.0, 5.0)]), axis=0)
    return lines[np.argsort(lines[:, 4] - lines[:, 5])]


@kernel
def level(grey: Pixels, u: float, v: float) -> float:
    row, column = min(max(int(v + 0.5), 0), grey.shape[0] - 1), min(max(int(u + 0.5), 0), grey.shape[1] - 1)
    return float(grey[row, column])


@kernel
def ramp(value: float, low: float, high: float) -> float:
    """0 up to `low`, rising to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


@kernel
def paint(grey: Pixels, u: float, v: float, in_u: float, in_v: float) -> float:
    """How much a place looks like a table's line, from 0 to 1, or -1 outside the picture.

    A line is lighter than the surface, which lies toward (in_u, in_v), and mostly than what is beyond.
    """
    if not (0 <= u < grey.shape[1] and 0 <= v < grey.shape[0]):
        return -1.0
    line = 0.0
    for step in range(-1, 2):
        line = max(line, level(grey, u + step * in_u, v + step * in_v))
    reach_u, reach_v = REACH_PX * in_u, REACH_PX * in_v
    beside = level(grey, u + reach_u, v + reach_v)
    inside = (beside + min(beside, level(grey, u + 2 * reach_u, v + 2 * reach_v))) / 2
    outside = level(grey, u - reach_u, v - reach_v)
    ridge = ramp(line - inside, 5, 27) * (0.55 + 0.45 * ramp(line - outside, 3, 18))
    # White barely shows on a pale or glaring surface, whose own edge then stands in for the line.
    return max(ridge, 0.55 * ramp(inside, 120, 170) * ramp(inside - outside, 15, 45))


@kernel
def _paint_sums(grey: Pixels, lines: Floats, span: int) -> Floats:
    """Running totals of paint along each line, with the surface on its right."""
    sums = np.zeros((len(lines), 2 * span + 1))
    for index in range(len(lines)):
        u, v, du, dv = lines[index, 0], lines[index, 1], lines[index, 2], lines[index, 3]
        hidden = HIDDEN_LENGTHS * (lines[index, 5] - lines[index, 4])
        first, last = (
            max(int(lines[index, 4] - hidden) - 1, -span),
            min(int(lines[index, 5] + hidden) + 1, span),
        )
        for step in range(first, last):
            seen = paint(grey, u + step * du, v + step * dv, -dv, du)
            sums[index, span + step + 1] = sums[index, span + step] + (seen if seen >= 0 else UNSEEN_PAINT)
    return sums


@kernel
def _painted(sums: Floats, lines: Floats, line: int, start: float, end: float) -> float:
    """The painted share of a side that runs along `line`, or 0 if too little of it is that line's."""
    shown = min(end, lines[line, 5]) - max(start, lines[line, 4])
    if end - start < SHORTEST_SIDE_PX or shown < LEAST_PAINT * (end - start):
        return 0.0
    span = sums.shape[1] // 2
    return (sums[line, int(span + end)] - sums[line, int(span + start)]) / (end - start)


@kernel
def _cycles(sums: Floats, lines: Floats, meets: Floats, firsts: Indices, turns: Indices) -> Indices:
    """Rows of four lines that close a shape. Line `a` can turn into `turns[firsts[a]:firsts[a + 1]]`."""
    found = np.empty((MOST_SHAPES, 4), np.int64)
    total = 0
    for a in range(len(lines)):
        for b in turns[firsts[a] : firsts[a + 1]]:
            if b < a:
                continue
            for c in turns[firsts[b] : firsts[b + 1]]:
                second = _painted(sums, lines, b, meets[b, a], meets[b, c]) if c > a else 0.0
                if second < LEAST_PAINT:
                    continue
                for d in turns[firsts[c] : firsts[c + 1]]:
                    if (
                        d < a
                        or np.isnan(meets[a, d])
                        or lines[d, 2] * lines[a, 3] < lines[d, 3] * lines[a, 2]
                    ):
                        continue
                    third = _painted(sums, lines, c, meets[c, b], meets[c, d])
                    if third < LEAST_PAINT:
                        continue
                    first = _painted(sums, lines, a, meets[a, d], meets[a, b])
                    fourth = _painted(sums, lines, d, meets[d, c], meets[d, a])
                    share = (first + second + third + fourth) / 4
                    if min(first, fourth) >= LEAST_PAINT and share > 0.45 and total < len(found):
                        found[total, 0], found[total, 1], found[total, 2], found[total, 3] = a, b, c, d
                        total += 1
    return found[:total]


def outlines(grey: Pixels, ends: Floats) -> Floats:
    """Convex shapes with four painted sides, as [shape, corner, (u, v)], anticlockwise, from `segments`."""
    lines = long_lines(ends)
    # Each line both ways, as the surface may lie on either side of it. Long lines stay first.
    lines = np.stack([lines, lines[:, [0, 1, 2, 3, 5, 4]] * [1, 1, -1, -1, -1, -1]], 1).reshape(-1, 6)
    span = int(1.2 * max(grey.shape))
    sums = _paint_sums(grey, lines, span)
    rows, (starts, ends) = np.arange(len(lines)), (span + lines[:, 4:].T).astype(int)
    painted = sums[rows, ends] - sums[rows, starts] > LEAST_PAINT * SHORTEST_SIDE_PX
    lines, sums = lines[painted], sums[painted]

    points, directions, starts, ends = lines[:, :2], lines[:, 2:4], lines[:, 4:5], lines[:, 5:]
    normals = directions[:, ::-1] * [-1, 1]
    sines = directions @ normals.T
    with np.errstate(divide="ignore", invalid="ignore"):
        meets = ((points * normals).sum(1) - points @ normals.T) / sines
    # A corner is near what shows of both its lines, which spares trying each line with all the others.
    hidden = HIDDEN_LENGTHS * (ends - starts)
    near = (meets > np.maximum(starts - hidden, -span)) & (meets < np.minimum(ends + hidden, span))
    corner = near & near.T & (np.abs(sines) > 0.1)
    meets[~corner] = np.nan
    before, turns = np.nonzero(corner & (sines < 0) & (meets > starts) & (meets < ends).T)
    firsts = np.searchsorted(before, np.arange(len(lines) + 1))
    sides = _cycles(sums, lines, meets, firsts, np.ascontiguousarray(turns))
    corners = points[sides] + directions[sides] * meets[sides, np.roll(sides, -1, 1)][..., None]
    return np.ascontiguousarray(corners[:, ::-1])
