"""How much a four-sided shape in a picture looks like a table: its lines, surface and net."""

import numpy as np

from tt_camera.lines import level, paint
from tt_core.frame import Pixels
from tt_core.kernel import kernel
from tt_core.table import CORNERS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HEIGHT_M, Floats

SAMPLES = 24
# The columns that `features` returns.
LINES, WEAKEST_LINE, OVERRUN, NET, CENTRE_LINE, EVENNESS = range(6)
WEIGHTS = np.array([2.0, 0.6, -1.5, 1.0, 0.4, 1.5])


def projections(corners: Floats, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """For shapes ordered as `CORNERS_M`: a 3x4 camera matrix each, and how unlikely that camera is."""
    width, centre = max(size), np.array(size) / 2
    u, v = np.moveaxis((corners - centre) / width, 2, 0)
    x, y = (np.broadcast_to(axis, u.shape) for axis in CORNERS_M.T[:2])
    one, zero = np.ones_like(u), np.zeros_like(u)
    rows = [
        np.stack(r, -1)
        for r in (
            (x, y, one, zero, zero, zero, -u * x, -u * y),
            (zero, zero, zero, x, y, one, -v * x, -v * y),
        )
    ]
    solved = np.linalg.solve(np.concatenate(rows, 1), np.concatenate([u, v], 1)[..., None])[..., 0]
    plane = np.column_stack([solved, one[:, 0]]).reshape(-1, 3, 3)

    focals = np.geomspace(0.4, 6, 28)
    lens = np.column_stack([focals, focals, np.ones_like(focals)])[:, None]
    along, across = plane[..., 0] / lens, plane[..., 1] / lens
    lengths = np.linalg.norm(along, axis=-1), np.linalg.norm(across, axis=-1)
    skew = (along * across).sum(-1) / (lengths[0] * lengths[1])
    oddness = (
        (skew / 0.07) ** 2 + (np.log(lengths[0] / lengths[1]) / 0.07) ** 2 + np.log(focals)[:, None] ** 2
    )
    best = oddness.argmin(0), np.arange(len(corners))
    up = np.cross(along[best], across[best])
    up /= np.linalg.norm(up, axis=-1, keepdims=True)
    rise = up * np.sqrt(lengths[0] * lengths[1])[best][:, None] * lens[best[0], 0]
    matrices = np.array([[width, 0, centre[0]], [0, width, centre[1]], [0, 0, 1]]) @ np.insert(
        plane, 2, rise, 2
    )
    return matrices, oddness[best] + (up[:, 0] / 0.12) ** 2


@kernel
def _pixel(matrix: Floats, x: float, y: float, z: float) -> tuple[float, float]:
    depth = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3]
    u = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3]
    return u / depth, (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3]) / depth


@kernel
def _along(
    grey: Pixels, a: tuple[float, float], b: tuple[float, float], start: float, end: float, ridge: bool
) -> float:
    """Mean paint over part of the way from a to b, with the surface on the left or on both sides."""
    du, dv = b[0] - a[0], b[1] - a[1]
    length = np.sqrt(du**2 + dv**2) + 1e-9
    total, seen = 0.0, 0
    for step in range(SAMPLES):
        share = start + (end - start) * (step + 0.5) / SAMPLES
        u, v = a[0] + du * share, a[1] + dv * share
        found = paint(grey, u, v, dv / length, -du / length, 4.0)
        if ridge:
            found = min(found, paint(grey, u, v, -dv / length, du / length, 4.0))
        if found >= 0:
            total, seen = total + found, seen + 1
    return total / max(seen, SAMPLES / 2)


@kernel
def features(grey: Pixels, picture: Pixels, matrices: Floats) -> Floats:
    out = np.zeros((len(matrices), 6))
    colours = np.empty((3, 60))
    for index in range(len(matrices)):
        matrix, found = matrices[index], out[index]
        found[WEAKEST_LINE] = 1.0
        for side in range(4):
            a = _pixel(matrix, CORNERS_M[side, 0], CORNERS_M[side, 1], 0.0)
            b = _pixel(matrix, CORNERS_M[(side + 1) % 4, 0], CORNERS_M[(side + 1) % 4, 1], 0.0)
            share = _along(grey, a, b, 0.0, 1.0, False)
            found[LINES] += share / 4
            found[WEAKEST_LINE] = min(found[WEAKEST_LINE], share)
            # A table's lines stop at its corners. Those of half a table, or a court, run on.
            found[OVERRUN] += (
                _along(grey, a, b, -0.25, -0.05, False) + _along(grey, a, b, 1.05, 1.25, False)
            ) / 8
        for step in range(9):
            z = NET_HEIGHT_M * (0.7 + 0.06 * step)
            for x in (-0.025, 0.0, 0.025):
                tape = _along(grey, _pixel(matrix, x, -0.85, z), _pixel(matrix, x, 0.85, z), 0.0, 1.0, True)
                found[NET] = max(found[NET], tape)
        ends = _pixel(matrix, -HALF_LENGTH_M, 0.0, 0.0), _pixel(matrix, HALF_LENGTH_M, 0.0, 0.0)
        found[CENTRE_LINE] = _along(grey, ends[0], ends[1], 0.0, 1.0, True)
        for spot in range(60):
            u, v = _pixel(
                matrix, (spot // 6 - 4.5) / 5.1 * HALF_LENGTH_M, (spot % 6 - 2.5) / 3 * HALF_WIDTH_M, 0.0
            )
            for channel in range(3):
                colours[channel, spot] = level(picture[channel], u, v)
        # The colour that most of the surface shares, tried from a few spots.
        for centre in (7, 16, 43, 52):
            alike = 0
            for spot in range(60):
                apart = 0.0
                for channel in range(3):
                    apart = max(apart, abs(colours[channel, spot] - colours[channel, centre]))
                alike += apart < 14 + 0.12 * colours[1, centre]
            found[EVENNESS] = max(found[EVENNESS], alike / 60)
    return out
