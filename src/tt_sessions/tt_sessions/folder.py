"""Writes a session's output folder."""

import csv
import fcntl
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TextIO

from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.events import Detections, Flight
from tt_core.files import write_whole
from tt_sessions import timeline
from tt_sessions.session import SESSION_FILE, Session

SESSIONS_FOLDER = Path("sessions")  # holds the output folders that nobody named
DETECTIONS_FILE, TRACKS_FILE, SHOTS_FILE = "detections.csv", "tracks.csv", "shots.csv"
TIMELINE_FILE = "timeline.csv"
REPORT_FILE, VIDEO_FILE, BAG_FOLDER, PARAMETERS_FILE = (
    "report.html",
    "annotated.mp4",
    "bag",
    "parameters.yaml",
)
FILES = (
    SESSION_FILE,
    DETECTIONS_FILE,
    TIMELINE_FILE,
    TRACKS_FILE,
    SHOTS_FILE,
    REPORT_FILE,
    VIDEO_FILE,
    BAG_FOLDER,
    PARAMETERS_FILE,
)
SHOT_COLUMNS = (
    "round,feed_time_s,outcome,landing_x_m,landing_y_m,speed_mps,net_clearance_m,spin,failure,close_call,"
    "corrected_from,player,id,confidence,unsure"
)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system lets go of the lock however its holder ends."""
    folder = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is writing into {path}; choose another output folder") from None
        yield
    finally:
        os.close(folder)


def _was_broken_off(path: Path, source: str | None) -> bool:
    """Whether all that it holds would come again from analysing `source`."""
    try:
        session = Session.load(path)
    except InputError:
        return False
    return session.unfinished and session.source == source and not session.record.corrections


def check_free(path: Path, source: str | None = None) -> None:
    """Refuse a folder that holds a session, unless that is an unfinished analysis of `source`."""
    if path.exists() and not path.is_dir():
        raise InputError(f"the output folder {path} is a file")
    if (taken := [name for name in FILES if (path / name).exists()]) and not _was_broken_off(path, source):
        raise InputError(f"{path} already holds a session ({taken[0]}); choose another output folder")


@contextmanager
def claimed(path: Path, source: str | None = None) -> Iterator[None]:
    """Makes the folder, checks that it is free, and keeps every other run out of it meanwhile."""
    path.mkdir(parents=True, exist_ok=True)
    with _locked(path):
        check_free(path, source)
        for name in (DETECTIONS_FILE, TIMELINE_FILE, TRACKS_FILE, SHOTS_FILE, REPORT_FILE, VIDEO_FILE):
            (path / name).unlink(missing_ok=True)
        yield


def new_folder(name: str) -> Path:
    """Makes one that no run has had, under `sessions`."""
    for number in count(1):
        path = SESSIONS_FOLDER / (name if number == 1 else f"{name}_{number}")
        SESSIONS_FOLDER.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            path.mkdir()
            break
    return path


def as_text(text: str) -> str:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _shot_row(shot: Shot, player: str) -> list[object]:
    row = [shot.round, shot.feed_time_s, shot.outcome, *(shot.landing_m or (None, None)), shot.speed_mps]
    row += [shot.net_clearance_m, shot.spin, shot.failure, int(shot.close_call), shot.corrected_from]
    row += [as_text(player), shot.id, f"{shot.confidence:.4f}", int(shot.unsure)]
    return [f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row]


class Folder:
    """Appends to the files already there, so that a restarted node carries on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self._detections = self._open(DETECTIONS_FILE, "frame,time_s,u,v,width,height,score")
        self._timeline = self._open(TIMELINE_FILE, ",".join(timeline.COLUMNS))
        self._timeline_rows = csv.writer(self._timeline, lineterminator="\n")
        self._tracks = self._open(TRACKS_FILE, "frame,time_s,track,u,v,x_m,y_m,z_m")

    def _open(self, name: str, header: str) -> TextIO:
        file = (self.path / name).open("a", buffering=1 << 20, encoding="ascii", newline="")
        if file.tell() == 0:
            file.write(header + "\n")
        return file

    def add(self, event: timeline.Event) -> None:
        self._timeline_rows.writerow(timeline.row_of(event))
        if isinstance(event, Detections):
            for box in event.boxes.tolist():
                values = ",".join(f"{value:.3f}" for value in box)
                self._detections.write(f"{event.frame},{event.time_s:.6f},{values}\n")

    def add_flights(self, flights: Iterable[Flight]) -> None:
        for flight in flights:
            places_m = flight.places_m(flight.sightings[:, 1]).tolist()
            for (frame, time_s, u, v), (x, y, z) in zip(flight.sightings.tolist(), places_m, strict=True):
                place = f"{x:.4f},{y:.4f},{z:.4f}"
                self._tracks.write(f"{frame:.0f},{time_s:.6f},{flight.ball},{u:.2f},{v:.2f},{place}\n")

    def save(self, session: Session) -> None:
        session.save(self.path)
        table = io.StringIO()
        rows = [_shot_row(shot, session.rules.player) for shot in session.shots]
        csv.writer(table, lineterminator="\n").writerows([SHOT_COLUMNS.split(","), *rows])
        write_whole(self.path / SHOTS_FILE, table.getvalue())
        for file in (self._timeline, self._detections, self._tracks):
            file.flush()

    def close(self) -> None:
        for file in (self._timeline, self._detections, self._tracks):
            file.close()
