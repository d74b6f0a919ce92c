"""Each ball in flight and where it is going, as markers that fade unless they are drawn again."""

import numpy as np
from builtin_interfaces.msg import Duration
from visualization_msgs.msg import Marker

from tt_core.ros.convert import xyz
from tt_core.stamps import seconds
from tt_core.table import BALL_RADIUS_M, Floats
from tt_msgs.msg import BallState, BallStateArray, Prediction
from tt_viz.markers import line, shape

LIFE_NS = 100_000_000
REGION_SIGMAS = 2.448  # an ellipse of this many standard deviations holds 95%
LINE_M = 0.008
STEPS = 12  # of an arc; an ellipse has twice as many


def _arc(start_m: Floats, duration_s: float, end: Prediction) -> Floats:
    """The parabola that arrives as predicted. Over one flight it is close to the true path."""
    end_m, before_m = np.array(xyz(end.position)), np.array(xyz(end.velocity)) * duration_s
    to_go = np.linspace(1, 0, STEPS + 1)[:, None]
    return end_m - before_m * to_go + (start_m - end_m + before_m) * to_go**2


def _region(prediction: Prediction) -> Floats:
    """It lies in the plane that is met, across which the prediction has no spread."""
    variances, axes = np.linalg.eigh(np.reshape(prediction.covariance, (3, 3)))
    half_axes_m = axes[:, 1:] * REGION_SIGMAS * np.sqrt(variances[1:].clip(0))
    angles = np.linspace(0, 2 * np.pi, 2 * STEPS + 1)
    return xyz(prediction.position) + np.column_stack([np.cos(angles), np.sin(angles)]) @ half_axes_m.T


def _ball(ball: BallState, now_s: float) -> list[Marker]:
    place_m = np.array(xyz(ball.position))
    drawn = [shape("balls", ball.id, Marker.SPHERE, "ball", (2 * BALL_RADIUS_M,) * 3, place_m)]
    named = {"predicted_bounce": ball.bounce, "predicted_crossing": ball.crossing}
    for name, prediction in sorted(named.items(), key=lambda item: seconds(item[1].time)):
        if prediction.expected:
            arc_m = _arc(place_m, seconds(prediction.time) - now_s, prediction)
            drawn.append(line(f"{name}_path", ball.id, arc_m, "unsure", LINE_M))
            drawn.append(line(name, ball.id, _region(prediction), "valid", LINE_M))
            place_m, now_s = arc_m[-1], seconds(prediction.time)
    return drawn


def predictions(states: BallStateArray) -> list[Marker]:
    drawn = [marker for ball in states.balls for marker in _ball(ball, seconds(states.header.stamp))]
    for marker in drawn:
        marker.lifetime = Duration(nanosec=LIFE_NS)
    return drawn
