"""Messages to and from the plain types. Every number is cast here: ROS corrupts other kinds."""

from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header

from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.stamps import seconds
from tt_core.table import Vector
from tt_msgs import msg


def stamp(time_s: float) -> Time:
    whole, nanoseconds = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def header(time_s: float, frame: str = "") -> Header:
    """TF and RViz refuse a stamp before zero."""
    return Header(stamp=stamp(max(time_s, 0.0)), frame_id=frame)


def floats(values: Iterable[float]) -> list[float]:
    return [float(value) for value in values]


def point(place: Iterable[float]) -> Point:
    x, y, z = floats(place)
    return Point(x=x, y=y, z=z)


def vector3(values: Iterable[float]) -> Vector3:
    x, y, z = floats(values)
    return Vector3(x=x, y=y, z=z)


def xyz(message: Point | Vector3) -> Vector:
    return message.x, message.y, message.z


def detections_message(detections: Detections, frame_header: Header) -> msg.DetectionArray:
    names = ("u", "v", "width", "height", "score")
    boxes = [msg.Detection(**dict(zip(names, floats(box), strict=True))) for box in detections.boxes]
    return msg.DetectionArray(
        header=frame_header,
        frame=detections.frame,
        time=stamp(detections.time_s),
        detections=boxes,
        to_frame=[] if detections.to_frame is None else floats(detections.to_frame.flat),
        hidden=floats(detections.hidden.flat),
    )


def detections_of(message: msg.DetectionArray, origin_s: float = 0.0) -> Detections:
    boxes = [(one.u, one.v, one.width, one.height, one.score) for one in message.detections]
    return Detections(
        message.frame,
        seconds(message.time) - origin_s,
        np.array(boxes).reshape(-1, 5),
        to_frame=np.reshape(message.to_frame, (3, 3)) if len(message.to_frame) else None,
        hidden=np.reshape(message.hidden, (-1, 4)),
    )


def table_message(table: Calibration) -> msg.Table:
    message = msg.Table(
        size=list(table.size), corners=floats(np.ravel(table.corners)), launcher_side=table.launcher_side
    )
    message.side_inferred = table.side_inferred
    if lens := table.lens:
        message.lens_matrix, message.lens_distortion = floats(lens.matrix), floats(lens.distortion)
        message.lens_fisheye = lens.fisheye
    return message
