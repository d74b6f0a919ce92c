"""What the tracker was told besides the detections: every frame, its view, the clicks, and each change.

With it, a session's `detections.csv` gives that session's calls again, voids included.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from tt_core.calibration import Calibration
from tt_core.calls import PhaseChange
from tt_core.errors import InputError
from tt_core.events import Detections

COLUMNS = ("frame", "time_s", "clicks_s", "to_frame", "hidden", "change")
Event = Detections | Calibration | PhaseChange
CHANGE: TypeAdapter[Calibration | PhaseChange] = TypeAdapter(Calibration | PhaseChange)


def row_of(event: Event) -> tuple[object, ...]:
    if isinstance(event, Detections):
        to_frame = "" if event.to_frame is None else " ".join(f"{one:.6g}" for one in event.to_frame.flat)
        clicks_s, hidden = (" ".join(map(str, values)) for values in (event.clicks_s, event.hidden.flat))
        return event.frame, f"{event.time_s:.6f}", clicks_s, to_frame, hidden, ""
    return "", "", "", "", "", CHANGE.dump_json(event).decode()


def read_timeline(path: Path) -> Iterator[Event]:
    """Its frames have no boxes."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file)
        try:
            next(rows, None)
            for frame, time_s, clicks_s, to_frame, hidden, change in rows:
                if change:
                    yield CHANGE.validate_json(change)
                else:
                    yield Detections(
                        int(frame),
                        float(time_s),
                        clicks_s=tuple(map(float, clicks_s.split())),
                        to_frame=np.array(to_frame.split(), float).reshape(3, 3) if to_frame else None,
                        hidden=np.array(hidden.split(), float).reshape(-1, 4),
                    )
        except (ValueError, csv.Error):
            raise InputError(
                f"{path} is damaged at line {rows.line_num}: move it away to analyse the detections alone"
            ) from None
