"""Keeps a session's record: the tracker's flights and the drills' phases in, calls out."""

from bisect import bisect, insort
from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from tt_core.calibration import Calibration
from tt_core.calls import Phase, PhaseChange, Point, Shot, Void
from tt_core.events import Bounce, TrackerUpdate
from tt_core.turning import with_launcher_at
from tt_scoring.cover import Cover
from tt_scoring.game import game_of
from tt_scoring.guess import Setup
from tt_scoring.inference import Inference
from tt_scoring.referee import Referee
from tt_sessions.record import Call, Start, played_s
from tt_sessions.session import Session, TableBounce

AIMING_TAIL_S = 0.3
SAME_FEED_S = 0.1
END_ON = 0.8  # cosine of the angle between the camera's view and the table's length


class Keeper:
    def __init__(self, session: Session) -> None:
        self.session, self.cover = session, Cover(session)
        self._referee = self._new_referee()
        self._settled_s = 0.0
        self._inference = Inference(session)

    def set_table(self, table: Calibration) -> None:
        """One whose launcher side nobody gave takes the side that the play has shown."""
        session, side = self.session, self.session.launcher_side
        session.table = table.with_launcher_at(side) if session.table else table
        if session.launcher_side != side:
            self._referee, self._inference = self._new_referee(), Inference(session)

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
        """The new calls. If the play turns out to be another game, they replace all earlier ones."""
        self.session.duration_s = max(self.session.duration_s, progress.time_s)
        if setup := self._inference.update(progress):
            return self._call_again(setup)
        return self._judge(progress)

    def _call_again(self, setup: Setup) -> list[Call]:
        session = self.session
        starts = tuple(entry for entry in session.record.play if isinstance(entry, Start))
        session.record, session.bounces = replace(session.record, play=starts, voids=()), []
        session.rules = session.rules.model_copy(update={"mode": setup.mode})
        session.table = session.table and session.table.with_launcher_at(setup.launcher_side)
        self._referee, self._settled_s = self._new_referee(), 0.0
        return [call for progress in self._inference.play for call in self._judge(progress)]

    def _judge(self, progress: TrackerUpdate) -> list[Call]:
        progress = self._turned(progress)
        self._settled_s = max(self._settled_s, progress.settled_s)
        for flight in progress.flights:
            if flight.bounce:
                self._add_bounce(flight.bounce)
        calls = self._record(self._referee.update(progress))
        return calls + (self.interrupt() if progress.interrupted else [])

    def _turned(self, progress: TrackerUpdate) -> TrackerUpdate:
        return with_launcher_at(self.session.launcher_side, progress) if self.session.table else progress

    def recall(self, progress: TrackerUpdate) -> None:
        """After a restart, catch up on flights whose calls the session already has."""
        self._settled_s = max(self._settled_s, progress.settled_s)
        self._referee.update(self._turned(progress))
        if progress.interrupted:
            self._referee = self._new_referee()

    def interrupt(self) -> list[Call]:
        """Flights that the tracker had not yet given are lost, so what is undecided is void."""
        calls = self._record(self._referee.finish(self._settled_s))
        self._referee = self._new_referee()
        return calls

    def finish(self) -> list[Call]:
        calls = self.interrupt()
        for doubt in self._inference.doubts():
            self.note(doubt)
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
        return Referee(game_of(self.session.rules.mode), self.session.launcher_side, self.cover)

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
        play, time_s = self.session.record.play, played_s(shot)
        first, last = (bisect(play, time_s + way * SAME_FEED_S, key=played_s) for way in (-1, 1))
        return any(isinstance(entry, Shot) for entry in play[first:last])

    def _was_aiming(self, time_s: float) -> bool:
        """Balls thrown only to learn the aim are no part of the play."""
        phases = self.session.record.phases
        return any(
            change.phase == "aiming"
            and change.time_s <= time_s
            and (after is None or time_s <= after.time_s + AIMING_TAIL_S)
            for change, after in zip_longest(phases, phases[1:])
        )
