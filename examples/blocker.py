"""An example node: tells a robot at the player's end where and when to hold its bat.

It reads `ball_states` and publishes `bat_target`, a point on the end line stamped with the ball's arrival.
"""

import math

import rclpy
from geometry_msgs.msg import PointStamped
from rclpy.node import Node

from tt_msgs.msg import BallStateArray

LARGEST_SIGMA_M = 0.05  # sideways and up; a bat is 15 cm wide


class Blocker(Node):
    def __init__(self) -> None:
        super().__init__("blocker")
        self._targets = self.create_publisher(PointStamped, "bat_target", 1)
        self.create_subscription(BallStateArray, "ball_states", self._on_states, 1)  # only the newest

    def _on_states(self, states: BallStateArray) -> None:
        for ball in states.balls:
            crossing = ball.crossing
            at_our_end = crossing.expected and crossing.position.x < 0
            if at_our_end and math.sqrt(max(crossing.covariance)) < LARGEST_SIGMA_M:
                target = PointStamped(point=crossing.position)
                target.header.frame_id, target.header.stamp = states.header.frame_id, crossing.time
                self._targets.publish(target)
                place = f"y {target.point.y:+.2f} m, z {target.point.z:.2f} m"
                self.get_logger().info(f"ball {ball.id} will arrive at {place}", throttle_duration_sec=0.5)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(Blocker())
