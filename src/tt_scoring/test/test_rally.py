"""The rules, from tables of contacts. The end at positive x is the right one, and the launcher's."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calls import Point, Shot, Void
from tt_core.events import Contact, TrackerUpdate
from tt_scoring.game import game_of
from tt_scoring.referee import Referee

DRILL, MATCH = game_of("drill"), game_of("match")


def contact(kind, time_s, x_m, along_mps, ball=1, up_mps=-2.2, **fields):
    z_m = {"table": 0.02, "drop": 0.02, "floor": -0.74, "net": 0.1}.get(kind, 0.3)
    fields.setdefault("sigma_m", (0.01, 0.01, 0.01))
    return Contact(ball, kind, time_s, (x_m, 0.0, z_m), (along_mps, 0.0, up_mps), **fields)


def serve(time_s=0.0, ball=1):
    """From the left. It lands 1.1 s after the toss."""
    rows = (
        ("toss", 0.0, -1.6, 0.0),
        ("racket", 0.55, -1.6, 5.0),
        ("table", 0.7, -0.9, 4.5),
        ("table", 1.1, 0.7, 3.5),
    )
    return [contact(kind, time_s + after_s, x_m, along, ball) for kind, after_s, x_m, along in rows]


def stroke(time_s, toward, ball=1):
    return [
        contact("racket", time_s, -1.5 * toward, 7.0 * toward, ball),
        contact("table", time_s + 0.4, 0.9 * toward, 5.0 * toward, ball),
    ]


def flies_off(time_s, toward, ball=1):
    rows = (("drop", 0.0, 2.0), ("floor", 0.25, 2.8), ("vanish", 0.3, 2.9))
    return [contact(kind, time_s + after_s, x_m * toward, 4.0 * toward, ball) for kind, after_s, x_m in rows]


def judge(contacts, game=MATCH, end_s=None):
    referee, calls = Referee(game, "right"), []
    for one in sorted(contacts, key=lambda one: one.time_s):
        calls += referee.update(TrackerUpdate(one.time_s + 0.06, one.time_s - 0.1, contacts=(one,)))
    end_s = end_s or max(one.time_s for one in contacts) + 5
    return calls + referee.update(TrackerUpdate(end_s, end_s)) + referee.finish(end_s)


def told(calls):
    words = {Point: lambda p: f"{p.winner} {p.cause}", Shot: lambda s: s.outcome, Void: lambda v: v.reason}
    return [words[type(call)](call) for call in calls]


HIT_BACK = contact("racket", 1.35, 1.5, -7.0)
POINTS = {
    "left out": [*serve(), HIT_BACK, *flies_off(1.85, -1)],
    "left net": [*serve(), HIT_BACK, contact("net", 1.6, 0, -6), contact("table", 1.7, 0.1, 0.4)],
    "left own_half": [*serve(), HIT_BACK, contact("table", 1.55, 0.6, -5), contact("table", 2.0, -0.8, -3)],
    "right not_returned": [*serve(), *stroke(1.35, -1), *flies_off(2.1, -1)],
    "right service_fault": [*serve()[:3], contact("table", 1.05, -0.2, 2.5), contact("net", 1.15, 0, 2)],
}


@pytest.mark.parametrize("call", POINTS)
def test_each_way_to_lose_a_point(call):
    [point] = judge(POINTS[call])
    assert told([point]) == [call]
    assert point.server == "left"


def test_a_ball_that_spins_back_over_the_net_wins_for_its_striker():
    back = [
        contact("table", 1.75, -0.15, -1.0),
        contact("table", 2.3, 0.2, 1.0),
        contact("vanish", 2.6, 0.4, 1),
    ]
    assert told(judge([*serve(), HIT_BACK, *back])) == ["right not_returned"]


def test_a_let_is_void_though_it_is_played_back():
    touched = [*serve(), contact("net", 0.9, 0, 4), *stroke(1.35, -1), contact("vanish", 1.9, -1.5, -4)]
    assert told(judge(touched)) == ["let"]


def test_a_ball_that_is_passed_across_and_tapped_back_scores_nothing():
    passed = [
        contact("appear", 0.0, -1.6, 3.2, up_mps=2.0),
        contact("table", 0.7, 0.5, 2.4, up_mps=-3.0),
        contact("racket", 1.1, 1.4, -3.2, up_mps=2.5),
        contact("table", 1.8, -0.5, -2.4, up_mps=-3.0),
        contact("vanish", 2.2, -1.3, -2.0),
    ]
    assert judge(passed) == []


def test_a_ball_knocked_back_after_it_went_out_does_not_play_on():
    knocked = [contact("racket", 2.3, -2.6, 3.5, up_mps=3), contact("table", 3.2, 0.5, 2.5, up_mps=-3.5)]
    assert told(
        judge([*serve(), HIT_BACK, flies_off(1.85, -1)[0], *knocked, contact("vanish", 3.6, 1.4, 2)])
    ) == ["left out"]


@given(st.integers(3, 12), st.data())
def test_a_rally_is_one_point_whichever_stroke_is_hidden(strokes, data):
    hidden = data.draw(st.integers(0, strokes - 2))
    contacts = serve()
    for index in range(strokes):
        time_s, toward, ball = 1.35 + 0.65 * index, (-1, 1)[index % 2], 1 + (index > hidden)
        if index == hidden:
            contacts.append(contact("vanish", time_s - 0.05, -1.4 * toward, -4.0 * toward))
            continue
        hit, landing = stroke(time_s, toward, ball)
        contacts += [replace(hit, kind="appear") if index == hidden + 1 else hit, landing]
    [point] = judge(contacts + flies_off(time_s + 0.75, toward, ball))
    assert point.winner == ("left" if toward > 0 else "right")
    assert len(point.strokes) == strokes + 1
    assert not point.unsure


def test_a_rally_whose_serve_was_hidden_counts():
    under_way = [replace(HIT_BACK, kind="appear"), stroke(1.35, -1)[1], *stroke(2.0, 1), *flies_off(2.75, 1)]
    [point] = judge(under_way)
    assert (point.winner, point.server) == ("left", None)


def test_a_rally_that_the_input_cuts_short_is_void():
    assert told(judge([*serve(), *stroke(1.35, -1), contact("vanish", 1.8, -1.1, -4)], end_s=1.8)) == [
        "interrupted"
    ]


FEED = [contact("launch", 0.6, 1.5, -6.0), contact("table", 1.1, -0.8, -4.0)]
HIT = contact("racket", 1.35, -1.5, 7.0)
SHOTS = {
    "valid": [*FEED, *stroke(1.35, 1)],
    "out": [*FEED, HIT, *flies_off(1.85, 1)],
    "incorrect_landing": [*FEED, HIT, contact("net", 1.6, 0, 6), contact("table", 1.7, -0.1, -0.4)],
    "miss": [*FEED, *flies_off(1.5, -1)],
}


@pytest.mark.parametrize("outcome", SHOTS)
def test_each_outcome_of_a_feed_is_sure_beside_a_dead_ball(outcome):
    dribbling = [contact("table", 0.8 + 0.2 * index, -0.5, 0.2, ball=9, up_mps=-1) for index in range(8)]
    [shot] = judge(SHOTS[outcome] + dribbling, DRILL)
    assert (shot.outcome, shot.feed_time_s, shot.unsure) == (outcome, 0.6, False)


def test_a_return_that_is_lost_on_its_way_is_void_and_never_out():
    assert told(judge([*FEED, HIT, contact("vanish", 1.45, -0.9, 6)], DRILL)) == ["lost"]


def test_a_landing_that_was_only_guessed_is_unsure():
    guessed = contact("table", 1.75, 1.3, 5, probability=0.6, sigma_m=(0.2, 0.1, 0), seen=False)
    [shot] = judge([*FEED, HIT, guessed, replace(guessed, kind="vanish")], DRILL)
    assert (shot.outcome, shot.unsure) == ("valid", True)


def test_a_missed_feed_does_not_take_the_next_ones_return():
    second = [
        replace(one, ball=2, time_s=one.time_s + 0.6) for one in (*FEED, contact("vanish", 1.3, -1.4, -3))
    ]
    hit, landing = stroke(1.95, 1, ball=3)
    contacts = [*FEED, contact("vanish", 1.3, -1.4, -3), *second, replace(hit, kind="appear"), landing]
    assert told(judge(contacts, DRILL)) == ["miss", "valid"]


def test_a_feed_that_misses_the_players_half_is_not_counted():
    assert judge([FEED[0], *flies_off(1.2, -1)], DRILL) == []


def test_a_winner_that_is_not_seen_to_leave_is_less_sure():
    landed = [*serve(), *stroke(1.35, -1)]
    [seen], [lost] = (
        judge(landed + rest) for rest in (flies_off(2.1, -1), [contact("vanish", 1.9, -1.4, -4)])
    )
    assert seen.winner == lost.winner == "right"
    assert 1 - lost.confidence > 3 * (1 - seen.confidence)


def test_an_unseen_drop_at_the_line_is_less_sure_than_one_far_out():
    def called(x_m):
        drop = contact("drop", 1.8, x_m, 5, sigma_m=(0.2, 0.1, 0), seen=False)
        return judge([*FEED, HIT, drop, replace(drop, kind="vanish")], DRILL)[0]

    assert [(shot.outcome, shot.unsure) for shot in map(called, (1.38, 2.2))] == [
        ("out", True),
        ("out", False),
    ]


@pytest.mark.parametrize("outcome", ["valid", "incorrect_landing"])
def test_a_landing_on_either_half_is_called_at_once(outcome):
    contacts = tuple(SHOTS[outcome])
    update = TrackerUpdate(contacts[-1].time_s + 0.06, contacts[-1].time_s - 0.1, contacts=contacts)
    assert told(Referee(DRILL, "right").update(update)) == [outcome]
