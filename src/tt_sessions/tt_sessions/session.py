"""What `session.json` holds: a record, and the results that follow from it."""

import json
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError
from pydantic_core import to_json

from tt_core.calibration import Calibration
from tt_core.calls import Point, Shot, Void
from tt_core.errors import InputError, explain
from tt_core.files import write_whole
from tt_core.table import Side
from tt_sessions.games import Game, Score, games_of
from tt_sessions.match import MatchScore
from tt_sessions.matches import Match, matches_of
from tt_sessions.record import Call, Record
from tt_sessions.rules import Rules
from tt_sessions.version_1 import Version1

FORMAT_VERSION = 2
SESSION_FILE = "session.json"
# Written for other programs to read, and never read back.
RESULTS = ("shots", "game_starts", "score", "points", "undone_points", "points_after_match", "match", "voids")
CACHED_LINES = 20_000  # two hours of play: the file is written before each call is announced


class TableBounce(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    time_s: float
    x_m: float
    y_m: float
    seen: bool = True


class Session(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    format_version: Literal[2] = 2
    source: str = ""
    source_files: list[str] = []  # where the recording's parts were when it was analysed
    drill: str = ""  # a person's name for what was practised
    started: str | None = None  # ISO 8601
    rules: Rules = Rules()
    mode_inferred: bool = False  # nobody gave the mode, so it follows from the play
    table: Calibration | None = None
    duration_s: float = 0.0
    slow_motion: int = 1  # how many times slower than life the video is, at its slowest
    pace: list[tuple[float, float]] = []  # where that changes: pairs of the video's time and the session's
    first_stamp_s: float | None = None  # of a live session, whose stamps do not start at zero
    unfinished: bool = False  # an analysis that is under way, or was broken off
    notes: list[str] = []
    bounces: list[TableBounce] = []
    record: Record = Record()
    _derived: tuple[object, list[Game], list[Match]] = PrivateAttr((None, [], []))

    @classmethod
    def load(cls, path: Path) -> "Session":
        path = path / SESSION_FILE if path.is_dir() else path
        try:
            content = json.loads(path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except ValueError:
            raise InputError(f"{path} is not a session file") from None
        version = content.get("format_version") if isinstance(content, dict) else None
        if version not in (1, FORMAT_VERSION):
            raise InputError(
                f"{path} has format_version {version}; this release reads up to {FORMAT_VERSION}"
            )
        try:
            stored = {key: value for key, value in content.items() if key in cls.model_fields}
            record = Version1.model_validate(content).record() if version == 1 else content.get("record")
            session = cls.model_validate(stored | {"format_version": FORMAT_VERSION, "record": record})
            session._derive()
        except ValidationError as error:
            raise InputError(f"{path} is damaged: {explain(error):.200}") from None
        except ValueError:
            raise InputError(f"{path} is damaged: its record contradicts itself") from None
        return session

    def save(self, folder: Path) -> None:
        write_whole(folder / SESSION_FILE, self.to_json())

    def to_json(self) -> str:
        about = {name: getattr(self, name) for name in type(self).model_fields if name != "record"}
        results = {name: getattr(self, name) for name in RESULTS}
        return _text(about | results | {"record": vars(self.record)}) + "\n"

    def video_s(self, time_s: float) -> float:
        """Where the video shows a moment of the session."""
        if not self.pace:
            return time_s * self.slow_motion
        videos_s, times_s = zip(*self.pace, strict=True)
        return float(np.interp(time_s, times_s, videos_s))

    def time_s(self, video_s: float) -> float:
        """The inverse of `video_s`."""
        if not self.pace:
            return video_s / self.slow_motion
        videos_s, times_s = zip(*self.pace, strict=True)
        return float(np.interp(video_s, videos_s, times_s))

    def _derive(self) -> tuple[list[Game], list[Match]]:
        given = self.record, self.rules, self.launcher_side
        if given != self._derived[0]:
            is_match = self.rules.mode == "match"
            matches = matches_of(self.record, self.rules.best_of, self.launcher_side) if is_match else []
            # Shots that were corrected before the session became a match stay in its record, uncounted.
            self._derived = given, games_of(Record() if is_match else self.record, self.rules), matches
        return self._derived[1:]

    @property
    def launcher_side(self) -> Side:
        return self.table.launcher_side if self.table else "right"

    @property
    def side_inferred(self) -> bool:
        return bool(self.table and self.table.side_inferred)

    @property
    def games(self) -> list[Game]:
        """Against the machine. The last is the one in play."""
        return self._derive()[0]

    @property
    def matches(self) -> list[Match]:
        """The last is the one in play. A drill session has none."""
        return self._derive()[1]

    @property
    def shots(self) -> list[Shot]:
        return [shot for game in self.games for shot in game.shots]

    @property
    def game_starts(self) -> list[int]:
        """Indices into `shots`."""
        return [0, *accumulate(len(game.shots) for game in self.games[:-1])]

    @property
    def score(self) -> Score:
        scores = [game.score for game in self.games]
        return Score(sum(one.player for one in scores), sum(one.machine for one in scores))

    @property
    def points(self) -> list[Point]:
        return [rally.point for match in self.matches for rally in match.rallies]

    @property
    def undone_points(self) -> list[Point]:
        return [rally.point for match in self.matches for rally in match.undone]

    @property
    def points_after_match(self) -> list[Point]:
        return [point for match in self.matches for point in match.afterwards]

    @property
    def match(self) -> MatchScore | None:
        return self.matches[-1].score if self.matches else None

    @property
    def calls(self) -> list[Call]:
        """The shots or points that count, as corrected."""
        return [*self.shots, *self.points]

    @property
    def voids(self) -> list[Void]:
        """Without those that a person has called since."""
        judged = self.record.verdicts
        called_s = [call.time_s for call in self.record.calls if call.id in judged] if judged else []
        left = (
            void for void in self.record.voids if all(abs(void.time_s - at_s) > 1e-3 for at_s in called_s)
        )
        return sorted(left, key=lambda void: void.time_s)


def _text(value: Any) -> str:
    """JSON with one entry of a list to a line."""
    if isinstance(value, dict):
        return "{" + ",\n ".join(f'"{key}": {_text(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(f"\n  {_line(item)}" for item in value) + "]"
    if isinstance(value, Calibration):  # a lens needs every digit
        return json.dumps(value.model_dump(mode="json"))
    return _line(value)


@lru_cache(CACHED_LINES, typed=True)
def _line(value: object) -> str:
    """To a tenth of a millimetre or millisecond. NaN, which JSON lacks, becomes null."""
    content = json.loads(
        to_json(value), parse_float=lambda text: round(float(text), 4), parse_constant=lambda _: None
    )
    return json.dumps(content | {"unsure": value.unsure} if isinstance(value, Call) else content)
