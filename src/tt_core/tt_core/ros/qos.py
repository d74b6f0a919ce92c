"""The quality-of-service profiles, each named once."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# Short, so that a node that cannot keep up drops the oldest frames and does not fall behind.
PICTURES = QoSProfile(depth=4)
ANY_PICTURES = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
NEWEST = QoSProfile(depth=1)
EVENTS = QoSProfile(depth=500)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Every node that publishes on `/tf_static` has its own latest message.
STATIC_TRANSFORMS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# A node that starts late, or restarts, catches up on the last seconds.
JOURNAL = QoSProfile(depth=300, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# For reading one: a fast replay must not outrun a node that stalls for a moment.
WHOLE_JOURNAL = QoSProfile(depth=4000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
