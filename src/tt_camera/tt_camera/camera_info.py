"""The lens that a `sensor_msgs/CameraInfo` describes, live or out of a bag."""

import re
from typing import Any

import numpy as np

from tt_camera.lens import lens_of
from tt_core.calibration import Lens
from tt_core.errors import InputError

NO_DISTORTION = (0.0,) * 5


def is_rectified(topic: str) -> bool:
    """As image_proc names them: `image_rect`, `image_rect_color`."""
    return bool({"rect", "rectified"} & set(re.split("[/_]", topic)))


def lens_from(info: Any, topic: str, size: tuple[int, int]) -> Lens | None:
    """For pictures of `size` on `topic`; None for a camera that is not calibrated.

    The message describes the whole sensor's raw picture. `roi` and `binning` say what became of it.
    """
    if is_rectified(topic):
        matrix, distortion, model = np.reshape(info.p, (3, 4))[:, :3], NO_DISTORTION, "plumb_bob"
    else:
        matrix, distortion, model = np.reshape(info.k, (3, 3)), tuple(info.d), info.distortion_model
    if not (matrix[0, 0] > 0 and distortion and info.width and info.height):
        return None
    binning = np.array([info.binning_x or 1, info.binning_y or 1])
    window = np.array([info.roi.width or info.width, info.roi.height or info.height]) // binning
    to_window = np.diag([*1 / binning, 1.0])
    to_window[:2, 2] = (0.5 - np.array([info.roi.x_offset, info.roi.y_offset])) / binning - 0.5
    width, height = np.maximum(window, 1).tolist()
    try:
        return lens_of((to_window @ matrix).ravel().tolist(), distortion, model, (width, height), size)
    except InputError as error:
        raise InputError(
            f"the CameraInfo of {topic} does not fit: {error}; calibrate again, or give a camera_info file"
        ) from None
