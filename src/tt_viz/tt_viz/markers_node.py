"""The markers node: the 3D scene, the camera's pose and the annotated picture. Idle unless watched."""

from collections import deque
from itertools import count

import numpy as np
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import CompressedImage, Image
from visualization_msgs.msg import Marker, MarkerArray

from tt_core.calibration import Calibration, table_of
from tt_core.calls import Shot
from tt_core.images import to_bgr
from tt_core.ros import call_messages, convert, flight_messages, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.ros.pictures import image_message, jpeg_message
from tt_core.stamps import seconds
from tt_msgs import msg
from tt_viz import markers, overlay
from tt_viz.board import live_board
from tt_viz.prediction_markers import predictions

PREDICTION_PERIOD_S = 0.03


class MarkersNode(TableNode):
    def __init__(self) -> None:
        super().__init__("markers", gives_way=True)
        self._table: Calibration | None = None
        self._score = msg.Score()
        self._shots: dict[int, Shot] = {}  # by id
        self._landings_drawn = 0
        self._sightings: deque[tuple[float, float, float]] = deque(maxlen=200)
        self._numbers = count()
        self._header = convert.header(0.0, self.frames.table)
        self._predicted_s = 0.0
        self._markers = self.create_publisher(MarkerArray, "markers", qos.EVENTS)
        self._pose = self.create_publisher(PoseStamped, "camera_pose", qos.LATCHED)
        self._pictures = {
            image_message: self.create_publisher(Image, "annotated", qos.PICTURES),
            jpeg_message: self.create_publisher(CompressedImage, "annotated/compressed", qos.PICTURES),
        }
        self.create_subscription(msg.Table, "table", self._on_table, qos.LATCHED)
        self.create_subscription(msg.Score, "score", self._on_score, qos.LATCHED)
        self.create_subscription(msg.Shot, "shots", self._on_shot, qos.JOURNAL)
        self.create_subscription(msg.TrajectoryArray, "trajectories", self._on_trajectories, qos.EVENTS)
        scene, picture = self._markers.get_subscription_count, self._is_picture_watched
        self.subscribe_while(scene, msg.BallStateArray, "ball_states", self._on_states, qos.NEWEST)
        self.subscribe_while(
            picture, CompressedImage, "preview/compressed", self._on_preview, qos.ANY_PICTURES
        )
        self.subscribe_while(picture, msg.DetectionArray, "detections", self._on_detections, qos.EVENTS)
        self.every(1.0, self._refresh)

    def _on_table(self, message: msg.Table) -> None:
        self._table = table_of(message)
        if self._table:
            self._pose.publish(
                markers.camera_pose(
                    self._table, convert.header(seconds(message.header.stamp), self.frames.table)
                )
            )

    def _on_score(self, message: msg.Score) -> None:
        self._score = message

    def _on_shot(self, message: msg.Shot) -> None:
        self._shots[message.id] = call_messages.shot_of(message)

    def _on_trajectories(self, message: msg.TrajectoryArray) -> None:
        self._header = message.header
        if message.trajectories and self._markers.get_subscription_count():
            flights = [
                flight for flight in flight_messages.update_of(message).flights if flight.path[:, 3].max() > 0
            ]
            self._publish(
                [marker for flight in flights for marker in markers.flight(flight, next(self._numbers))]
            )

    def _publish(self, drawn: list[Marker]) -> None:
        for marker in drawn:
            marker.header = self._header
        self._markers.publish(MarkerArray(markers=drawn))

    def _refresh(self) -> None:
        """The whole scene each second, so that a viewer can join, or seek in a recording, anywhere."""
        if self._markers.get_subscription_count():
            board = live_board(self._score, self._shots)
            scene = [*markers.table(), *markers.landings(board, self._landings_drawn), markers.score(board)]
            self._landings_drawn = len(board.landings)
            self._publish(scene + ([markers.camera(self._table)] if self._table else []))

    def _on_states(self, message: msg.BallStateArray) -> None:
        now_s = seconds(message.header.stamp)
        if message.balls and abs(now_s - self._predicted_s) >= PREDICTION_PERIOD_S:
            self._header, self._predicted_s = message.header, now_s
            self._publish(predictions(message))

    def _is_picture_watched(self) -> bool:
        return any(publisher.get_subscription_count() for publisher in self._pictures.values())

    def _on_detections(self, message: msg.DetectionArray) -> None:
        self._sightings.extend((seconds(message.header.stamp), one.u, one.v) for one in message.detections)

    def _on_preview(self, message: CompressedImage) -> None:
        picture, now_s = to_bgr(message), seconds(message.header.stamp)
        if self._table:
            recent = [place for time_s, *place in self._sightings if 0 <= now_s - time_s < overlay.TRAIL_S]
            overlay.draw_sightings(
                picture, np.reshape(recent, (-1, 2)) * picture.shape[1] / self._table.size[0]
            )
            overlay.draw_board(picture, live_board(self._score, self._shots), self._table)
        for make, publisher in self._pictures.items():
            if publisher.get_subscription_count():
                publisher.publish(make(picture, message.header))


def main() -> None:
    run_node(MarkersNode)


if __name__ == "__main__":
    main()
