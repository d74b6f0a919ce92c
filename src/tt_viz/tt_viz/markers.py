"""The scene as standard markers, for RViz and Foxglove."""

from collections.abc import Iterable

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Pose, PoseStamped
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from tt_core.calibration import Calibration
from tt_core.events import Flight
from tt_core.ros.camera_messages import quaternion
from tt_core.ros.convert import point, vector3
from tt_core.table import CORNERS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HALF_WIDTH_M, NET_HEIGHT_M, Floats
from tt_viz.board import UNSURE_WORDS, Board
from tt_viz.palette import rgb

FLIGHT_LIFE_S, BOUNCE_LIFE_S = 4, 6


def shape(
    name: str, number: int, kind: int, colour: str, size: tuple[float, ...], at: Iterable[float] = (0, 0, 0)
) -> Marker:
    red, green, blue = (value / 255 for value in rgb(colour))
    marker = Marker(ns=name, id=number % 2**31, type=kind, color=ColorRGBA(r=red, g=green, b=blue, a=1.0))
    marker.scale = vector3(size)
    marker.pose.position = point(at)
    return marker


def line(name: str, number: int, places: Floats, colour: str, width_m: float) -> Marker:
    marker = shape(name, number, Marker.LINE_STRIP, colour, (width_m, 0, 0))
    marker.points = [point(place) for place in places]
    return marker


def table() -> list[Marker]:
    top = shape("table", 0, Marker.CUBE, "table", (2 * HALF_LENGTH_M, 2 * HALF_WIDTH_M, 0.03), (0, 0, -0.016))
    net = shape(
        "net", 0, Marker.CUBE, "miss", (0.006, 2 * NET_HALF_WIDTH_M, NET_HEIGHT_M), (0, 0, NET_HEIGHT_M / 2)
    )
    net.color.a = 0.6
    return [top, net, line("table", 1, CORNERS_M[[0, 1, 2, 3, 0]], "ball", 0.015)]


def camera(calibration: Calibration) -> Marker:
    """A small pyramid with its tip at the lens."""
    lens = calibration.camera
    corners = lens.position_m + 0.3 * lens.rays(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * calibration.size)
    return line(
        "camera", 0, np.vstack([corners, lens.position_m])[[4, 0, 1, 4, 2, 1, 2, 3, 4, 3, 0]], "miss", 0.01
    )


def camera_pose(calibration: Calibration, header: Header) -> PoseStamped:
    lens = calibration.camera
    pose = Pose(position=point(lens.position_m), orientation=quaternion(lens.rotation.T))
    return PoseStamped(header=header, pose=pose)


def flight(solved: Flight, number: int) -> list[Marker]:
    markers = [
        line(
            "flights",
            number,
            solved.path[:, 1:],
            "incorrect_landing" if solved.begins == "hit" else "ball",
            0.012,
        )
    ]
    markers[0].lifetime = Duration(sec=FLIGHT_LIFE_S)
    if bounce := solved.bounce:
        markers.append(
            shape("bounces", number, Marker.SPHERE, "ball", (0.03,) * 3, (bounce.x_m, bounce.y_m, 0))
        )
        markers[1].lifetime = Duration(sec=BOUNCE_LIFE_S)
    return markers


def landings(board: Board, drawn_before: int) -> list[Marker]:
    """An unsure one is faint. Those left over from the last drawing are taken away."""
    drawn = []
    for number, (x_m, y_m, colour, unsure) in enumerate(board.landings):
        drawn.append(shape("landings", number, Marker.SPHERE, colour, (0.07,) * 3, (x_m, y_m, 0)))
        drawn[-1].color.a = 0.35 if unsure else 1.0
    gone = range(len(drawn), drawn_before)
    return drawn + [Marker(ns="landings", id=number, action=Marker.DELETE) for number in gone]


def score(board: Board) -> Marker:
    marker = shape("score", 0, Marker.TEXT_VIEW_FACING, "ball", (0, 0, 0.18), (0, 0, 1.0))
    marker.text = f"{board.score}\n{UNSURE_WORDS}" if board.unsure else board.score
    return marker
