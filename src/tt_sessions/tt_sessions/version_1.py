"""Turns a session of format version 1, which held only corrected calls, into a record."""

from dataclasses import replace

from pydantic import BaseModel, ConfigDict

from tt_core.calibration import Calibration
from tt_core.calls import Point, Shot
from tt_sessions.record import Call, Correction, Record, Start, played_s


class Version1(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    table: Calibration | None = None
    duration_s: float = 0.0
    shots: list[Shot] = []
    game_starts: list[int] = [0]
    points: list[Point] = []
    undone_points: list[Point] = []

    def record(self) -> Record:
        """The stored order is kept, and with it every round and score."""
        play: list[Call | Start] = []
        corrections = []
        for index, shot in enumerate(self.shots):
            if index in self.game_starts[1:]:
                play.append(Start(played_s(shot)))
            called = shot.corrected_from or shot.outcome
            play.append(replace(shot, id=index + 1, outcome=called, corrected_from=None))
            if shot.corrected_from:
                corrections.append(Correction(index + 1, shot.outcome))
        if len(self.shots) in self.game_starts[1:]:
            play.append(Start(self.duration_s))
        side = self.table.launcher_side if self.table else "right"
        for index, point in enumerate(self.points + self.undone_points):
            # Version 1 took a rally's first stroke for its serve. Where an undone point stood is lost.
            stands, call_id = index < len(self.points), len(self.shots) + index + 1
            server = point.strokes[0].end if point.strokes and stands else None
            play.append(replace(point, id=call_id, server=server, launcher_side=side))
            if not stands:
                corrections.append(Correction(call_id, "removed"))
        return Record(tuple(play), tuple(corrections))
