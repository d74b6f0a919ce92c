"""What the tracker concludes, to and from its messages."""

from typing import Any

import numpy as np
from std_msgs.msg import Header

from tt_core.events import BallState, Bounce, Contact, Flight, Prediction, TrackerUpdate
from tt_core.ros.convert import floats, header, point, stamp, vector3, xyz
from tt_core.stamps import seconds
from tt_msgs import msg


def _bounce_message(bounce: Bounce, frame: str) -> msg.Bounce:
    return msg.Bounce(
        header=header(bounce.time_s, frame),
        ball=bounce.ball,
        position=point((bounce.x_m, bounce.y_m, 0)),
        sigma=vector3((*bounce.sigma_m, 0)),
        seen=bounce.seen,
    )


def _bounce_of(message: msg.Bounce, origin_s: float) -> Bounce:
    time_s, place = seconds(message.header.stamp) - origin_s, message.position
    return Bounce(message.ball, time_s, place.x, place.y, xyz(message.sigma)[:2], message.seen)


def _contact_message(contact: Contact, frame: str) -> msg.Contact:
    return msg.Contact(
        header=header(contact.time_s, frame),
        ball=contact.ball,
        kind=contact.kind,
        position=point(contact.place_m),
        sigma=vector3(contact.sigma_m),
        velocity=vector3(contact.velocity_mps),
        probability=float(contact.probability),
        seen=contact.seen,
    )


def _contact_of(message: Any, origin_s: float) -> Contact:
    return Contact(
        message.ball,
        message.kind,
        seconds(message.header.stamp) - origin_s,
        xyz(message.position),
        xyz(message.velocity),
        message.probability,
        message.seen,
        xyz(message.sigma),
    )


def _flight_message(flight: Flight, frame: str) -> msg.Trajectory:
    return msg.Trajectory(
        ball=flight.ball,
        begins=flight.begins,
        sightings=[
            msg.Sighting(frame=int(index), time=stamp(time_s), u=u, v=v)
            for index, time_s, u, v in flight.sightings.tolist()
        ],
        path=[msg.PathPoint(time=stamp(row[0]), position=point(row[1:])) for row in flight.path.tolist()],
        velocity=vector3(flight.velocity_mps),
        spin=flight.spin or "",
        bounce=[_bounce_message(flight.bounce, frame)] if flight.bounce else [],
        ends_at_net=flight.ends_at_net,
    )


def _flight_of(message: Any, origin_s: float) -> Flight:
    sightings = [(one.frame, seconds(one.time) - origin_s, one.u, one.v) for one in message.sightings]
    path = [(seconds(one.time) - origin_s, *xyz(one.position)) for one in message.path]
    return Flight(
        message.ball,
        message.begins,
        np.reshape(sightings, (-1, 4)),
        np.reshape(path, (-1, 4)),
        xyz(message.velocity),
        message.spin or None,
        _bounce_of(message.bounce[0], origin_s) if message.bounce else None,
        message.ends_at_net,
    )


def update_message(update: TrackerUpdate, table_header: Header) -> msg.TrajectoryArray:
    frame = table_header.frame_id
    return msg.TrajectoryArray(
        header=table_header,
        time=stamp(update.time_s),
        settled=stamp(update.settled_s),
        interrupted=update.interrupted,
        launcher_side=update.launcher_side or "",
        trajectories=[_flight_message(flight, frame) for flight in update.flights],
        contacts=[_contact_message(contact, frame) for contact in update.contacts],
    )


def update_of(message: msg.TrajectoryArray, origin_s: float = 0.0) -> TrackerUpdate:
    return TrackerUpdate(
        seconds(message.time) - origin_s,
        seconds(message.settled) - origin_s,
        tuple(_flight_of(one, origin_s) for one in message.trajectories),
        message.interrupted,
        tuple(_contact_of(one, origin_s) for one in message.contacts),
        message.launcher_side or None,
    )


def _prediction_message(prediction: Prediction | None, shift_s: float) -> msg.Prediction:
    if prediction is None:
        return msg.Prediction()
    return msg.Prediction(
        expected=True,
        time=stamp(prediction.time_s + shift_s),
        time_sigma_s=float(prediction.sigma_s),
        position=point(prediction.place_m),
        velocity=vector3(prediction.velocity_mps),
        covariance=floats(prediction.covariance.ravel()),
    )


def _ball_message(ball: BallState, stamp_s: float) -> msg.BallState:
    """Its times go on the clock of the frame's stamp, which is the one that other nodes know."""
    shift_s = stamp_s - ball.time_s
    return msg.BallState(
        id=ball.ball,
        position=point(ball.place_m),
        velocity=vector3(ball.velocity_mps),
        spin=vector3(ball.spin_rad_s),
        covariance=floats(ball.covariance.ravel()),
        probability=float(ball.probability),
        last_seen=stamp(ball.seen_s + shift_s),
        bounce=_prediction_message(ball.bounce, shift_s),
        crossing=_prediction_message(ball.crossing, shift_s),
    )


def balls_message(balls: list[BallState], table_header: Header) -> msg.BallStateArray:
    stamp_s = seconds(table_header.stamp)
    return msg.BallStateArray(header=table_header, balls=[_ball_message(ball, stamp_s) for ball in balls])
