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
from tt_core.table import Floats

COLUMNS = ("frame", "time_s", "clicks_s", "to_frame", "hidden", "change")
VIEW_COLUMN = COLUMNS.index("to_frame")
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


def read_views(path: Path) -> dict[int, Floats]:
    """By frame, the `to_frame` of those that have one. Far quicker than reading everything."""
    if not path.exists():
        return {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = [row for row in csv.reader(file) if len(row) == len(COLUMNS) and row[VIEW_COLUMN]][1:]
            return {int(row[0]): np.array(row[VIEW_COLUMN].split(), float).reshape(3, 3) for row in rows}
        except (ValueError, csv.Error):
            raise InputError(f"{path} is damaged") from None


def first_sight(path: Path) -> tuple[Calibration, Detections] | None:
    """The first table, and the first frame in which it was seen."""
    table = None
    for event in read_timeline(path) if path.exists() else ():
        if isinstance(event, Calibration):
            table = event
        elif isinstance(event, Detections):
            return (table, event) if table else None
    return None
