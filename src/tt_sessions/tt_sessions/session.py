"""What `session.json` holds."""

import json
from collections import Counter
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from tt_core.calibration import Calibration
from tt_core.calls import Outcome, Point, Shot, Void
from tt_core.errors import InputError, explain
from tt_core.table import Side
from tt_sessions.match import MatchScore
from tt_sessions.rules import Rules

FORMAT_VERSION = 1
SESSION_FILE = "session.json"
OUTCOMES: tuple[Outcome, ...] = ("valid", "incorrect_landing", "out", "miss")


class TableBounce(BaseModel):
    time_s: float
    x_m: float
    y_m: float
    seen: bool = True


class Score(BaseModel):
    player: int = 0
    machine: int = 0


class Session(BaseModel):
    format_version: Literal[1] = 1
    source: str = ""
    started: str | None = None  # ISO 8601
    rules: Rules = Rules()
    table: Calibration | None = None
    duration_s: float = 0.0
    slow_motion: int = 1
    first_stamp_s: float | None = None  # of a live session, whose stamps do not start at zero
    notes: list[str] = []
    bounces: list[TableBounce] = []
    shots: list[Shot] = []
    game_starts: list[int] = [0]  # indices into `shots`; each starts a new round
    score: Score = Score()
    points: list[Point] = []
    undone_points: list[Point] = []
    voids: list[Void] = []
    match: MatchScore | None = None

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
        if version != FORMAT_VERSION:
            raise InputError(f"{path} has format_version {version}; this release reads {FORMAT_VERSION}")
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{path} is damaged: {explain(error):.200}") from None

    def to_json(self) -> str:
        """One entry of a list to a line, to a tenth of a millimetre or millisecond."""
        content = json.loads(self.model_dump_json(), parse_float=lambda text: round(float(text), 4))

        content["table"] = self.table and self.table.model_dump(mode="json")  # a lens needs every digit

        def lines(value: Any) -> str:
            if isinstance(value, list) and value:
                return "[\n  " + ",\n  ".join(json.dumps(item) for item in value) + "]"
            return json.dumps(value)

        return "{" + ",\n ".join(f'"{key}": {lines(value)}' for key, value in content.items()) + "}\n"

    @property
    def launcher_side(self) -> Side:
        return self.table.launcher_side if self.table else "right"

    def player_at(self, end: Side, score: MatchScore) -> int:
        return int((end == self.launcher_side) != score.swapped)

    def match_history(self) -> list[MatchScore]:
        """The score before each point, and after the last."""
        score = MatchScore(self.rules.best_of)
        if self.points and self.points[0].strokes:
            score = MatchScore(self.rules.best_of, self.player_at(self.points[0].strokes[0].end, score))
        history = [score]
        for point in self.points:
            history.append(history[-1].after_point(self.player_at(point.winner, history[-1])))
        return history


def by_round(shots: list[Shot]) -> list[list[Shot]]:
    rounds: dict[int, list[Shot]] = {}
    for shot in shots:
        rounds.setdefault(shot.round, []).append(shot)
    return list(rounds.values())


def score_of(shots: list[Shot], feeds_per_round: int) -> Score:
    """A full round of valid shots is the player's point, and any other full round the machine's."""
    full = [one for one in by_round(shots) if len(one) == feeds_per_round]
    won = sum(all(shot.outcome == "valid" for shot in one) for one in full)
    return Score(player=won, machine=len(full) - won)


def counts(shots: list[Shot]) -> dict[Outcome, int]:
    found = Counter(shot.outcome for shot in shots)
    return {outcome: found[outcome] for outcome in OUTCOMES}
