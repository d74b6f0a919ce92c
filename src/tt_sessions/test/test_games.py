"""A drill's games, as they follow from the record."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_sessions import corrections, wording
from tt_sessions.folder import Folder
from tt_sessions.games import OUTCOMES, Score
from tt_sessions.record import Start
from tt_sessions.rules import Rules
from tt_sessions.session import Session

Outcomes = st.lists(st.sampled_from(["valid"] * 6 + list(OUTCOMES)), max_size=40)


def session_of(*entries, **rules):
    session = Session(rules=Rules(**rules))
    for entry in entries:
        session.record = session.record.with_entry(entry)
    return session


def shots(outcomes, first_s=1):
    return [Shot(0, float(time_s), outcome) for time_s, outcome in enumerate(outcomes, first_s)]


@given(Outcomes, st.integers(1, 6))
def test_every_full_round_is_one_point_and_only_a_perfect_one_the_players(outcomes, feeds):
    session = session_of(*shots(outcomes), feeds_per_round=feeds)
    rounds = [outcomes[start : start + feeds] for start in range(0, len(outcomes), feeds)]
    assert session.score.player == rounds.count(["valid"] * feeds)
    assert session.score.player + session.score.machine == len(outcomes) // feeds
    assert [shot.round for shot in session.shots] == [index // feeds + 1 for index in range(len(outcomes))]


@given(Outcomes.filter(bool), st.data())
def test_a_corrected_session_is_the_one_that_right_calls_give(outcomes, data):
    arrived = data.draw(st.permutations(shots(outcomes)))
    session, truth = session_of(Start(0, 12), *arrived, rounds=2), dict(enumerate(arrived, 1))
    said = st.tuples(st.integers(1, len(outcomes)), st.sampled_from([*OUTCOMES, "removed"]))
    for call_id, verdict in data.draw(st.lists(said)):
        corrections.correct(session, call_id, verdict)
        truth[call_id] = Shot(0, truth[call_id].feed_time_s, verdict)
    right = session_of(
        Start(0, 12), *(shot for shot in truth.values() if shot.outcome != "removed"), rounds=2
    )
    assert (session.score, session.game_starts) == (right.score, right.game_starts)
    assert [(s.round, s.outcome) for s in session.shots] == [(s.round, s.outcome) for s in right.shots]
    assert all(arrived[shot.id - 1].feed_time_s == shot.feed_time_s for shot in session.shots)


def test_a_game_is_as_long_as_its_drill():
    session = session_of(Start(0, 36), *shots(["valid"] * 16 + ["out"] * 19))
    assert (session.games[-1].over, session.games[-1].winner) == (False, None)
    session.record = session.record.with_entry(Shot(0, 99.0, "out"))
    [game] = session.games
    assert (game.over, game.winner, game.score) == (True, 1, Score(4, 5))


def test_a_draw_has_no_winner_and_a_short_last_round_no_point():
    [game] = session_of(Start(0, 10), *shots(["valid"] * 4 + ["out"] * 4 + ["valid"] * 2)).games
    assert (game.over, game.winner, game.score) == (True, None, Score(1, 1))


def test_with_no_launcher_a_game_ends_and_the_next_begins_by_itself_or_when_asked():
    session = session_of(Start(0, 8), *shots(["valid"] * 10), rounds=2)
    assert [(len(game.shots), game.winner) for game in session.games] == [(8, 0), (2, None)]
    session.duration_s = 11.0
    corrections.new_game(session)
    corrections.new_game(session)
    assert (session.game_starts, session.games[-1].length) == ([0, 8, 10], 8)


def test_a_corrected_shot_keeps_nothing_that_contradicts_it():
    path = ((-1.5, 0.0, 0.2), (1.9, 0.0, 0.0))
    long = Shot(0, 1.0, "out", None, 9.0, failure="long", close_call=True, path_m=path, confidence=0.6)
    good = Shot(0, 2.0, "valid", (1.0, 0.2), 6.0, net_clearance_m=0.1, spin="top", feed_landing_m=(-1.0, 0.0))
    session = session_of(long, good)
    corrections.correct(session, 1, "valid")
    corrections.correct(session, 2, "miss")
    assert session.shots == [
        Shot(1, 1.0, "valid", speed_mps=9.0, corrected_from="out", id=1),
        Shot(1, 2.0, "miss", feed_landing_m=(-1.0, 0.0), corrected_from="valid", id=2),
    ]
    corrections.correct(session, 1, "out")
    back = session.shots[0]
    assert (back.failure, back.path_m, back.corrected_from, back.unsure) == ("long", path, None, False)


@pytest.mark.parametrize(
    ("say", "cause"),
    [
        (lambda session: corrections.correct(session, 2, "out"), "no call with the id 2"),
        (lambda session: corrections.correct(session, 1, "player"), "not a correction of a shot"),
        (lambda session: corrections.award(session, 0), "only a match"),
        (corrections.undo_point, "only a match"),
    ],
)
def test_a_correction_that_makes_no_sense_changes_nothing(say, cause):
    session = session_of(*shots(["out"]))
    with pytest.raises(InputError, match=cause):
        say(session)
    assert not session.record.corrections


def test_an_unsure_call_is_marked_in_every_file_and_line(tmp_path):
    confidences = [0.8999, 0.9, 0.89999, 0.3]
    session = session_of(*(Shot(0, float(n), "out", confidence=one) for n, one in enumerate(confidences)))
    corrections.correct(session, 4, "out")
    Folder(tmp_path).save(session)
    stored = json.loads((tmp_path / "session.json").read_text())["shots"]
    expected = [(1, 0.8999, True), (2, 0.9, False), (3, 0.9, False), (4, 1.0, False)]
    assert [(shot["id"], shot["confidence"], shot["unsure"]) for shot in stored] == expected
    with (tmp_path / "shots.csv").open() as file:
        rows = [(int(r["id"]), float(r["confidence"]), r["unsure"] == "1") for r in csv.DictReader(file)]
    assert rows == expected
    assert ["unsure" in wording.call_line(shot) for shot in session.shots] == [True, False, False, False]
    assert Session.load(tmp_path).shots == session.shots


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1", "'=1+1"), ("@x", "'@x"), ('A, "B"', 'A, "B"'), ("李", "李")]
)
def test_a_name_stays_text_in_the_csv(tmp_path, name, cell):
    Folder(tmp_path).save(session_of(*shots(["miss"]), player=name))
    with (tmp_path / "shots.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["player"] == cell
    assert Session.load(tmp_path).rules.player == name
