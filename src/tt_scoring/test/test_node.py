"""The scoring node's service and topics, through DDS."""

import time

import pytest

from tt_core.calls import Point, Shot
from tt_sessions import corrections
from tt_sessions.rules import Rules
from tt_sessions.session import Session

rclpy = pytest.importorskip("rclpy")


class Table:
    """A scoring node that has restarted on a session, and a viewer of it."""

    def __init__(self, folder, calls, **rules):
        from tt_core.ros import qos
        from tt_msgs import msg, srv
        from tt_scoring.node import ScoringNode

        session = Session(rules=Rules(**rules))
        corrections.new_game(session)
        for call in calls:
            session.record, session.duration_s = session.record.with_entry(call), 100.0
        session.save(folder)
        rclpy.init(args=["--ros-args", "-p", f"out:={folder}", "-r", "__ns:=/scored"])
        self.node, self.scores, self.shots = ScoringNode(), [], {}
        self.node.create_subscription(msg.Score, "score", self.scores.append, qos.LATCHED)
        self.node.create_subscription(
            msg.Shot, "shots", lambda one: self.shots.update({one.id: one}), qos.JOURNAL
        )
        self._client = self.node.create_client(srv.Correct, "correct")
        self.until(lambda: self.scores and self._client.service_is_ready())

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            rclpy.spin_once(self.node, timeout_sec=0.02)

    def say(self, outcome, **which):
        """The score that follows, or why it was refused."""
        heard = len(self.scores)
        reply = self._client.call_async(self._client.srv_type.Request(outcome=outcome, **which))
        self.until(lambda: reply.done() and (len(self.scores) > heard or not reply.result().success))
        return reply.result().message or self.scores[-1]


@pytest.fixture
def table(tmp_path):
    started = []

    def start(calls, **rules):
        started.append(Table(tmp_path, calls, **rules))
        return started[0]

    yield start
    for one in started:
        one.node.close()
        one.node.destroy_node()
    rclpy.try_shutdown()


def test_shots_are_corrected_and_removed_and_a_new_game_starts(table):
    outcomes = ["valid", "miss", "out", "valid"]
    calls = [
        Shot(0, float(n), outcome, confidence=0.5 if n == 3 else 1.0) for n, outcome in enumerate(outcomes, 1)
    ]
    drill = table(calls, rounds=1)
    score = drill.scores[-1]
    assert (score.over, score.winner, score.game_length, score.rounds) == (True, 1, 4, 1)
    assert list(score.call_unsure) == [False, False, True, False]
    drill.until(lambda: len(drill.shots) == 4)
    assert (drill.shots[3].unsure, drill.shots[3].confidence) == (True, 0.5)

    score = drill.say("remove", id=2)
    assert (score.over, score.winner, list(score.call_ids), score.last_id) == (False, -1, [1, 3, 4], 4)
    score = drill.say("valid", index=1)
    assert (score.counts.valid, score.game_shots, any(score.call_unsure)) == (3, 3, False)
    drill.until(lambda: drill.shots[2].removed and drill.shots[3].corrected_from == "out")
    assert drill.shots[3].index == 1
    assert drill.say("valid", id=2).winner == 0

    assert drill.say("valid", index=4) == "there is no shot 5"
    assert drill.say("good") == "'good' is not a correction"
    score = drill.say("new_game")
    assert (score.game, score.game_shots, score.calls, list(score.games)) == (2, 0, 4, [1, 0])


def test_the_winner_of_a_match_stays_the_winner(table):
    ends = ["right"] * 5 + ["left"] * 6 + ["right"]  # they change ends at 5, and the last is for fun
    match = table([Point(float(n), end, "out") for n, end in enumerate(ends, 1)], mode="match", best_of=1)
    score = match.scores[-1]
    assert (score.over, score.winner, score.last_winner, score.points[1], score.calls) == (True, 1, 1, 11, 11)
    assert (list(score.ends), score.server_known) == (["right", "left"], False)
    assert "the match is over" in match.say("0")
    match.say("remove", id=12)
    assert match.say("undo").points[1] == 10
    assert match.say("0").points[0] == 1
    assert list(match.say("0", id=10).call_winners[-3:]) == [1, 0, 0]


def test_names_and_rules_are_set_while_running_and_outlive_a_restart(table, tmp_path):
    from rclpy.parameter import Parameter

    drill = table([Shot(0, 1.0, "valid"), Shot(0, 2.0, "valid")], player="Ana")
    assert drill.node.get_parameter("player").value == "Ana"
    changes = {"player": "Bo", "feeds_per_round": 2, "best_of": 4, "rounds": "many", "out": "elsewhere"}
    results = drill.node.set_parameters([Parameter(name, value=value) for name, value in changes.items()])
    assert [result.successful for result in results] == [True, True, False, False, False]
    assert "best_of: must be an odd number" in results[2].reason
    drill.until(lambda: (drill.scores[-1].names[0], drill.scores[-1].points[0]) == ("Bo", 1))
    assert Session.load(tmp_path).rules.player == "Bo"
