"""Messages carry the plain types whole, and name every word that those use."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tt_core.calibration import Calibration
from tt_core.calls import Failure, Outcome, Phase
from tt_core.events import Bounce, Contact, ContactKind, Flight, Spin, TrackerUpdate
from tt_core.stamps import seconds
from tt_core.table import CORNERS_M, Side

pytest.importorskip("rclpy")

from rclpy.serialization import deserialize_message, serialize_message

from tt_core.ros import camera_messages, convert, flight_messages
from tt_core.ros.frames import Frames
from tt_msgs import msg


@pytest.mark.parametrize(
    ("message", "prefix", "words"),
    [
        (msg.Shot, "", Outcome),
        (msg.Shot, "FAILURE_", Failure),
        (msg.Shot, "SPIN_", Spin),
        (msg.Contact, "", ContactKind),
        (msg.DrillState, "", Phase),
        (msg.Table, "", Side),
    ],
)
def test_every_word_has_its_constant(message, prefix, words):
    assert tuple(getattr(message, prefix + word.upper()) for word in get_args(words)) == get_args(words)


@given(st.floats(-10, 2e9))
def test_a_time_survives_its_message(time_s):
    assert seconds(convert.stamp(time_s)) == pytest.approx(time_s, abs=1e-6, rel=0)


def test_flights_and_contacts_survive_their_message():
    path = np.array([[-0.25, 1.0, 0.5, 0.3], [0.5, -0.5, 0.25, 0.02]])
    bounce = Bounce(7, 0.5, -0.5, 0.25, (0.01, 0.02), seen=False)
    flight = Flight(7, "hit", np.array([[3, 0.25, 10.5, 20.5]]), path, (-4.0, 0.5, 1.0), "top", bounce)
    contact = Contact(7, "racket", 0.25, (1.0, 0.5, 0.3), (-4.0, 0.5, 1.0), 0.75, False, (0.1, 0.2, 0.3))
    update = TrackerUpdate(1.0, -0.5, (flight,), True, (contact,))
    sent = flight_messages.update_message(update, convert.header(1.0, "gym/table"))
    received = deserialize_message(serialize_message(sent), msg.TrajectoryArray)
    assert received.contacts[0].header.frame_id == "gym/table"
    back = flight_messages.update_of(received)
    assert replace(back, flights=()) == replace(update, flights=())
    assert (back.flights[0].path == path).all() and (back.flights[0].sightings == flight.sightings).all()
    assert replace(back.flights[0], path=path, sightings=flight.sightings) == flight


def test_frames_follow_the_namespace():
    assert Frames.of("/") == Frames("table", "camera", "camera_optical_frame")
    assert Frames.of("/club/one").table == "club/one/table"


@pytest.mark.parametrize("side", ["right", "left"])
def test_tf_and_the_camera_info_put_the_table_where_it_is_in_the_picture(side):
    corners = ((300, 250), (1000, 230), (1160, 500), (160, 540))
    table = Calibration(size=(1280, 720), corners=corners, launcher_side=side)
    links = camera_messages.transforms(table, Frames.of("/gym"), 5.0).transforms
    places_m, parent = CORNERS_M, "gym/table"
    for link in links:
        assert link.header.frame_id == parent
        turn, parent = link.transform.rotation, link.child_frame_id
        places_m = places_m - convert.xyz(link.transform.translation)
        places_m = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).inv().apply(places_m)
        assert parent != "gym/camera" or (places_m[:, 0] > 1).all()  # the table is ahead, along x
    assert parent == "gym/camera_optical_frame"
    info = camera_messages.estimated_info(table, convert.header(5.0, parent))
    scaled = places_m @ np.reshape(info.p, (3, 4))[:, :3].T
    assert scaled[:, :2] / scaled[:, 2:] == pytest.approx(table.to_picture(CORNERS_M))
