"""Frames in, ball detections out."""

from pathlib import Path
from typing import Protocol

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections
from tt_core.frame import Frame
from tt_core.table import Floats
from tt_core.views import View
from tt_detector import boxes, crops, motion, runtime
from tt_detector.crop_predictions import CropPredictions
from tt_detector.frame_history import FrameHistory
from tt_detector.official import OfficialDetector
from tt_detector.settings import DetectorSettings

FEWEST_CROPS = 2
EXPECTED_DISCOUNT = 0.25  # of the lowest score, for a ball that is where its flight leads


class Detector(Protocol):
    def update(self, frame: Frame, view: View = None) -> Detections:
        """The boxes are in the reference view."""


class CropDetector:
    """Motion and recent balls propose crops, and `judge` says which hold a ball."""

    def __init__(
        self, calibration: Calibration, settings: DetectorSettings, judge: runtime.Judge | None
    ) -> None:
        self._settings, self._judge = settings, judge
        self._history = FrameHistory(calibration)
        self._blobs = motion.BlobFinder(self._history.ball_px)
        self._predictions = CropPredictions(self._history.ball_px)
        self._time_s = 0.0
        self._places: Floats | None = None

    def update(self, frame: Frame, view: View = None) -> Detections:
        time_s, planes = self._history.update(frame, view)
        self._places = np.empty((0, 3)) if planes else None
        if not planes:
            return Detections(frame.index, time_s)
        interval_s, self._time_s = min(abs(time_s - self._time_s), 0.05), time_s
        blobs = self._blobs.update(motion.change_map(*planes), interval_s)
        budget = max(round(self._settings.crops_per_s * interval_s), FEWEST_CROPS)
        if self._judge is None:
            found = self._ball_sized(blobs[:budget])
        else:
            found = self._search(self._judge, time_s, planes, blobs[:budget], blobs[budget:])
        return Detections(frame.index, time_s, self._history.to_picture(found))

    def crop_boxes(self) -> Floats | None:
        """The last frame's crops, as (u, v, width, height) in the picture; None if it was passed over."""
        if self._places is None:
            return None
        return self._history.to_picture(self._places[:, [0, 1, 2, 2]] * [1, 1, crops.CROP_PX, crops.CROP_PX])

    def _search(
        self, judge: runtime.Judge, time_s: float, planes: list[motion.Planes], blobs: Floats, spare: Floats
    ) -> Floats:
        rows, places, found = [], [], np.empty((0, 5))
        least_score = self._settings.min_score * EXPECTED_DISCOUNT

        def look_at(candidates: Floats) -> Floats:
            if not len(candidates):
                return found
            places.append(crops.windows(candidates, self._history.ball_px_at(candidates[:, :2])))
            rows.append(judge(crops.cut(planes[0], planes[1], planes[2], places[-1])))
            self._places = np.concatenate(places)
            return boxes.merge(np.concatenate(rows), self._places, least_score)

        found = look_at(self._predictions.first_look(time_s, blobs))
        found = look_at(self._predictions.second_look(time_s, found, spare))
        return self._predictions.update(time_s, found, self._settings.min_score)

    def _ball_sized(self, blobs: Floats) -> Floats:
        """What motion alone would call a ball: the yardstick for the network."""
        thickness = blobs[:, 2:].min(1) / self._history.ball_px_at(blobs[:, :2])
        kept = blobs[(thickness > 0.5) & (thickness < 3)]
        return np.column_stack([kept, np.full(len(kept), 0.5)])


class Model:
    """A loaded network, from which a detector is made for each calibration."""

    def __init__(self, settings: DetectorSettings) -> None:
        self._settings = settings
        self._official: OfficialDetector | None = None
        self._judge: runtime.Judge | None = None
        if settings.model == "motion":
            return
        path = Path(settings.model).expanduser() if settings.model else runtime.SHIPPED_MODEL
        session = runtime.open_model(path, settings.device) if settings.model else runtime.open_shipped()
        if not runtime.judges_crops(session):
            self._official = OfficialDetector(session, settings, path.stat().st_size)
        elif settings.device == "cuda":
            self._judge = runtime.torch_judge(path, "cuda")
        else:
            self._judge = runtime.onnx_judge(session)

    def detector(self, calibration: Calibration) -> Detector:
        return self._official or CropDetector(calibration, self._settings, self._judge)

    @property
    def takes_whole_frames(self) -> bool:
        return self._official is not None
