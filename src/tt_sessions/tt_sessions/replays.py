"""The few seconds of video that a live session keeps of each call. A file's name says when it was filmed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tt_sessions.folder import REPLAYS_FOLDER

NAME = re.compile(r"(\d+\.\d+)-(\d+\.\d+)\.mp4")
SAME_FRAME_S = 0.002  # a name's times are rounded to a millisecond


@dataclass(frozen=True)
class Replay:
    path: Path
    start_s: float
    end_s: float


def replay_path(folder: Path, start_s: float, end_s: float) -> Path:
    return folder / REPLAYS_FOLDER / f"{start_s:09.3f}-{end_s:09.3f}.mp4"


def replays_in(folder: Path) -> list[Replay]:
    """Oldest first."""
    named = ((path, NAME.fullmatch(path.name)) for path in sorted((folder / REPLAYS_FOLDER).glob("*.mp4")))
    return [Replay(path, float(times[1]), float(times[2])) for path, times in named if times]


def keep_within(folders: Iterable[Path], budget_bytes: int) -> None:
    """Deletes the oldest replays of these sessions until the rest fit."""
    files = [(replay.path.stat(), replay.path) for folder in folders for replay in replays_in(folder)]
    for status, path in sorted(files, key=lambda file: (file[0].st_mtime_ns, file[1]), reverse=True):
        budget_bytes -= status.st_size
        if budget_bytes < 0:
            path.unlink()
