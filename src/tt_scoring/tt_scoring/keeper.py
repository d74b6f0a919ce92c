"""Keeps a session's record: the tracker's flights and the drills' phases in, calls out."""

from bisect import insort
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from tt_core.calibration import Calibration
from tt_core.calls import Phase, PhaseChange, Point, Shot, Void
from tt_core.events import Bounce, TrackerUpdate
from tt_scoring.odds import DRILL, MATCH
from tt_scoring.referee import Referee
from tt_sessions.record import Call, Start, played_s
from tt_sessions.session import Session, TableBounce

AIMING_TAIL_S = 0.3
SAME_FEED_S = 0.1
END_ON = 0.8  # cosine of the angle between the camera's view and the table's length


class Keeper:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._referee = self._new_referee()
        self._settled_s = 0.0
        self._origins = {1: 0, -1: 0}  # fresh flights over the net, by the end they came from

    def set_table(self, table: Calibration) -> None:
        side, self.session.table = self.session.launcher_side, table
        if table.launcher_side != side:
            self._referee = self._new_referee()

    def set_phase(self, time_s: float, phase: Phase, count: int = 0, drill: str = "") -> None:
        """A drill that starts begins a game of `count` shots, or with no count one of the usual length."""
        record, rules = self.session.record, self.session.rules
        last = record.phases[-1] if record.phases else PhaseChange(0.0, "idle")
        if phase == last.phase:
            return
        time_s = max(time_s, last.time_s)  # a restarted drill has no stamp until it sees a frame
        if last.phase == "idle" and rules.mode == "drill":
            record = record.with_entry(Start(time_s, count or rules.game_shots, drill))
        self.session.record = replace(record, phases=(*record.phases, PhaseChange(time_s, phase, count)))

    def update(self, progress: TrackerUpdate) -> list[Call]:
        session = self.session
        session.duration_s = max(session.duration_s, progress.time_s)
        self._settled_s = max(self._settled_s, progress.settled_s)
        for flight in progress.flights:
            if bounce := flight.bounce:
                self._add_bounce(bounce)
                if flight.begins == "unknown" and len(flight.sightings) and flight.at_net() is not None:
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

    def _add_bounce(self, bounce: Bounce) -> None:
        bounces = self.session.bounces
        for known in bounces[-4:]:
            if bounce.is_same(replace(bounce, **known.model_dump())):
                if known.seen:
                    return
                bounces.remove(known)
        stored = TableBounce(time_s=bounce.time_s, x_m=bounce.x_m, y_m=bounce.y_m, seen=bounce.seen)
        insort(bounces, stored, key=lambda one: one.time_s)

    def _new_referee(self) -> Referee:
        return Referee(MATCH if self.session.rules.mode == "match" else DRILL, self.session.launcher_side)

    def _record(self, calls: Iterable[Shot | Point | Void]) -> list[Call]:
        """Returns those that count, as the session now has them."""
        session, ids = self.session, set()
        for call in calls:
            if self._was_aiming(call.time_s if isinstance(call, Void) else played_s(call)):
                continue
            if isinstance(call, Void):
                session.record = replace(session.record, voids=(*session.record.voids, call))
            elif isinstance(call, Point) or not self._was_called(call):
                call = replace(call, launcher_side=session.launcher_side) if isinstance(call, Point) else call
                session.record = session.record.with_entry(call)
                ids.add(session.record.last_id)
        return [call for call in session.calls if call.id in ids] if ids else []

    def _was_called(self, shot: Shot) -> bool:
        return any(abs(played_s(call) - played_s(shot)) < SAME_FEED_S for call in self.session.record.calls)

    def _was_aiming(self, time_s: float) -> bool:
        """Balls thrown only to learn the aim are no part of the play."""
        phases = self.session.record.phases
        return any(
            change.phase == "aiming"
            and change.time_s <= time_s
            and (after is None or time_s <= after.time_s + AIMING_TAIL_S)
            for change, after in zip_longest(phases, phases[1:])
        )
