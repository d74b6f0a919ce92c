import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_scoring.keeper import Keeper
from tt_sessions.folder import Folder, check_free
from tt_sessions.match import MatchScore
from tt_sessions.rules import Rules
from tt_sessions.session import OUTCOMES, Session, score_of


def session_of(outcomes, feeds=4, **fields):
    return Session(
        shots=[Shot(index // feeds + 1, float(index), outcome) for index, outcome in enumerate(outcomes)],
        **fields,
    )


@given(st.lists(st.sampled_from(["valid"] * 6 + list(OUTCOMES)), max_size=40), st.integers(1, 6))
def test_every_full_round_is_one_point_and_only_a_perfect_one_the_players(outcomes, feeds):
    score = score_of(session_of(outcomes, feeds).shots, feeds)
    rounds = [outcomes[start : start + feeds] for start in range(0, len(outcomes), feeds)]
    assert score.player == rounds.count(["valid"] * feeds)
    assert score.player + score.machine == len(outcomes) // feeds


def test_a_correction_changes_the_score_and_remembers_the_call():
    keeper = Keeper(session_of(["valid", "valid", "out", "valid"]))
    assert keeper.correct(2, "valid").corrected_from == "out"
    assert keeper.session.score.player == 1
    assert keeper.correct(2, "out").corrected_from is None
    assert keeper.session.score.machine == 1


@given(
    st.lists(st.integers(0, 1), min_size=60, max_size=200), st.sampled_from([1, 3, 5, 7]), st.integers(0, 1)
)
def test_a_match_follows_the_laws(winners, best_of, first):
    score = MatchScore(best_of, first)
    for winner in winners:
        after = score.after_point(winner)
        if score.winner is not None:
            assert after == score
        elif len(after.games) > len(score.games):
            high, low = sorted(after.games[-1], reverse=True)
            assert (high == 11 and low <= 9) or (high > 11 and high - low == 2)
            assert after.server == (first + len(after.games)) % 2
            assert after.winner is not None or after.swapped != score.swapped
        else:
            changes = sum(after.points) % 2 == 0 or min(after.points) >= 10
            assert (after.server != score.server) == changes
            deciding = len(score.games) == best_of - 1
            assert (after.swapped != score.swapped) == (
                deciding and max(score.points) < 5 == max(after.points)
            )
        score = after
    assert max(score.games_won) <= best_of // 2 + 1


def test_a_point_can_be_awarded_and_undone_across_a_change_of_ends():
    keeper = Keeper(Session(rules=Rules(mode="match")))
    for _ in range(12):
        keeper.award(0)
    assert [point.winner for point in keeper.session.points[-2:]] == ["left", "right"]
    assert (keeper.session.match.games, keeper.session.match.points) == (((11, 0),), (1, 0))
    keeper.undo_point()
    keeper.undo_point()
    assert (keeper.session.match.games, keeper.session.match.points) == ((), (10, 0))


@pytest.mark.parametrize(
    ("name", "cell"), [("=1+1", "'=1+1"), ("@x", "'@x"), ('A, "B"', 'A, "B"'), ("李", "李")]
)
def test_a_name_stays_text_in_the_csv(tmp_path, name, cell):
    Folder(tmp_path).save(session_of(["miss"], rules=Rules(player=name)))
    with (tmp_path / "shots.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["player"] == cell
    assert Session.load(tmp_path).rules.player == name
    with pytest.raises(InputError, match="already holds a session"):
        check_free(tmp_path)


def test_a_version_1_session_opens_whole():
    stored = Path(__file__).with_name("session_v1.json")
    old, new = json.loads(stored.read_text()), json.loads(Session.load(stored).to_json())
    assert new == old | {"voids": [], "shots": [shot | {"confidence": 1.0} for shot in old["shots"]]}


def test_a_newer_session_is_refused(tmp_path):
    (tmp_path / "session.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="format_version 2"):
        Session.load(tmp_path)
