"""Keeps a session up to date: calls in, numbered rounds and a score out."""

import math
from bisect import insort
from collections.abc import Iterable
from dataclasses import replace

from tt_core.calibration import Calibration
from tt_core.calls import Outcome, Phase, Point, Shot, Void
from tt_core.errors import InputError
from tt_core.events import Bounce, TrackerUpdate
from tt_core.table import OPPOSITE
from tt_scoring.shots import ShotCaller
from tt_scoring.umpire import Umpire
from tt_sessions.session import Session, TableBounce, score_of

Call = Shot | Point
AIMING_TAIL_S = 0.3
SAME_FEED_S = 0.1
END_ON = 0.8  # cosine of the angle between the camera's view and the table's length


class Keeper:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._referee = self._new_referee()
        self._aiming: list[list[float]] = []  # spans in which balls are thrown only to learn the aim
        self._phase: Phase = "idle"
        self._settled_s = 0.0
        self._origins = {1: 0, -1: 0}  # fresh flights over the net, by the end they came from
        self._rescore()

    def set_table(self, table: Calibration) -> None:
        side, self.session.table = self.session.launcher_side, table
        if table.launcher_side != side:
            self._referee = self._new_referee()

    def set_phase(self, time_s: float, phase: Phase) -> None:
        if self._phase == "aiming" != phase:
            self._aiming[-1][1] = time_s + AIMING_TAIL_S
        elif phase == "aiming" != self._phase:
            self._aiming.append([time_s, math.inf])
        starts, played = self.session.game_starts, len(self.session.shots)
        if phase != "idle" == self._phase and played > starts[-1]:
            starts.append(played)
        self._phase = phase

    def carry_on(self, phase: Phase) -> None:
        """After a restart, take up a drill that is under way without starting a new game."""
        self._phase = "running" if phase == "aiming" else phase
        self.set_phase(self.session.duration_s, phase)

    def update(self, progress: TrackerUpdate) -> list[Call]:
        session = self.session
        session.duration_s = max(session.duration_s, progress.time_s)
        self._settled_s = max(self._settled_s, progress.settled_s)
        for flight in progress.flights:
            if bounce := flight.bounce:
                self._add_bounce(bounce)
                if flight.begins == "unknown" and flight.at_net() is not None:
                    self._origins[-1 if bounce.x_m > 0 else 1] += 1
        calls = self._record(self._referee.update(progress))
        return calls + (self.interrupt() if progress.interrupted else [])

    def recall(self, progress: TrackerUpdate) -> None:
        """After a restart, catch up on flights whose calls the session already has."""
        self._settled_s = max(self._settled_s, progress.settled_s)
        self._referee.update(progress)
        if progress.interrupted:
            self._referee = self._new_referee()

    def interrupt(self) -> list[Call]:
        """Flights that the tracker had not yet given are lost, so what is undecided is void."""
        calls = self._record(self._referee.finish(self._settled_s))
        self._referee = self._new_referee()
        return calls

    def finish(self) -> list[Call]:
        calls = self.interrupt()
        if self.session.rules.mode == "drill" and self._origins[-1] >= max(4, 3 * self._origins[1]):
            self.note("Most balls came from the player's end: check the launcher side.")
        if (table := self.session.table) and abs(table.camera.rotation[2, 0]) > END_ON:
            self.note("The camera looks along the table, so some calls may be wrong: film from the side.")
        return calls

    def note(self, text: str) -> None:
        if text not in self.session.notes:
            self.session.notes.append(text)

    def correct(self, index: int, outcome: Outcome) -> Shot:
        shots = self.session.shots
        if not 0 <= index < len(shots):
            raise InputError(f"there is no shot {index + 1}")
        called = shots[index].corrected_from or shots[index].outcome
        shots[index] = replace(
            shots[index], outcome=outcome, corrected_from=None if outcome == called else called
        )
        self._rescore()
        return shots[index]

    def undo_point(self) -> None:
        if not self.session.points:
            raise InputError("there is no point to undo")
        self.session.undone_points.append(self.session.points.pop())
        self._rescore()

    def award(self, player: int) -> None:
        """Give a point that the system missed, or called for the other player."""
        session = self.session
        at_launcher_end = session.player_at(session.launcher_side, session.match_history()[-1]) == player
        end = session.launcher_side if at_launcher_end else OPPOSITE[session.launcher_side]
        self._record([Point(session.duration_s, end, None)])

    @property
    def game(self) -> list[Shot]:
        return self.session.shots[self.session.game_starts[-1] :]

    def _add_bounce(self, bounce: Bounce) -> None:
        bounces = self.session.bounces
        for known in bounces[-4:]:
            if bounce.is_same(replace(bounce, **known.model_dump())):
                if known.seen:
                    return
                bounces.remove(known)
        stored = TableBounce(time_s=bounce.time_s, x_m=bounce.x_m, y_m=bounce.y_m, seen=bounce.seen)
        insort(bounces, stored, key=lambda one: one.time_s)

    def _new_referee(self) -> ShotCaller | Umpire:
        return Umpire(self.session.launcher_side) if self.session.rules.mode == "match" else ShotCaller()

    def _record(self, calls: Iterable[Shot | Point | Void]) -> list[Call]:
        session, recorded = self.session, list[Call]()
        for call in calls:
            if isinstance(call, Void):
                session.voids.append(call)
            elif isinstance(call, Point):
                session.points.append(call)
                recorded.append(call)
            elif self._counts(call.feed_time_s or 0.0):
                starts_round = (
                    len(session.shots) - session.game_starts[-1]
                ) % session.rules.feeds_per_round == 0
                session.shots.append(
                    replace(call, round=(session.shots[-1].round if session.shots else 0) + starts_round)
                )
                recorded.append(session.shots[-1])
        if recorded:
            self._rescore()
        return recorded

    def _counts(self, feed_time_s: float) -> bool:
        called = any(
            abs((shot.feed_time_s or 0.0) - feed_time_s) < SAME_FEED_S for shot in self.session.shots[-8:]
        )
        return not called and not any(start <= feed_time_s <= end for start, end in self._aiming)

    def _rescore(self) -> None:
        session = self.session
        session.score = score_of(session.shots, session.rules.feeds_per_round)
        session.match = session.match_history()[-1] if session.rules.mode == "match" else None
