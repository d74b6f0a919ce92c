"""What it costs a hypothesis that its ball went undetected."""

import math

from tt_core.kernel import kernel
from tt_core.table import HALF_LENGTH_M, HALF_WIDTH_M, Floats
from tt_tracker.hypothesis import Record, X, Y, Z

PLAYER_X_M, PLAYER_REACH_M, PLAYER_TOP_M = 2.1, 0.9, 1.0  # the space in which a player stands


@kernel
def project(matrix: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    """The pixel and the depth."""
    depth = max(matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z + matrix[2, 3], 0.05)
    return (
        (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3]) / depth,
        (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3]) / depth,
        depth,
    )


@kernel
def is_behind_table(one: Record, model: Record) -> bool:
    x, y, z = one.mean[X], one.mean[Y], one.mean[Z]
    if z >= 0:
        return False
    share = z / (z - model.camera_z_m)  # of the way to the camera, where the ray meets the plane
    return (
        abs(x + share * (model.camera_x_m - x)) < HALF_LENGTH_M
        and abs(y + share * (model.camera_y_m - y)) < HALF_WIDTH_M
    )


@kernel
def _may_be_behind_player(one: Record, model: Record) -> bool:
    x, y, z = one.mean[X], one.mean[Y], one.mean[Z]
    dx, dy, dz = model.camera_x_m - x, model.camera_y_m - y, model.camera_z_m - z
    for player_m in (-PLAYER_X_M, PLAYER_X_M):
        share = max(((player_m - x) * dx - y * dy) / (dx**2 + dy**2), 0.0)
        if math.hypot(x + share * dx - player_m, y + share * dy) < PLAYER_REACH_M:
            return z + share * dz < PLAYER_TOP_M
    return False


@kernel
def visibility(one: Record, matrix: Floats, model: Record) -> float:
    """How much a missed detection counts against a ball here, from 0 to 1."""
    u, v, _ = project(matrix, one.mean[X], one.mean[Y], one.mean[Z])
    if not (0 < u < model.width_px and 0 < v < model.height_px) or is_behind_table(one, model):
        return 0.0
    return model.behind_player if _may_be_behind_player(one, model) else 1.0


@kernel
def log_unseen(gap_s: float, model: Record) -> float:
    """The log probability that a ball in plain view goes undetected in every frame of a gap."""
    frames = max(gap_s / model.interval_s, 0.0)
    if frames < 1:
        return frames * math.log(model.miss_share)
    return math.log(model.miss_share / (1 + (gap_s - model.interval_s) / model.gap_s))
