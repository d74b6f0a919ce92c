"""How much a four-sided shape in a picture looks like a table: its lines, surface and net."""

import numpy as np

from tt_camera.lines import REACH_PX, level, paint, ramp
from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import CORNERS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HALF_WIDTH_M, NET_HEIGHT_M, Floats

Point = tuple[float, float]

SAMPLES = 24  # along a line
ROWS, COLUMNS = 10, 6  # of spots on the surface
FOCALS = np.geomspace(0.35, 7, 24)  # in picture widths
# The columns that `outline_features` and `net_features` return.
LINES, WEAKEST_LINE, OVERRUN, RIM, EVENNESS, SMOOTHNESS = range(6)
NET, CENTRE_LINE = range(2)
# Each feature is a share from 0 to 1. The weights make a table in full view score nearly 6.
OUTLINE_WEIGHTS = np.array([2.0, 0.6, -1.5, 0.6, 0.8, 0.8])
NET_WEIGHTS = np.array([1.0, 0.6])
ODDNESS_WEIGHT, ENDLESS_WEIGHT = -0.05, -5.0
MOST_OVERRUN, LEAST_RIM = 0.3, 0.4  # of real tables
TAPE_GREYS, CENTRE_LINE_GREYS = 25.0, 10.0  # the contrast at which each is plain to see
TAPE_END_M = 0.15
TAPE_HEIGHTS_M, TAPE_OFFSETS_M = (0.138, 0.148), (-0.015, 0.0, 0.015)  # a net may sag, and stand askew


@kernel
def _cameras(corners: Floats) -> tuple[Floats, Floats]:
    """As `projections`, for corners in picture widths from the picture's centre."""
    matrices, oddness = np.zeros((len(corners), 3, 4)), np.full(len(corners), np.inf)
    lens_oddness = ((np.log(FOCALS) - 0.1) / 0.6) ** 2
    for index in range(len(corners)):
        shape, matrix = corners[index], matrices[index]
        # The diagonals cross at the table's centre, and are cut in the ratio of their ends' depths.
        au, av = shape[2, 0] - shape[0, 0], shape[2, 1] - shape[0, 1]
        bu, bv = shape[3, 0] - shape[1, 0], shape[3, 1] - shape[1, 1]
        cu, cv = shape[1, 0] - shape[0, 0], shape[1, 1] - shape[0, 1]
        first, second = (cu * bv - cv * bu) / (au * bv - av * bu), (cu * av - cv * au) / (au * bv - av * bu)
        for corner, depth in enumerate((1 - first, 1 - second, first, second)):
            for row, value in enumerate((shape[corner, 0], shape[corner, 1], 1.0)):
                matrix[row, 0] += depth * value / (2 * CORNERS_M[corner, 0])
                matrix[row, 1] += depth * value / (2 * CORNERS_M[corner, 1])
                matrix[row, 3] += depth * value / 2
        xu, xv, yu, yv = matrix[0, 0], matrix[1, 0], matrix[0, 1], matrix[1, 1]
        for lens, focal in enumerate(FOCALS):
            xw, yw = matrix[2, 0] * focal, matrix[2, 1] * focal
            along, across = xu * xu + xv * xv + xw * xw, yu * yu + yv * yv + yw * yw
            skew, stretch = xu * yu + xv * yv + xw * yw, (along - across) / 2
            up_u, up_v, up_w = xv * yw - xw * yv, xw * yu - xu * yw, xu * yv - xv * yu
            area = up_u * up_u + up_v * up_v + up_w * up_w
            # The table's axes are square and of one scale, and the camera is near level.
            odd = ((skew**2 + stretch**2) / 0.07**2 + up_u**2 / 0.1**2) / area + lens_oddness[lens]
            if odd < oddness[index]:
                oddness[index], scale = odd, area**-0.25
                matrix[0, 2], matrix[1, 2], matrix[2, 2] = up_u * scale, up_v * scale, up_w * scale / focal
    return matrices, oddness


def projections(corners: Floats, size: tuple[int, int], aspect: float = 1.0) -> tuple[Floats, Floats]:
    """For shapes ordered as `CORNERS_M`: a 3x4 camera matrix each, and how unlikely that camera is."""
    unit_px, centre = max(size[0] / aspect, size[1]) * np.array([aspect, 1]), np.array(size) / 2
    matrices, oddness = _cameras((corners - centre) / unit_px)
    matrices[:, :2] = unit_px[:, None] * matrices[:, :2] + centre[:, None] * matrices[:, 2:]
    return matrices, oddness


@kernel
def _pixel(matrix: Floats, x: float, y: float, z: float) -> Point:
    depth = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3]
    u = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3]
    return u / depth, (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3]) / depth


@kernel
def _side(matrix: Floats, side: int) -> tuple[Point, Point]:
    after = (side + 1) % 4
    return (
        _pixel(matrix, CORNERS_M[side, 0], CORNERS_M[side, 1], 0.0),
        _pixel(matrix, CORNERS_M[after, 0], CORNERS_M[after, 1], 0.0),
    )


@kernel
def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])


@kernel
def _left(a: Point, b: Point) -> Point:
    """The unit vector to the left of the way from a to b, where a side has its surface."""
    length = np.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2) + 1e-9
    return (b[1] - a[1]) / length, (a[0] - b[0]) / length


@kernel
def _mean_paint(grey: Pixels, a: Point, b: Point, samples: int) -> float:
    in_u, in_v = _left(a, b)
    total, seen = 0.0, 0
    for step in range(samples):
        u, v = _between(a, b, (step + 0.5) / samples)
        found = paint(grey, u, v, in_u, in_v)
        if found >= 0:
            total, seen = total + found, seen + 1
    return total / max(seen, samples / 2)


@kernel
def side_paint(grey: Pixels, shapes: Floats, side: int) -> Floats:
    out = np.empty(len(shapes))
    for index in range(len(shapes)):
        a, b = shapes[index, side], shapes[index, (side + 1) % 4]
        out[index] = _mean_paint(grey, (a[0], a[1]), (b[0], b[1]), SAMPLES)
    return out


@kernel
def _unlike(planes: Pixels, a: Point, b: Point) -> float:
    """How far two places differ in colour: 1 is as much as the light varies over one surface."""
    apart = lightest = 0.0
    for plane in range(3):
        here, there = level(planes[plane], a[0], a[1]), level(planes[plane], b[0], b[1])
        apart, lightest = max(apart, abs(here - there)), max(lightest, here)
    return apart / (10 + 0.12 * lightest)


@kernel
def _spot(matrix: Floats, row: int, column: int) -> Point:
    x, y = (2 * row + 1) / ROWS - 1, (2 * column + 1) / COLUMNS - 1
    return _pixel(matrix, x * HALF_LENGTH_M, y * HALF_WIDTH_M, 0.0)


@kernel
def _smoothness(planes: Pixels, matrix: Floats, row_step: int) -> float:
    """The share of neighbouring spots that are alike. Glare changes a surface's colour, but gently."""
    total, count = 0.0, 0
    for row in range(0, ROWS, row_step):
        for column in range(COLUMNS - 1):
            change = _unlike(planes, _spot(matrix, row, column), _spot(matrix, row, column + 1))
            total, count = total + 1 - ramp(change, 0.25, 0.75), count + 1
    return total / count


@kernel
def rough_smoothness(planes: Pixels, matrices: Floats) -> Floats:
    """A quick test that sets aside the many shapes among railings and crowds."""
    out = np.empty(len(matrices))
    for index in range(len(matrices)):
        out[index] = _smoothness(planes, matrices[index], 3)
    return out


@kernel
def outline_features(grey: Pixels, planes: Pixels, matrices: Floats) -> Floats:
    out = np.zeros((len(matrices), 6))
    for index in range(len(matrices)):
        matrix, found = matrices[index], out[index]
        found[WEAKEST_LINE] = 1.0
        for side in range(4):
            a, b = _side(matrix, side)
            share = _mean_paint(grey, a, b, SAMPLES)
            found[LINES] += share / 4
            found[WEAKEST_LINE] = min(found[WEAKEST_LINE], share)
            # A table's lines stop at its corners. Those of half a table, or a court, run on.
            for start in (-0.25, 1.05):
                found[OVERRUN] += _mean_paint(grey, _between(a, b, start), _between(a, b, start + 0.2), 6) / 8
            # So does its surface, where a truss or a line on the floor has one colour on both sides.
            in_u, in_v = _left(a, b)
            for step in range(8):
                u, v = _between(a, b, (step + 0.5) / 8)
                inside = u + REACH_PX * in_u, v + REACH_PX * in_v
                outside = u - REACH_PX * in_u, v - REACH_PX * in_v
                found[RIM] += ramp(_unlike(planes, inside, outside), 0.4, 1.2) / 32
        # The colour that most of the surface shares, tried from a spot in each quarter.
        for quarter in range(4):
            tried, alike = _spot(matrix, 1 + 7 * (quarter // 2), 1 + 3 * (quarter % 2)), 0.0
            for spot in range(ROWS * COLUMNS):
                alike += _unlike(planes, tried, _spot(matrix, spot // COLUMNS, spot % COLUMNS)) < 1
            found[EVENNESS] = max(found[EVENNESS], alike / (ROWS * COLUMNS))
        found[SMOOTHNESS] = _smoothness(planes, matrix, 1)
    return out


def outline_scores(grey: Pixels, planes: Pixels, matrices: Floats) -> Floats:
    found = outline_features(grey, planes, matrices)
    # A cell of a lattice has perfect lines and a plain inside, which must not make up for having no end.
    endless = np.maximum(found[:, OVERRUN] - MOST_OVERRUN, 0) + np.maximum(LEAST_RIM - found[:, RIM], 0)
    return np.asarray(found @ OUTLINE_WEIGHTS + ENDLESS_WEIGHT * endless)


@kernel
def _ridge(grey: Pixels, matrix: Floats, a: Point, b: Point, plain_greys: float) -> float:
    """The share of the way from a to b that is a light line.

    What lies on one of the table's edges is left out, or the far edge of a table taken the wrong way
    round would count a second time as its net.
    """
    left_u, left_v = _left(a, b)
    total, seen = 0.0, 0
    for step in range(SAMPLES):
        u, v = _between(a, b, (step + 0.5) / SAMPLES)
        counts = 0 <= u < grey.shape[1] and 0 <= v < grey.shape[0]
        for side in range(4):
            start, end = _side(matrix, side)
            in_u, in_v = _left(start, end)
            across = (u - start[0]) * in_u + (v - start[1]) * in_v
            within = (u - start[0]) * (u - end[0]) + (v - start[1]) * (v - end[1]) < 0
            counts = counts and not (within and abs(across) < 3)
        if counts:
            line = 0.0
            for shift in range(-1, 2):
                line = max(line, level(grey, u + shift * left_u, v + shift * left_v))
            beside = max(
                level(grey, u + REACH_PX * left_u, v + REACH_PX * left_v),
                level(grey, u - REACH_PX * left_u, v - REACH_PX * left_v),
            )
            # The paler the ground, the less a white line can stand out from it.
            plain = plain_greys * (1 - 0.6 * ramp(beside, 110, 190))
            total, seen = total + ramp(line - beside, plain / 5, plain), seen + 1
    return total / max(seen, SAMPLES / 4)


@kernel
def net_features(grey: Pixels, matrices: Floats) -> Floats:
    out = np.zeros((len(matrices), 2))
    for index in range(len(matrices)):
        matrix, found = matrices[index], out[index]
        # Nets sag and stand a little off the middle, and the camera's vertical is rough.
        for step in range(9):
            z = NET_HEIGHT_M * (0.7 + 0.06 * step)
            for x in (-0.025, 0.0, 0.025):
                tape = _ridge(
                    grey, matrix, _pixel(matrix, x, -0.88, z), _pixel(matrix, x, 0.88, z), TAPE_GREYS
                )
                found[NET] = max(found[NET], tape)
        ends = _pixel(matrix, -HALF_LENGTH_M, 0.0, 0.0), _pixel(matrix, HALF_LENGTH_M, 0.0, 0.0)
        found[CENTRE_LINE] = _ridge(grey, matrix, ends[0], ends[1], CENTRE_LINE_GREYS)
    return out


def tape_fit(grey: Pixels, matrix: Floats) -> float:
    """From 0 to 1: how plainly the net's tape lies where this camera puts it, and ends there.

    Seen edge-on, only its ends show how high it is.
    """

    def shown(x_m: float, z_m: float, from_m: float, to_m: float) -> float:
        ends = _pixel(matrix, x_m, from_m, z_m), _pixel(matrix, x_m, to_m, z_m)
        return _ridge(grey, matrix, *ends, TAPE_GREYS)

    def ends_there(x_m: float, z_m: float, way: int) -> float:
        inner_m, post_m, outer_m = way * (NET_HALF_WIDTH_M + np.array([-TAPE_END_M, 0, TAPE_END_M]))
        return shown(x_m, z_m, inner_m, post_m) - shown(x_m, z_m, post_m, outer_m)

    def fit(x_m: float, z_m: float) -> float:
        ends = sum(ends_there(x_m, z_m, way) for way in (-1, 1))
        return (shown(x_m, z_m, -HALF_WIDTH_M, HALF_WIDTH_M) + ends) / 3

    return max(0.0, *(fit(x_m, z_m) for x_m in TAPE_OFFSETS_M for z_m in TAPE_HEIGHTS_M))
