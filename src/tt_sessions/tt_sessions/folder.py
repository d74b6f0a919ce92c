"""Writes a session's output folder."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.events import Detections, Flight
from tt_core.files import write_whole
from tt_sessions.session import SESSION_FILE, Session

DETECTIONS_FILE, TRACKS_FILE, SHOTS_FILE = "detections.csv", "tracks.csv", "shots.csv"
REPORT_FILE, VIDEO_FILE, BAG_FOLDER, PARAMETERS_FILE = (
    "report.html",
    "annotated.mp4",
    "bag",
    "parameters.yaml",
)
FILES = (
    SESSION_FILE,
    DETECTIONS_FILE,
    TRACKS_FILE,
    SHOTS_FILE,
    REPORT_FILE,
    VIDEO_FILE,
    BAG_FOLDER,
    PARAMETERS_FILE,
)
SHOT_COLUMNS = (
    "round,feed_time_s,outcome,landing_x_m,landing_y_m,speed_mps,net_clearance_m,spin,failure,close_call,"
    "corrected_from,player"
)


def check_free(path: Path) -> None:
    """Refuse a folder in which a new session would overwrite something."""
    if path.exists() and not path.is_dir():
        raise InputError(f"the output folder {path} is a file")
    if taken := [name for name in FILES if (path / name).exists()]:
        raise InputError(f"{path} already holds a session ({taken[0]}); choose another output folder")


def as_text(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _shot_row(shot: Shot, player: str) -> list[object]:
    row = [shot.round, shot.feed_time_s, shot.outcome, *(shot.landing_m or (None, None)), shot.speed_mps]
    row += [shot.net_clearance_m, shot.spin, shot.failure, int(shot.close_call), shot.corrected_from]
    return [*(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row), as_text(player)]


class Folder:
    """Appends to the files already there, so that a restarted node carries on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self._detections = self._open(DETECTIONS_FILE, "frame,time_s,u,v,width,height,score")
        self._tracks = self._open(TRACKS_FILE, "frame,time_s,track,u,v,x_m,y_m,z_m")

    def _open(self, name: str, header: str) -> TextIO:
        file = (self.path / name).open("a", buffering=1 << 20, encoding="ascii", newline="")
        if file.tell() == 0:
            file.write(header + "\n")
        return file

    def add_detections(self, detections: Detections) -> None:
        for box in detections.boxes.tolist():
            values = ",".join(f"{value:.3f}" for value in box)
            self._detections.write(f"{detections.frame},{detections.time_s:.6f},{values}\n")

    def add_flights(self, flights: Iterable[Flight]) -> None:
        for flight in flights:
            places = [",,"] * len(flight.sightings)
            if flight.solved:
                places = [
                    f"{x:.4f},{y:.4f},{z:.4f}" for x, y, z in flight.places_m(flight.sightings[:, 1]).tolist()
                ]
            for (frame, time_s, u, v), place in zip(flight.sightings.tolist(), places, strict=True):
                self._tracks.write(f"{frame:.0f},{time_s:.6f},{flight.ball},{u:.2f},{v:.2f},{place}\n")

    def save(self, session: Session) -> None:
        write_whole(self.path / SESSION_FILE, session.to_json())
        table = io.StringIO()
        rows = [_shot_row(shot, session.rules.player) for shot in session.shots]
        csv.writer(table, lineterminator="\n").writerows([SHOT_COLUMNS.split(","), *rows])
        write_whole(self.path / SHOTS_FILE, table.getvalue())
        self._detections.flush()
        self._tracks.flush()

    def close(self) -> None:
        self._detections.close()
        self._tracks.close()
