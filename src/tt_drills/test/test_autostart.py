"""A drill that starts by itself and the scoring must agree on whether a new game has begun."""

import time

import pytest

rclpy = pytest.importorskip("rclpy")


@pytest.mark.parametrize(("calls_at_first", "phase"), [([], "idle"), ([1], "paused")])
def test_a_call_that_is_heard_late_does_not_turn_a_new_game_into_the_old_one(calls_at_first, phase):
    from tt_core.ros import qos
    from tt_drills.node import DrillNode
    from tt_msgs.msg import DrillState, Score

    rclpy.init(args=["--ros-args", "-p", "autostart:=true", "-r", "__ns:=/autostart"])
    try:
        node, states = DrillNode(), []
        node.create_subscription(DrillState, "drill/state", states.append, qos.JOURNAL)
        scores, deadline = node.create_publisher(Score, "score", qos.LATCHED), time.monotonic() + 60
        for call_ids, heard in ((calls_at_first, 1), ([1, 2], 4)):
            scores.publish(Score(call_ids=call_ids))
            while len(states) < heard:
                assert time.monotonic() < deadline, "timed out"
                rclpy.spin_once(node, timeout_sec=0.05)
        assert {state.phase for state in states} == {phase}
        node.destroy_node()
    finally:
        rclpy.shutdown()
