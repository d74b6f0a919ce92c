"""Writes a session's output folder."""

import csv
import fcntl
import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import TextIO

from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.events import Detections, TrackerUpdate
from tt_core.files import write_whole
from tt_core.table import OPPOSITE, Side
from tt_core.turning import with_launcher_at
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
NO_TABLE_FILE = "no-table.png"
# What the app adds to a session's folder.
ADDED_FOLDER, REPLAYS_FOLDER, EXPORTS_FOLDER = "added-video", "replays", "exports"
PLAYABLE_FILE, PICTURE_FILE, DAMAGED_FILE = "playable.mp4", "picture.jpg", "session.damaged.json"
APP_FILES = (ADDED_FOLDER, REPLAYS_FOLDER, EXPORTS_FOLDER, PLAYABLE_FILE, PICTURE_FILE, DAMAGED_FILE)
PROBING = threading.Lock()  # or two threads that probe a folder would take each other for its writer
TRACK_COLUMNS = "frame,time_s,track,u,v,x_m,y_m,z_m"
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


def is_being_written(path: Path) -> bool:
    """Whether a live session or an analysis has the folder open, and would overwrite a change to it."""
    try:
        with PROBING, (path / DETECTIONS_FILE).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def check_at_rest(path: Path) -> None:
    if is_being_written(path):
        raise InputError(f"the session {path.name} is still being played or analysed: try when it has ended")


def added_videos(folder: Path) -> tuple[Path, ...]:
    """The parts of its recording, in order."""
    return tuple(sorted((folder / ADDED_FOLDER).glob("[!.]*"), key=lambda path: path.name.upper()))


def unused(path: Path) -> Path:
    """The path, or the first like it that does not exist."""
    alike = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    return next(one for one in chain([path], alike) if not one.exists())


def new_folder(name: str, parent: Path = SESSIONS_FOLDER) -> Path:
    """Makes one that no run has had."""
    for number in count(1):
        path = parent / (name if number == 1 else f"{name}_{number}")
        parent.mkdir(exist_ok=True)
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


def save_results(session: Session, folder: Path) -> None:
    session.save(folder)
    table = io.StringIO()
    rows = [_shot_row(shot, session.rules.player) for shot in session.shots]
    csv.writer(table, lineterminator="\n").writerows([SHOT_COLUMNS.split(","), *rows])
    write_whole(folder / SHOTS_FILE, table.getvalue())


class Folder:
    """Appends to the files already there, so that a restarted node carries on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self._detections = self._open(DETECTIONS_FILE, "frame,time_s,u,v,width,height,score")
        fcntl.flock(self._detections, fcntl.LOCK_SH)  # see `is_being_written`
        self._timeline = self._open(TIMELINE_FILE, ",".join(timeline.COLUMNS))
        self._timeline_rows = csv.writer(self._timeline, lineterminator="\n")
        self._tracks = self._open(TRACKS_FILE, TRACK_COLUMNS)
        self._side: Side | None = None  # the end at +x in the tracks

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

    def add_flights(self, update: TrackerUpdate, launcher_side: Side) -> None:
        """All the tracks have the launcher at this end, so the earlier ones turn when it changes."""
        if self._side == OPPOSITE[launcher_side]:
            self._turn_tracks()
        self._side = launcher_side
        for flight in with_launcher_at(launcher_side, update).flights if update.flights else ():
            places_m = flight.places_m(flight.sightings[:, 1]).tolist()
            for (frame, time_s, u, v), (x, y, z) in zip(flight.sightings.tolist(), places_m, strict=True):
                place = f"{x:.4f},{y:.4f},{z:.4f}"
                self._tracks.write(f"{frame:.0f},{time_s:.6f},{flight.ball},{u:.2f},{v:.2f},{place}\n")

    def _turn_tracks(self) -> None:
        self._tracks.close()
        header, *rows = (self.path / TRACKS_FILE).read_text().splitlines()
        places = (row.rsplit(",", 3) for row in rows)
        turned = (f"{start},{-float(x):.4f},{-float(y):.4f},{z}" for start, x, y, z in places)
        write_whole(self.path / TRACKS_FILE, "\n".join([header, *turned, ""]))
        self._tracks = self._open(TRACKS_FILE, TRACK_COLUMNS)

    def save(self, session: Session) -> None:
        save_results(session, self.path)
        for file in (self._timeline, self._detections, self._tracks):
            file.flush()

    def close(self) -> None:
        for file in (self._timeline, self._detections, self._tracks):
            file.close()
