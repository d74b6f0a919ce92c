"""A ball's prediction, as viewers draw it and as the example node uses it."""

import runpy
import time
from pathlib import Path

import numpy as np
import pytest

from tt_core.events import BallState, Prediction

pytest.importorskip("rclpy")

import rclpy
from geometry_msgs.msg import PointStamped

from tt_core.ros import convert, flight_messages
from tt_core.stamps import seconds
from tt_viz.prediction_markers import predictions

BOUNCE = Prediction(7.2, 0.01, (-0.6, 0.1, 0.02), (-5.0, 0.0, -2.4), np.diag([0.04, 0.02, 0]) ** 2)
CROSSING = Prediction(7.4, 0.01, (-1.37, 0.1, 0.25), (-3.8, 0.0, 0.2), np.diag([0, 0.03, 0.01]) ** 2)


def states(*futures):
    """The stamps have jumped back, so they are 4 s behind the tracker's clock."""
    now = 7.0, (0.4, 0.1, 0.3), (-5.0, 0.0, -0.4), (0, 0, 0), np.eye(9), 1.0, 7.0
    balls = [BallState(number, *now, *future) for number, future in enumerate(futures)]
    return flight_messages.balls_message(balls, convert.header(3.0, "table"))


def test_the_path_runs_through_the_bounce_to_the_crossing_and_each_has_its_region():
    drawn = {
        marker.ns: np.array([convert.xyz(one) for one in marker.points])
        for marker in predictions(states((BOUNCE, CROSSING)))
    }
    assert drawn["predicted_bounce_path"][[0, -1]] == pytest.approx(
        np.array([(0.4, 0.1, 0.3), BOUNCE.place_m])
    )
    assert drawn["predicted_crossing_path"][[0, -1]] == pytest.approx(
        np.array([BOUNCE.place_m, CROSSING.place_m])
    )
    assert np.ptp(drawn["predicted_bounce"], axis=0) / 2 == pytest.approx([0.098, 0.049, 0], abs=1e-3)
    assert np.ptp(drawn["predicted_crossing"], axis=0) / 2 == pytest.approx([0, 0.073, 0.024], abs=1e-3)
    assert [marker.ns for marker in predictions(states((None, None)))] == ["balls"]


def test_the_example_node_aims_at_the_ball_that_will_cross():
    blocker = runpy.run_path(Path(__file__).parents[3] / "examples" / "blocker.py")["Blocker"]
    rclpy.init(args=["--ros-args", "-r", "__ns:=/example"])
    try:
        node, targets, sent = blocker(), [], states((BOUNCE, None), (BOUNCE, CROSSING))
        node.create_subscription(PointStamped, "bat_target", targets.append, 10)
        tracker, deadline = node.create_publisher(type(sent), "ball_states", 1), time.monotonic() + 60
        while not targets and time.monotonic() < deadline:
            tracker.publish(sent)
            for _ in range(2):
                rclpy.spin_once(node, timeout_sec=0.05)
        assert convert.xyz(targets[0].point) == CROSSING.place_m
        assert seconds(targets[0].header.stamp) == pytest.approx(3.4)
        node.destroy_node()
    finally:
        rclpy.shutdown()
