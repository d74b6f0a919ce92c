"""Runs a user's ONNX export of the official YOLOv7 on whole frames, in any of its layouts."""

from typing import Any

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from scipy.special import expit

from tt_core.errors import InputError
from tt_core.events import Detections
from tt_core.frame import Frame
from tt_core.table import Floats
from tt_core.views import View, as_reference
from tt_detector.heads import ANCHORS
from tt_detector.settings import DetectorSettings

COCO_CLASSES, COCO_BALL = 80, 32
DEFAULT_SIDE_PX = 640
PADDING_GREY = 114
TINY_BELOW_BYTES = 50e6  # the tiny model's file is 25 MB and the full one's 147 MB


class OfficialDetector:
    def __init__(
        self, session: onnxruntime.InferenceSession, settings: DetectorSettings, file_bytes: int
    ) -> None:
        self._session, self._settings = session, settings
        self._input = session.get_inputs()[0]
        shape = self._input.shape
        if len(shape) != 4 or shape[1] != 3:
            raise InputError(f"{settings.model} is not a YOLOv7 export: its input has shape {shape}")
        self._size = [side if isinstance(side, int) else DEFAULT_SIDE_PX for side in shape[:1:-1]]
        self._batch = shape[0] if isinstance(shape[0], int) else 1
        self._small = file_bytes < TINY_BELOW_BYTES
        self._many_classes = False

    def update(self, frame: Frame, view: View = None) -> Detections:
        frame = as_reference(frame, view)
        scale = min(np.divide(self._size, frame.size))
        width, height = (round(side * scale) for side in frame.size)
        left, top = (self._size[0] - width) // 2, (self._size[1] - height) // 2
        canvas = np.full((self._size[1], self._size[0], 3), PADDING_GREY, np.uint8)
        canvas[top : top + height, left : left + width] = cv2.resize(frame.to_bgr(), (width, height))
        blob = cv2.dnn.blobFromImages([canvas] * self._batch, 1 / 255, swapRB=True)
        precision = np.float16 if "float16" in self._input.type else np.float32
        found = self._boxes(self._session.run(None, {self._input.name: blob.astype(precision)}))
        found[:, :2] = (found[:, :2] - [left, top]) / scale - 0.5
        found[:, 2:4] /= scale
        return Detections(frame.index, frame.time_s, found.round(3))

    def _boxes(self, outputs: list[NDArray[Any]]) -> Floats:
        first = outputs[0].astype(float)
        if first.ndim == 2 and first.shape[1] == 7:
            return self._end_to_end(first)
        if first.ndim == 3 and first.shape[2] > 5:
            rows = first[0]
        elif first.ndim == 5 and len(outputs) == 3:
            heads = sorted(outputs, key=lambda head: -head.shape[2])
            anchors = self._anchors(coco=first.shape[4] - 5 == COCO_CLASSES)
            rows = np.concatenate([self._head(*pair) for pair in zip(heads, anchors, strict=True)])
        else:
            raise InputError(
                f"{self._settings.model} is not a YOLOv7 export: its output has shape {first.shape}"
            )
        classes = rows.shape[1] - 5
        ball = self._ball_class(classes == COCO_CLASSES)
        if ball >= classes:
            raise InputError(f"ball_class is {ball}, but {self._settings.model} has {classes} classes")
        scores = rows[:, 4] * (rows[:, 5 + ball] if classes > 1 else 1)
        found = np.column_stack([rows[:, :4], scores])[scores >= self._settings.min_score]
        corners = np.column_stack([found[:, :2] - found[:, 2:4] / 2, found[:, 2:4]])
        return found[np.array(cv2.dnn.NMSBoxes(corners.tolist(), found[:, 4].tolist(), 0, 0.3), int)]

    def _ball_class(self, coco: bool) -> int:
        chosen = self._settings.ball_class
        return chosen if chosen >= 0 else COCO_BALL if coco else 0

    def _anchors(self, coco: bool) -> Floats:
        # The released tiny weights use the full anchors. Only those trained from its config use its own.
        guess = "tiny" if self._small and not coco else "full"
        return np.array(ANCHORS[guess if self._settings.anchors == "auto" else self._settings.anchors])

    def _head(self, logits: NDArray[Any], anchors: Floats) -> Floats:
        rows = expit(logits[0].astype(float))
        grid = np.stack(np.meshgrid(np.arange(rows.shape[2]), np.arange(rows.shape[1])), -1)
        rows[..., :2] = (2 * rows[..., :2] - 0.5 + grid) * self._size[1] / rows.shape[1]
        rows[..., 2:4] = (2 * rows[..., 2:4]) ** 2 * anchors[:, None, None]
        return np.asarray(rows.reshape(-1, rows.shape[-1]))

    def _end_to_end(self, rows: Floats) -> Floats:
        # This layout hides the number of classes; only COCO has one as high as its ball's.
        self._many_classes |= bool((rows[:, 5] >= COCO_BALL).any())
        ball = self._ball_class(self._many_classes)
        rows = rows[(rows[:, 0] == 0) & (rows[:, 5] == ball) & (rows[:, 6] >= self._settings.min_score)]
        size = rows[:, 3:5] - rows[:, 1:3]
        found = np.column_stack([rows[:, 1:3] + size / 2, size, rows[:, 6]])
        return found[size.min(1) < self._size[0] / 16]  # class 0 is a person in COCO
