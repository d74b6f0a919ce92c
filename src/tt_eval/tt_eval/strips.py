"""A strip of the frames around a wrong call, with what was detected in each."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.frame import Frame, Pixels
from tt_viz.overlay import TRAIL, draw_table

LAGS_S = np.linspace(-0.14, 0.14, 8)
TILE_PX = (480, 300)


def _tile(picture: Pixels, time_s: float, boxes: list[list[float]], table: Calibration) -> Pixels:
    corners = np.array(table.corners)
    scale = TILE_PX[0] / (1.5 * np.ptp(corners[:, 0]))
    origin = corners.mean(0) - np.multiply(TILE_PX, [0.5, 0.6]) / scale
    tile = cv2.warpAffine(picture, np.column_stack([np.eye(2), -origin]) * scale, TILE_PX)
    for box in boxes:
        cv2.circle(tile, ((box[:2] - origin) * scale).astype(int).tolist(), 10, TRAIL, 1, cv2.LINE_AA)
    cv2.putText(tile, f"{time_s:.2f} s", (8, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, TRAIL, 1, cv2.LINE_AA)
    return tile


def write_strips(
    errors: list[tuple[str, float]],
    frames: Iterable[Frame] | None,
    detections: list[Detections],
    table: Calibration,
    stem: Path,
) -> None:
    """Without `frames` the detections are drawn over the table's outline."""
    times_s = np.array([one.time_s for one in detections])
    if not len(times_s):
        return
    chosen = [np.abs(times_s - (time_s + LAGS_S)[:, None]).argmin(1).tolist() for _, time_s in errors]
    wanted = {detections[index].frame for strip in chosen for index in strip}
    pictures = {frame.index: frame.to_bgr() for frame in frames or [] if frame.index in wanted}
    outline = np.zeros((table.size[1], table.size[0], 3), np.uint8)
    draw_table(outline, table)
    stem.parent.mkdir(parents=True, exist_ok=True)
    for (kind, time_s), strip in zip(errors, chosen, strict=True):
        shown = [detections[index] for index in strip]
        tiles = [
            _tile(pictures.get(one.frame, outline), one.time_s, one.boxes.tolist(), table) for one in shown
        ]
        sheet = np.vstack([np.hstack(tiles[:4]), np.hstack(tiles[4:])])
        Path(f"{stem}-{kind}-{time_s:.2f}s.jpg").write_bytes(cv2.imencode(".jpg", sheet)[1].tobytes())
