"""A match, as it follows from the record."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calibration import Calibration
from tt_core.calls import Point
from tt_core.errors import InputError
from tt_sessions import corrections, wording
from tt_sessions.match import MatchScore
from tt_sessions.rules import Rules
from tt_sessions.session import Session

CORNERS = ((240, 240), (1040, 240), (1160, 520), (120, 520))


class Table:
    """Two players who follow the laws, with player 0 starting on the left."""

    def __init__(self, best_of=5, first_server=0):
        self.session = Session(rules=Rules(mode="match", best_of=best_of))
        self.truth = MatchScore(best_of, first_server)

    def play(self, *winners, serve_seen=True, serve_misread=False):
        session = self.session
        for winner in winners:
            ends = ("right", "left") if self.truth.swapped else ("left", "right")
            server = ends[self.truth.server ^ serve_misread] if serve_seen else None
            session.duration_s += 5
            point = Point(
                session.duration_s - 1,
                ends[winner],
                "out",
                server=server,
                launcher_side=session.launcher_side,
            )
            session.record = session.record.with_entry(point)
            self.truth = self.truth.after_point(winner)

    def set_launcher_side(self, side):
        self.session.table = Calibration(size=(1280, 720), corners=CORNERS, launcher_side=side)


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


@given(st.lists(st.tuples(st.integers(0, 1), st.booleans()), max_size=80), st.integers(0, 1))
def test_any_one_serve_that_was_seen_gives_the_order_of_service(points, first):
    table = Table(3, first)
    for winner, seen in points:
        table.play(winner, serve_seen=seen)
    [match] = table.session.matches
    if any(seen for _, seen in points[: len(match.rallies)]):
        assert match.score == table.truth
    else:
        assert match.first_server is None


def test_a_misread_first_serve_is_outvoted():
    table = Table(first_server=1)
    table.play(0, serve_misread=True)
    table.play(1, 1)
    assert table.session.match == table.truth


def test_undoing_the_first_point_and_awarding_it_keeps_the_server():
    table = Table(first_server=1)
    table.play(0)
    corrections.undo_point(table.session)
    corrections.award(table.session, 1)
    assert table.session.match == MatchScore(5, 1, (0, 1))
    assert [point.id for point in (*table.session.undone_points, *table.session.points)] == [1, 2]


def test_a_point_can_be_awarded_and_undone_across_a_change_of_ends():
    session = Table().session
    for _ in range(12):
        corrections.award(session, 0)
    assert [point.winner for point in session.points[-2:]] == ["left", "right"]
    assert (session.match.games, session.match.points) == (((11, 0),), (1, 0))
    corrections.undo_point(session)
    corrections.undo_point(session)
    assert (session.match.games, session.match.points) == ((), (10, 0))


def test_an_earlier_point_can_be_given_to_the_other_player_or_removed():
    table = Table()
    table.play(0, 0, 0)
    corrections.correct(table.session, 1, "opponent")
    corrections.correct(table.session, 2, "removed")
    first = table.session.points[0]
    assert (first.winner, first.corrected_from, first.cause) == ("right", "left", None)
    assert table.session.match.points == (1, 1)


def test_rallies_after_the_match_do_not_count_until_a_new_one_starts():
    table = Table(best_of=1)
    table.play(*[1] * 11, 0, 0)
    session = table.session
    assert (session.match.winner, len(session.points), len(session.points_after_match)) == (1, 11, 2)
    assert wording.score_line(session).endswith("games 0-1, Opponent wins")
    with pytest.raises(InputError, match="the match is over"):
        corrections.award(session, 0)
    corrections.new_game(session)
    table.truth = MatchScore(1, 1)
    table.play(0)
    assert ([match.score.winner for match in session.matches], session.match) == ([1, None], table.truth)


def test_a_match_point_that_is_undone_and_awarded_comes_before_the_knocking_about():
    table = Table(best_of=1)
    table.play(*[1] * 11, 0, 0)
    corrections.undo_point(table.session)
    corrections.award(table.session, 1)
    assert table.session.match.games == ((0, 11),)


def test_changing_the_launchers_end_moves_the_players_only_before_the_first_point():
    table = Table()
    table.set_launcher_side("left")
    assert table.session.matches[-1].ends == ("right", "left")
    table.set_launcher_side("right")
    table.play(*[0] * 13)
    table.set_launcher_side("left")
    table.play(0, 1)
    assert (table.session.match, table.session.matches[-1].ends) == (table.truth, ("right", "left"))


def test_a_camera_carried_to_the_end_of_the_table_keeps_the_score():
    table = Table()
    table.play(0, 0)
    record = table.session.record.with_entry(Point(20.0, "near", "net", launcher_side="far"))
    table.session.record = record
    assert table.session.match.points == (3, 0)
