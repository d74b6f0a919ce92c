"""The scoring node: `trajectories` in; `shots`, `score` and the output folder out."""

from datetime import datetime
from pathlib import Path
from typing import Any

from rclpy.parameter import Parameter

from tt_core.calibration import table_of
from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.events import TrackerUpdate
from tt_core.ros import call_messages, convert, flight_messages, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.stamps import seconds
from tt_msgs import msg
from tt_msgs.srv import Correct
from tt_scoring.keeper import Keeper
from tt_scoring.score_message import score_message
from tt_scoring.settings import ScoringSettings
from tt_sessions import corrections, wording
from tt_sessions.folder import Folder
from tt_sessions.games import OUTCOMES
from tt_sessions.record import PLAYERS, Call, Verdict
from tt_sessions.session import SESSION_FILE, Session

CHANGEABLE = {"player", "opponent", "rounds", "feeds_per_round", "best_of"}
HEARTBEAT_S = 1.0  # of frames. The drill holds its feeds while the score's stamp stands still.
# The `correct` service's words for a call.
VERDICTS: dict[str, Verdict] = {
    Correct.Request.PLAYER_0: PLAYERS[0],
    Correct.Request.PLAYER_1: PLAYERS[1],
    Correct.Request.REMOVE: "removed",
    **{outcome: outcome for outcome in OUTCOMES},
}


def _new_session(settings: ScoringSettings) -> Session:
    session = Session(
        source=settings.source,
        started=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    settings.give_rules_to(session)
    if not settings.endless:
        corrections.new_game(session)
    return session


class ScoringNode(TableNode):
    def __init__(self) -> None:
        super().__init__("scoring")
        self._settings = settings = self.read_settings(ScoringSettings, CHANGEABLE, self._on_settings)
        out = Path(settings.out)
        restarted = (out / SESSION_FILE).exists()
        self._session = Session.load(out) if restarted else _new_session(settings)
        self._keeper, self._folder = Keeper(self._session), Folder(out)
        self._saved_s = self._session.duration_s + 1e-3 if restarted else -1.0
        self._published: dict[int, tuple[int, Shot]] = {}  # by id: the index and the shot
        self._newest_s, self._scored_s = -1.0, 0.0
        self._shots = self.create_publisher(msg.Shot, "shots", qos.JOURNAL)
        self._score = self.create_publisher(msg.Score, "score", qos.LATCHED)
        self.create_subscription(msg.Table, "table", self._on_table, qos.LATCHED)
        self._early_state: msg.DrillState | None = None
        # More than the latest, or a quick Stop and Start would be one drill.
        self.create_subscription(msg.DrillState, "drill/state", self._on_drill, qos.JOURNAL)
        self.create_subscription(msg.DetectionArray, "detections", self._on_detections, qos.WHOLE_JOURNAL)
        self.create_service(Correct, "correct", self._on_correct)
        self._listening = self._watching = False
        self._inferred = ""  # as it was last printed
        # A restarted node takes up the names and rules that were set before. That also sends the score.
        rules = self._session.rules
        self.set_parameters_atomically([Parameter(name, value=getattr(rules, name)) for name in CHANGEABLE])
        self.every(5.0, self._save)

    def close(self) -> None:
        for call in self._keeper.finish():
            print(wording.call_line(call))
        print(wording.score_line(self._session), flush=True)
        self._save()
        self._folder.close()

    def _save(self) -> None:
        self._folder.save(self._session)

    @property
    def _origin_s(self) -> float:
        return self._session.first_stamp_s or 0.0

    def _on_settings(self, settings: ScoringSettings) -> None:
        self._session.rules = self._session.rules.model_copy(update=settings.model_dump(include=CHANGEABLE))
        self._announce([])

    def _on_table(self, message: msg.Table) -> None:
        if table := table_of(message):
            if table.with_launcher_at(self._session.launcher_side) != self._session.table:
                self._folder.add(table)
            self._keeper.set_table(table)
            self._announce([])  # the players' ends may follow from it

    def _on_detections(self, message: msg.DetectionArray) -> None:
        if not self._listening:  # the first frame is time zero for everything else
            self._listening = True
            if self._session.first_stamp_s is None:
                self._session.first_stamp_s = round(seconds(message.time), 4)
            self.create_subscription(
                msg.TrajectoryArray, "trajectories", self._on_trajectories, qos.WHOLE_JOURNAL
            )
            if self._early_state:
                self._on_drill(self._early_state)
        if not (message.blind or message.last):
            self._keeper.cover.add(detections := convert.detections_of(message, self._origin_s))
            if detections.time_s > self._saved_s:
                self._folder.add(detections)

    def _on_drill(self, message: Any) -> None:
        if not self._listening:
            self._early_state = message
            return
        record = self._session.record
        title = dict(zip(message.drills, message.titles, strict=False)).get(message.drill, message.drill)
        self._keeper.set_phase(
            seconds(message.header.stamp) - self._origin_s, message.phase, message.count, title
        )
        if self._session.record is not record:
            self._folder.add(self._session.record.phases[-1])
            self._announce([])

    def _on_trajectories(self, message: msg.TrajectoryArray) -> None:
        if not self._watching:
            self._watching = True
            self._announce([])
        progress = flight_messages.update_of(message, self._origin_s)
        if progress.time_s < self._newest_s and not message.last:  # a restarted tracker is catching up
            self._announce_any(self._keeper.interrupt() if progress.interrupted else [])
            return
        self._newest_s = progress.time_s
        if progress.time_s <= self._saved_s:
            self._keeper.recall(progress)
        else:
            self._judge(progress)
        if self._session.duration_s - self._scored_s >= HEARTBEAT_S:
            self._publish_score()
        self.done |= message.last and self._settings.exit_when_over

    def _judge(self, progress: TrackerUpdate) -> None:
        session = self._session
        before = session.rules.mode, session.launcher_side
        calls = self._keeper.update(progress)
        self._folder.add_flights(progress, session.launcher_side)
        if calls or before != (session.rules.mode, session.launcher_side):
            self._announce(calls)

    def _on_correct(self, request: Any, response: Correct.Response) -> Correct.Response:
        try:
            self._correct(request)
            self._announce([])
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response

    def _correct(self, request: Any) -> None:
        session, word = self._session, request.outcome
        if word == request.NEW_GAME:
            corrections.new_game(session)
        elif word == request.UNDO:
            corrections.undo_point(session)
        elif word in (request.SERVER_0, request.SERVER_1):
            corrections.set_server(session, int(word == request.SERVER_1))
        elif word not in VERDICTS:
            raise InputError(f"{word!r} is not a correction")
        elif request.id:
            corrections.correct(session, request.id, VERDICTS[word])
        elif VERDICTS[word] in PLAYERS:
            corrections.award(session, int(word))
        elif request.index < len(session.calls):
            corrections.correct(session, session.calls[request.index].id, VERDICTS[word])
        else:
            raise InputError(f"there is no {'point' if session.match else 'shot'} {request.index + 1}")

    def _announce_any(self, calls: list[Call]) -> None:
        if calls:
            self._announce(calls)

    def _announce(self, calls: list[Call]) -> None:
        """Saved first: a call that anyone has heard is on disk."""
        session = self._session
        self._save()
        if (inferred := wording.inferred(session)) not in ("", self._inferred):
            self._inferred = inferred
            print(inferred, flush=True)
        for call in calls:
            print(wording.call_line(call), flush=True)
        self._publish_shots()
        score = self._publish_score()
        # Not only the game in play: the shot after a game's last may be called together with it.
        over = score.over or any(game.over for game in session.games)
        self.done |= over and self._settings.exit_when_over and not self._settings.endless
        if calls and not self.done and (session.match or len(score.round_outcomes) == score.feeds_per_round):
            print(wording.score_line(session), flush=True)

    def _publish_score(self) -> msg.Score:
        score, self._scored_s = score_message(self._session), self._session.duration_s
        score.header = convert.header(self._origin_s + self._scored_s, self.frames.table)
        score.watching = self._watching
        self._score.publish(score)
        return score

    def _publish_shots(self) -> None:
        """Those that are new, changed or removed; after a restart, all."""
        before = self._published
        self._published = {shot.id: (index, shot) for index, shot in enumerate(self._session.shots)}
        for call_id, (index, shot) in (before | self._published).items():
            if before.get(call_id) != self._published.get(call_id):
                message = call_messages.shot_message(shot, index, self._origin_s, self.frames.table)
                message.removed = call_id not in self._published
                self._shots.publish(message)


def main() -> None:
    run_node(ScoringNode)


if __name__ == "__main__":
    main()
