"""What people change after the play: missed calls, the server, names, and a new analysis."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calibration import Calibration
from tt_core.calls import Point, Shot, Stroke, Void
from tt_core.errors import InputError
from tt_sessions import corrections
from tt_sessions.carry import carried_over
from tt_sessions.folder import Folder, is_being_written
from tt_sessions.games import OUTCOMES
from tt_sessions.players import player_key, renamed, spellings
from tt_sessions.record import Record, Start
from tt_sessions.replays import keep_within, replay_path, replays_in
from tt_sessions.rules import Rules
from tt_sessions.session import Session
from tt_sessions.summary import summary_of

CORNERS = ((240, 240), (1040, 240), (1160, 520), (120, 520))


def session_of(entries, side="right", **rules):
    record = Record()
    for entry in entries:
        record = record.with_entry(replace(entry, launcher_side=side) if isinstance(entry, Point) else entry)
    table = Calibration(size=(1280, 720), corners=CORNERS, launcher_side=side)
    return Session(record=record, rules=Rules(**rules), table=table)


def shots(*times_s):
    return [Shot(0, time_s, "valid", (0.8, 0.1), time_s=time_s + 1, confidence=0.7) for time_s in times_s]


def points(*winners):
    return [Point(10.0 * number, end, "out") for number, end in enumerate(winners, 1)]


def again(old, new):
    new.record = carried_over(old, new)
    return new


def test_a_missed_shot_takes_its_place_in_the_order_of_play():
    session = session_of(shots(2, 6, 8))
    session.record = replace(session.record, voids=(Void(4.5, "lost"), Void(9.5, "lost")))
    corrections.add_missed(session, 4.5, "out")
    assert session.voids == [Void(9.5, "lost")]
    assert [(shot.id, shot.outcome) for shot in session.shots][:3] == [(1, "valid"), (4, "out"), (2, "valid")]
    assert (session.score.machine, session.shots[1].unsure) == (1, False)
    with pytest.raises(InputError, match="not a call of a drill"):
        corrections.add_missed(session, 1.0, "player")


def test_a_missed_point_goes_to_the_player_wherever_they_stood():
    session = session_of(points(*["left"] * 11, "right", "right"), mode="match")
    corrections.add_missed(session, 125.0, "opponent")
    assert (session.match.games, session.match.points) == (((11, 0),), (2, 1))
    assert session.points[12].winner == "left"


@given(st.lists(st.sampled_from(["left", "right"]), max_size=30), st.integers(0, 1))
def test_the_server_is_whom_a_person_says(winners, player):
    session = session_of([replace(point, server="left") for point in points(*winners)], mode="match")
    corrections.set_server(session, player)
    assert session.match.server == player


def test_ends_change_after_a_game_until_the_next_point():
    changes = [session_of(points(*["left"] * count), mode="match").matches[0] for count in (0, 10, 11, 12)]
    assert [match.must_change_ends for match in changes] == [False, False, True, False]


@given(
    st.dictionaries(st.integers(1, 8), st.sampled_from([*OUTCOMES, "removed"])),
    st.dictionaries(st.integers(1, 12), st.floats(-0.3, 0.3)),
)
def test_a_new_analysis_keeps_ids_and_corrections(tmp_path_factory, said, found):
    old = session_of(shots(*range(2, 18, 2)))
    for call_id, verdict in said.items():
        corrections.correct(old, call_id, verdict)
    new = again(old, session_of(shots(*(2 * number + off_s for number, off_s in found.items()))))
    new.save(folder := tmp_path_factory.getbasetemp())
    now = {round(shot.feed_time_s / 2): shot for shot in Session.load(folder).shots}
    assert now.keys() == {number for number in found.keys() | said.keys() if said.get(number) != "removed"}
    assert len({shot.id for shot in now.values()}) == len(now)
    for number, shot in now.items():
        assert shot.id == number if number <= 8 else shot.id > 8
        assert (shot.outcome, shot.unsure) == (said.get(number, "valid"), number not in said)


def test_corrections_outlast_a_change_of_mode_and_back():
    drill = session_of([*shots(2, 4), Start(3.0)])
    corrections.correct(drill, 2, "out")
    match = again(drill, session_of(points("left"), mode="match"))
    assert (match.shots, len(match.points)) == ([], 1)
    back = again(match, session_of(shots(2, 4)))
    assert ([shot.outcome for shot in back.shots], back.game_starts) == (["valid", "out"], [0, 1])


def test_a_corrected_point_stays_with_its_end_when_the_ends_are_swapped():
    old = session_of(points("left", "left"), mode="match")
    corrections.correct(old, 2, "opponent")
    corrections.set_first_server(old, 0, 1)
    new = again(old, session_of(points("left", "left"), "left", mode="match"))
    assert [point.winner for point in new.points] == ["left", "right"]
    assert new.match.first_server == 1


def test_capitals_and_spaces_do_not_make_another_player():
    assert list(spellings(["ben", "Ben ", " BEN", "Ben  Ito", "Bén", "Be\u0301n"]).values()) == [
        "Ben",
        "Ben Ito",
        "Bén",
    ]
    assert player_key("Straße") == player_key("STRASSE")
    assert renamed(Rules(player="Al", opponent="ben "), "Ben", " Benjamin").opponent == "Benjamin"


def test_a_summary_keeps_drills_apart_and_counts_a_match_for_both():
    drills = session_of([*shots(1), Start(2.0, drill="Backhand"), *shots(3, 5)])
    drills.drill = "Warm-up"
    assert [(one.play, one.tries) for one in summary_of(drills).results] == [("Warm-up", 1), ("Backhand", 2)]
    strokes = (Stroke("left", 1.0, 4.0), Stroke("right", 2.0, 9.0))
    played = [replace(point, strokes=strokes) for point in points("left", "left", "right")]
    results = summary_of(session_of(played, mode="match", player="Ana", opponent="Bo")).results
    assert [(one.player, one.successes, one.speed_mps) for one in results] == [
        ("Ana", 2, 4.0),
        ("Bo", 1, 9.0),
    ]


def test_a_folder_says_while_it_is_being_written(tmp_path):
    folder = Folder(tmp_path)
    assert is_being_written(tmp_path)
    folder.close()
    assert not is_being_written(tmp_path)


def test_the_oldest_replays_go_when_the_budget_is_spent(tmp_path):
    for start_s in (1.0, 5.0, 10.0):
        (path := replay_path(tmp_path, start_s, start_s + 3)).parent.mkdir(exist_ok=True)
        path.write_bytes(bytes(100))
    keep_within([tmp_path], 250)
    assert [(one.start_s, one.end_s) for one in replays_in(tmp_path)] == [(5.0, 8.0), (10.0, 13.0)]
