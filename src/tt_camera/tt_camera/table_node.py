"""The table node: finds the table or is told where it is, and publishes it."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError
from sensor_msgs.msg import CameraInfo, CompressedImage

from tt_camera import locate
from tt_camera.camera_info import lens_from
from tt_camera.finder import PICTURES, with_corners
from tt_camera.follower import LOST
from tt_camera.settings import TableSettings
from tt_core.calibration import Calibration, table_of
from tt_core.errors import InputError, explain
from tt_core.frame import Frame
from tt_core.images import to_bgr
from tt_core.ros import convert, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.stamps import seconds
from tt_msgs.msg import Score, Table
from tt_msgs.srv import SetTable


class TableFinderNode(TableNode):
    def __init__(self) -> None:
        super().__init__("table", gives_way=True)
        self._settings = self.read_settings(TableSettings)
        locate.check(self._settings)
        self._publisher = self.create_publisher(Table, "table", qos.LATCHED)
        self._table: Calibration | None = None
        self._frames: deque[Frame] = deque(maxlen=PICTURES)
        self._info: Any = None
        self._played_side = ""  # where the scoring has found the launcher to be
        self._problem = "looking for the table"
        self._kept = Path(self._settings.kept) if self._settings.kept else None
        if self._kept and self._kept.exists():
            self._use(Calibration.load(self._kept))
        elif self._settings.known:
            self._use(Calibration.model_validate_json(self._settings.known))
        self._info_subscription = self.create_subscription(
            CameraInfo, "camera_info", self._on_info, qos.ANY_PICTURES
        )
        self.create_subscription(CompressedImage, "snapshot/compressed", self._on_snapshot, qos.ANY_PICTURES)
        self.create_service(SetTable, "set_table", self._on_set_table)
        self.create_subscription(Table, "recorded_table", self._on_recorded, qos.LATCHED)
        self.create_subscription(Table, "followed_table", self._on_followed, qos.EVENTS)
        self.create_subscription(Score, "score", self._on_score, qos.LATCHED)
        self.every(1.0, lambda: self.report(self._problem))

    def _on_info(self, message: CameraInfo) -> None:
        self._info = None if self._settings.camera_info else message
        self.destroy_subscription(self._info_subscription)

    def _on_score(self, message: Score) -> None:
        self._played_side = message.launcher_side if message.side_inferred else ""
        if (
            self._table
            and not self._problem
            and self._table.with_launcher_at(self._played_side) != self._table
        ):
            self._use(self._table)

    def _on_recorded(self, message: Table) -> None:
        if (table := table_of(message)) and table.with_launcher_at(self._played_side) != self._table:
            self._use(table)

    def _on_followed(self, message: Table) -> None:
        self.get_logger().warning(message.problem or "the camera moved; following the table")
        if table := table_of(message):
            self._use(table)
        else:
            self._table = (
                self._table if message.problem == LOST else None
            )  # else the detector has none to look for
            self._publish(None, message.problem)

    def _on_snapshot(self, message: CompressedImage) -> None:
        frame = Frame.from_bgr(0, seconds(message.header.stamp), to_bgr(message))
        if self._frames and self._frames[-1].size != frame.size:
            self._frames.clear()
        self._frames.append(frame)
        if self._table is None:
            self._find(frame)
        elif (resized := self._table.for_size(frame.size)) is not self._table:
            self._use(resized)

    def _find(self, frame: Frame) -> None:
        given = bool(self._settings.file or self._settings.corners)
        if not given and len(self._frames) < 2:
            return
        lens = lens_from(self._info, self.resolve_topic_name("image_raw"), frame.size) if self._info else None
        try:
            self._use(locate.locate(self._settings, frame.size, list(self._frames), lens=lens))
        except InputError as error:
            if given:
                raise
            if str(error) != self._problem:
                self.get_logger().warning(str(error))
            self._publish(None, str(error))

    def _on_set_table(self, request: SetTable.Request, response: SetTable.Response) -> SetTable.Response:
        try:
            if not self._frames:
                raise InputError("there is no picture yet")
            lens = self._table.lens if self._table else None
            frame, corners = self._frames[-1], np.reshape(request.corners, (4, 2))
            table = with_corners(corners, frame.size, frame, request.launcher_side, lens)
            _ = table.camera
            self._use(table)
            response.success = True
        except InputError as error:
            response.message = str(error)
        except ValidationError as error:
            response.message = explain(error)
        return response

    def _use(self, table: Calibration) -> None:
        self._table = table.with_launcher_at(self._played_side)
        self._publish(self._table, "")

    def _publish(self, table: Calibration | None, problem: str) -> None:
        if self._kept and table:
            table.save(self._kept)
        elif self._kept:
            self._kept.unlink(missing_ok=True)
        self._problem = "" if table else problem
        message = convert.table_message(table) if table else Table(problem=problem)
        message.header = convert.header(self._frames[-1].time_s if self._frames else 0.0, self.frames.optical)
        self._publisher.publish(message)


def main() -> None:
    run_node(TableFinderNode)


if __name__ == "__main__":
    main()
