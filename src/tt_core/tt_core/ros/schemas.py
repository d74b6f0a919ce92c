"""Message definitions, for recordings and viewers that must decode without this project."""

from functools import cache

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from tt_core.ros import qos
from tt_core.share import shared
from tt_msgs import msg

# Every topic that carries a result, with its type and how it is offered.
RESULTS = {
    "camera_info": (CameraInfo, qos.ANY_PICTURES),
    "table": (msg.Table, qos.LATCHED),
    "table/camera_info": (CameraInfo, qos.LATCHED),
    "/tf_static": (TFMessage, qos.STATIC_TRANSFORMS),
    "detections": (msg.DetectionArray, qos.JOURNAL),
    "trajectories": (msg.TrajectoryArray, qos.JOURNAL),
    "ball_states": (msg.BallStateArray, qos.EVENTS),
    "contacts": (msg.Contact, qos.EVENTS),
    "bounces": (msg.Bounce, qos.EVENTS),
    "shots": (msg.Shot, qos.JOURNAL),
    "score": (msg.Score, qos.LATCHED),
    "launcher/state": (msg.LauncherState, qos.LATCHED),
    "drill/state": (msg.DrillState, qos.LATCHED),
    "markers": (MarkerArray, qos.EVENTS),
    "camera_pose": (PoseStamped, qos.LATCHED),
    "/diagnostics": (DiagnosticArray, qos.EVENTS),
}


def type_name(message: type) -> str:
    return f"{message.__module__.split('.')[0]}/msg/{message.__name__}"


@cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for path in shared("tt_msgs/msg").glob("*.msg"):
        store.register(get_types_from_msg(path.read_text(), f"tt_msgs/msg/{path.stem}"))
    return store


def definition(message: type) -> str:
    return typestore().generate_msgdef(type_name(message), ros_version=2)[0]
