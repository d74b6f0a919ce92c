"""The table with which a session began. A session itself has only the latest, if the camera moved."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tt_core.calibration import Calibration
from tt_core.views import moved
from tt_sessions.folder import TIMELINE_FILE
from tt_sessions.session import Session
from tt_sessions.timeline import first_sight


@dataclass(frozen=True)
class FirstTable:
    stored: Calibration  # in the pixels of the detections
    filmed: Calibration  # in those of the video, at `video_s`
    video_s: float


def first_table(session: Session, folder: Path) -> FirstTable | None:
    if not (sight := first_sight(folder / TIMELINE_FILE)):
        return FirstTable(session.table, session.table, 0.0) if session.table else None
    table, frame = sight
    filmed = table.changed(corners=moved(np.array(table.corners), frame.to_frame).tolist())
    return FirstTable(table, filmed, session.video_s(frame.time_s))
