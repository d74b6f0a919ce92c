"""The camera's place and lens, as the standard messages."""

import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from tt_core.calibration import Calibration, Lens
from tt_core.ros.convert import floats, header, vector3
from tt_core.ros.frames import Frames
from tt_core.table import Floats

# Its columns are the optical frame's axes in the camera's frame, as REP 103 has them.
OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def quaternion(axes: Floats) -> Quaternion:
    x, y, z, w = floats(Rotation.from_matrix(axes).as_quat())
    return Quaternion(x=x, y=y, z=z, w=w)


def transforms(table: Calibration, frames: Frames, time_s: float) -> TFMessage:
    """From the table to the camera, and on to its optical frame."""

    def link(parent: str, child: str, origin_m: Floats, axes: Floats) -> TransformStamped:
        transform = Transform(translation=vector3(origin_m), rotation=quaternion(axes))
        return TransformStamped(header=header(time_s, parent), child_frame_id=child, transform=transform)

    camera = table.camera
    return TFMessage(
        transforms=[
            link(frames.table, frames.camera, camera.position_m, camera.rotation.T @ OPTICAL_AXES.T),
            link(frames.camera, frames.optical, np.zeros(3), OPTICAL_AXES),
        ]
    )


def camera_info(lens: Lens | None, size: tuple[int, int], optical_header: Header) -> CameraInfo:
    """With no lens it is all zeros, the convention for an uncalibrated camera."""
    info = CameraInfo(header=optical_header, width=size[0], height=size[1])
    if lens:
        lens = lens.as_standard()
        info.k, info.d, info.r = floats(lens.matrix), floats(lens.distortion), floats(np.eye(3).ravel())
        info.p = floats(np.column_stack([lens.intrinsics, np.zeros(3)]).ravel())
        pinhole_model = "rational_polynomial" if len(lens.distortion) >= 8 else "plumb_bob"
        info.distortion_model = "equidistant" if lens.fisheye else pinhole_model
    return info


def estimated_info(table: Calibration, optical_header: Header) -> CameraInfo:
    """The lens that results are worked out with, whether it was given or follows from the table."""
    lens = table.lens or Lens(matrix=tuple(floats(table.camera.intrinsics.ravel())))
    return camera_info(lens, table.size, optical_header)
