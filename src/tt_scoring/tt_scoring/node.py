"""The scoring node: `trajectories` in; `shots`, `score` and the output folder out."""

from datetime import datetime
from pathlib import Path
from typing import Any

from tt_core.calibration import table_of
from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.ros import call_messages, convert, qos
from tt_core.ros.node import TableNode, run_node
from tt_core.stamps import seconds
from tt_msgs import msg
from tt_msgs.srv import Correct
from tt_scoring.keeper import Call, Keeper
from tt_scoring.settings import ScoringSettings
from tt_sessions import wording
from tt_sessions.folder import Folder
from tt_sessions.rules import Rules
from tt_sessions.session import OUTCOMES, SESSION_FILE, Session, by_round, counts, score_of


class ScoringNode(TableNode):
    def __init__(self) -> None:
        super().__init__("scoring")
        self._settings = settings = self.read_settings(ScoringSettings)
        out = Path(settings.out)
        self._restarted = (out / SESSION_FILE).exists()
        rules = Rules(**settings.model_dump(include=set(Rules.model_fields)))
        started = datetime.now().astimezone().isoformat(timespec="seconds")
        self._session = (
            Session.load(out)
            if self._restarted
            else Session(source=settings.source, started=started, rules=rules)
        )
        self._keeper, self._folder = Keeper(self._session), Folder(out)
        self._saved_s = self._session.duration_s + 1e-3 if self._restarted else -1.0
        self._newest_s = -1.0
        self._shots = self.create_publisher(msg.Shot, "shots", qos.JOURNAL)
        self._score = self.create_publisher(msg.Score, "score", qos.LATCHED)
        self.create_subscription(msg.Table, "table", self._on_table, qos.LATCHED)
        self._early_state: msg.DrillState | None = None
        self.create_subscription(msg.DrillState, "drill/state", self._on_drill, qos.LATCHED)
        self.create_subscription(msg.DetectionArray, "detections", self._on_detections, qos.WHOLE_JOURNAL)
        self.create_service(Correct, "correct", self._on_correct)
        self._listening = self._watching = False
        self._announce([])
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

    def _on_table(self, message: msg.Table) -> None:
        if table := table_of(message):
            self._keeper.set_table(table)

    def _on_detections(self, message: msg.DetectionArray) -> None:
        if not self._listening:  # the first frame is time zero for everything else
            self._listening = True
            if self._session.first_stamp_s is None:
                self._session.first_stamp_s = round(message.time_s, 4)
            self.create_subscription(
                msg.TrajectoryArray, "trajectories", self._on_trajectories, qos.WHOLE_JOURNAL
            )
            if self._early_state:
                self._on_drill(self._early_state)
        if message.detections and message.time_s - self._origin_s > self._saved_s:
            self._folder.add_detections(convert.detections_of(message, self._origin_s))

    def _on_drill(self, message: Any) -> None:
        if not self._listening:
            self._early_state = message
            return
        if self._restarted:
            self._restarted = False
            self._keeper.carry_on(message.phase)
        games = len(self._session.game_starts)
        self._keeper.set_phase(seconds(message.header.stamp) - self._origin_s, message.phase)
        if len(self._session.game_starts) > games:
            self._announce([])

    def _on_trajectories(self, message: msg.TrajectoryArray) -> None:
        if not self._watching:
            self._watching = True
            self._announce([])
        progress = convert.progress_of(message, self._origin_s)
        if progress.time_s < self._newest_s and not message.last:  # a restarted tracker is catching up
            self._announce_any(self._keeper.interrupt() if progress.interrupted else [])
            return
        self._newest_s = progress.time_s
        if progress.time_s <= self._saved_s:
            self._keeper.recall(progress)
        else:
            self._folder.add_flights(progress.flights)
            self._announce_any(self._keeper.update(progress))
        self.done |= message.last and self._settings.exit_when_over

    def _on_correct(self, request: Any, response: Correct.Response) -> Correct.Response:
        try:
            if self._session.match and request.outcome == "undo":
                self._keeper.undo_point()
            elif self._session.match and request.outcome in ("0", "1"):
                self._keeper.award(int(request.outcome))
            elif request.outcome in OUTCOMES:
                shot = self._keeper.correct(request.index, request.outcome)
                self._shots.publish(call_messages.shot_message(shot, request.index, self._origin_s))
            else:
                raise InputError(f"{request.outcome!r} is not a correction")
            self._announce([])
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response

    def _announce_any(self, calls: list[Call]) -> None:
        if calls:
            self._announce(calls)

    def _announce(self, calls: list[Call]) -> None:
        """Saved first: a call that anyone has heard is on disk."""
        self._save()
        for index, call in enumerate(calls, len(self._session.shots) - len(calls)):
            print(wording.call_line(call), flush=True)
            if isinstance(call, Shot):
                self._shots.publish(call_messages.shot_message(call, index, self._origin_s))
        score = self._score_message()
        self._score.publish(score)
        self.done |= score.over and self._settings.exit_when_over
        if (
            calls
            and not self.done
            and (self._session.match or len(score.round_outcomes) == score.feeds_per_round)
        ):
            print(wording.score_line(self._session), flush=True)

    def _score_message(self) -> msg.Score:
        session, rules, game = self._session, self._session.rules, self._keeper.game
        score = msg.Score(
            header=convert.header(self._origin_s + session.duration_s), mode=rules.mode, last_winner=-1
        )
        score.watching = self._watching
        score.calls = len(session.shots) + len(session.points)
        if match := session.match:
            score.names = [rules.player, rules.opponent]
            score.player, score.machine = match.points if match.winner is None else match.games[-1]
            score.games, score.server, score.swapped = list(match.games_won), match.server, match.swapped
            score.over = match.winner is not None and not self._settings.endless
            for point in session.points[-1:]:
                score.last_point = wording.CAUSE_WORDS[point.cause]
                score.last_winner = session.player_at(point.winner, session.match_history()[-2])
            return score
        rounds, points = by_round(game), score_of(game, rules.feeds_per_round)
        score.names = [rules.player, "Machine"]
        score.player, score.machine, score.game_shots = points.player, points.machine, len(game)
        score.round, score.rounds, score.feeds_per_round = (
            max(len(rounds), 1),
            rules.rounds,
            rules.feeds_per_round,
        )
        score.round_outcomes = [shot.outcome for one in rounds[-1:] for shot in one]
        score.counts = list(counts(game).values())
        score.over = points.player + points.machine >= rules.rounds and not self._settings.endless
        return score


def main() -> None:
    run_node(ScoringNode)


if __name__ == "__main__":
    main()
