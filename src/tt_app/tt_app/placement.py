"""Whether a camera is well placed, by the advice in docs/camera.md."""

import numpy as np

from tt_core.calibration import Calibration
from tt_core.table import CORNERS_M, HALF_LENGTH_M

LOWEST_M = 0.6  # above the table: the advised 0.7 m, less the error of a height found from four corners
SMALLEST_BALL_PX = 4.5
MOST_ALONG = 0.8  # cosine of the angle between the camera's view and the table's length
STROKES_M = np.array([[-1, 0, 0], [1, 0, 0]]) * (HALF_LENGTH_M + 0.5) + [0, 0, 0.3]  # where balls are hit


def advice_on(table: Calibration) -> list[str]:
    """Empty if there is nothing to improve."""
    camera = table.camera

    def shows(points_m: np.ndarray) -> bool:
        pixels = table.to_picture(points_m)
        return bool(
            (camera.depth_m(points_m) > 0).all() and (pixels >= 0).all() and (pixels < table.size).all()
        )

    advice = []
    if abs(camera.rotation[2, 0]) > MOST_ALONG:
        advice.append("The camera looks along the table, where a player hides the ball: film from the side.")
    if camera.position_m[2] < LOWEST_M:
        advice.append(
            f"The camera is {camera.position_m[2]:.1f} m above the table: raise it to 0.7 m or more."
        )
    if not shows(CORNERS_M):
        advice.append("A corner of the table is out of the picture: move the camera back, or turn it.")
    elif not shows(STROKES_M):
        advice.append("Strokes at one end are out of the picture: leave a metre in view beyond each end.")
    if camera.ball_px(np.zeros(3)) < SMALLEST_BALL_PX:
        advice.append("The ball will be very small in the picture: move the camera closer.")
    return advice
