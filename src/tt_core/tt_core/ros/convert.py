"""Messages to and from the plain types. Every number is cast here: ROS corrupts other kinds."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from tt_core.calibration import Calibration
from tt_core.events import Bounce, Contact, Detections, Flight, TrackerUpdate
from tt_core.stamps import seconds
from tt_core.table import Vector
from tt_msgs import msg

TABLE_FRAME, CAMERA_FRAME = "table", "camera"


def stamp(time_s: float) -> Time:
    whole, nanoseconds = divmod(round(max(time_s, 0.0) * 1e9), 10**9)
    return Time(sec=whole, nanosec=nanoseconds)


def header(time_s: float, frame: str = TABLE_FRAME) -> Header:
    return Header(stamp=stamp(time_s), frame_id=frame)


def floats(values: Iterable[float]) -> list[float]:
    return [float(value) for value in values]


def detections_message(detections: Detections, frame_header: Header) -> msg.DetectionArray:
    names = ("u", "v", "width", "height", "score")
    boxes = [msg.Detection(**dict(zip(names, floats(box), strict=True))) for box in detections.boxes]
    return msg.DetectionArray(
        header=frame_header, frame=detections.frame, time_s=float(detections.time_s), detections=boxes
    )


def detections_of(message: msg.DetectionArray, origin_s: float = 0.0) -> Detections:
    boxes = [(one.u, one.v, one.width, one.height, one.score) for one in message.detections]
    return Detections(message.frame, message.time_s - origin_s, np.array(boxes).reshape(-1, 5))


def bounce_message(bounce: Bounce) -> msg.Bounce:
    return msg.Bounce(
        header=header(bounce.time_s),
        ball=bounce.ball,
        x_m=float(bounce.x_m),
        y_m=float(bounce.y_m),
        sigma_m=floats(bounce.sigma_m),
        seen=bounce.seen,
    )


def _contact_message(contact: Contact) -> msg.Contact:
    return msg.Contact(
        header=header(contact.time_s),
        ball=contact.ball,
        kind=contact.kind,
        place_m=floats(contact.place_m),
        sigma_m=floats(contact.sigma_m),
        velocity_mps=floats(contact.velocity_mps),
        probability=float(contact.probability),
        seen=contact.seen,
    )


def _vector(values: Iterable[float]) -> Vector:
    x, y, z = floats(values)
    return x, y, z


def _contact_of(message: Any, origin_s: float) -> Contact:
    return Contact(
        message.ball,
        message.kind,
        seconds(message.header.stamp) - origin_s,
        _vector(message.place_m),
        _vector(message.velocity_mps),
        message.probability,
        message.seen,
        _vector(message.sigma_m),
    )


def _flight_message(flight: Flight) -> msg.Trajectory:
    return msg.Trajectory(
        ball=flight.ball,
        begins=flight.begins,
        sightings=array("d", flight.sightings.ravel()),
        path=array("d", flight.path.ravel()),
        velocity_mps=floats(flight.velocity_mps),
        spin=flight.spin or "",
        bounce=[bounce_message(flight.bounce)] if flight.bounce else [],
        ends_at_net=flight.ends_at_net,
        drop_m=floats(flight.drop_m or ()),
    )


def _flight_of(message: Any, origin_s: float) -> Flight:
    bounce = None
    for one in message.bounce:
        sigma_m = float(one.sigma_m[0]), float(one.sigma_m[1])
        bounce = Bounce(one.ball, seconds(one.header.stamp) - origin_s, one.x_m, one.y_m, sigma_m, one.seen)
    return Flight(
        message.ball,
        message.begins,
        np.reshape(message.sightings, (-1, 4)) - [0, origin_s, 0, 0],
        np.reshape(message.path, (-1, 4)) - [origin_s, 0, 0, 0],
        _vector(message.velocity_mps),
        message.spin or None,
        bounce,
        message.ends_at_net,
        (message.drop_m[0], message.drop_m[1]) if message.drop_m else None,
    )


def progress_message(progress: TrackerUpdate, frame_stamp: Time) -> msg.TrajectoryArray:
    return msg.TrajectoryArray(
        header=Header(stamp=frame_stamp, frame_id=TABLE_FRAME),
        time_s=float(progress.time_s),
        settled_s=float(progress.settled_s),
        interrupted=progress.interrupted,
        trajectories=[_flight_message(flight) for flight in progress.flights],
        contacts=[_contact_message(contact) for contact in progress.contacts],
    )


def progress_of(message: msg.TrajectoryArray, origin_s: float = 0.0) -> TrackerUpdate:
    flights = tuple(_flight_of(one, origin_s) for one in message.trajectories)
    contacts = tuple(_contact_of(one, origin_s) for one in message.contacts)
    return TrackerUpdate(
        message.time_s - origin_s, message.settled_s - origin_s, flights, message.interrupted, contacts
    )


def table_message(table: Calibration) -> msg.Table:
    message = msg.Table(
        size=list(table.size), corners=floats(np.ravel(table.corners)), launcher_side=table.launcher_side
    )
    if lens := table.lens:
        message.lens_matrix, message.lens_distortion = floats(lens.matrix), floats(lens.distortion)
        message.lens_fisheye = lens.fisheye
    return message
