"""The overlay's board and the reports, from sessions with known records."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from tt_core.calibration import Calibration
from tt_core.calls import Point, Shot, Void
from tt_core.errors import InputError
from tt_sessions.record import Record, Start
from tt_sessions.rules import Rules
from tt_sessions.session import Session
from tt_sessions.summary import summary_of
from tt_viz import overlay
from tt_viz.board import boards, live_board
from tt_viz.palette import bgr
from tt_viz.progress import series_of
from tt_viz.report import report_on, session_report

TABLE = Calibration(size=(1280, 720), corners=((240, 240), (1040, 240), (1160, 520), (120, 520)))


def session_of(entries, **rules):
    record = Record(voids=(Void(65.0, "lost"),))
    for entry in entries:
        record = record.with_entry(entry)
    return Session(table=TABLE, record=record, rules=Rules(player="Ana", opponent="Bo", **rules))


def drill():
    shots = [
        Shot(0, float(n), "valid", (0.2 * n, 0.3), confidence=0.5 if n == 5 else 1.0) for n in range(1, 7)
    ]
    return session_of([*shots, Start(4.5, 4)])


def match():
    """Ana wins the first game, and a point after the change of ends."""
    won = [Point(float(n), "left", "out") for n in range(11)]
    return session_of([*won, Point(20.0, "right", "net", confidence=0.6)], mode="match")


def test_the_board_shows_the_game_in_play():
    shown = list(boards(drill()))
    assert [board.score[4:9] for board in shown] == ["0 - 0"] * 4 + ["1 - 0"] + ["0 - 0"] * 2
    assert [board.counts["valid"] for board in shown] == [0, 1, 2, 3, 4, 1, 2]
    assert [landing.unsure for landing in shown[-1].landings] == [True, False]


def test_the_score_on_the_picture_follows_the_players_ends():
    *_, before, _, after = boards(match())
    assert (before.score, after.score) == ("Ana (0) 10 - 0 (0) Bo", "Bo (0) 0 - 1 (1) Ana")
    live = SimpleNamespace(mode="match", points=[1, 0], ends=["right", "left"], call_ids=[], call_unsure=[])
    assert live_board(live, {}).score == "0 - 1"


@pytest.mark.parametrize(("session", "unsure"), [(drill(), 5), (match(), 12)])
def test_an_unsure_call_is_marked_on_the_picture_and_in_the_report(session, unsure):
    for calls, board in enumerate(boards(session)):
        picture = np.zeros((720, 1280, 3), np.uint8)
        overlay.draw_board(picture, board, TABLE)
        hue = picture[52:90].astype(int) @ [1, -1, 0]  # the mark is the only thing there that is bluish
        assert (hue.max() > 0.5 * np.dot(bgr("unsure"), [1, -1, 0])) == (calls == unsure)
    report = session_report(session)
    assert report.count('class="mark unsure"') == 1
    assert "1:05<td>the ball was lost from sight" in report


@pytest.fixture
def library(tmp_path):
    for name, session in {"a": drill(), "b": match()}.items():
        (tmp_path / name).mkdir()
        session.save(tmp_path / name)
        report_on([tmp_path / name], None)
    return tmp_path


def test_a_sessions_report_is_replaced_only_by_its_own(library):
    own = library / "a" / "report.html"
    before = own.read_text()
    (library / "link.html").symlink_to(own)
    for paths, out in (([library], own), ([library / "b"], own), ([library], library / "link.html")):
        with pytest.raises(InputError, match="belongs to the session"):
            report_on(paths, out)
    assert report_on([library / "a"], own) == (own, [])
    assert own.read_text() == before


def test_a_damaged_session_is_named_and_the_others_are_shown(library):
    shutil.copytree(library / "a", library / "c")
    (library / "c" / "session.json").write_text('{"format_version": 2, "rec')
    page, [error] = report_on([library], library)
    assert "c/session.json is not a session file" in str(error)
    assert "Progress over 2 sessions" in page.read_text()
    assert "c/session.json" in page.read_text()
    with pytest.raises(InputError, match="not a session file"):
        report_on([library / "c"], None)


def test_progress_is_by_date_for_one_player_however_the_name_was_typed():
    summaries = []
    for name, started, session in [
        ("Ana ", "03-11", drill()),
        ("ana", "03-01", drill()),
        ("Ana", "03-02", match()),
    ]:
        session.rules, session.started = (
            session.rules.model_copy(update={"player": name}),
            f"2027-{started}T12:00",
        )
        summaries.append(summary_of(session))
    matches, drills, opponent = series_of(summaries)
    assert [(one.player, one.play) for one in (matches, drills, opponent)] == [
        ("Ana", "Matches"),
        ("Ana", "Unnamed drill"),
        ("Bo", "Matches"),
    ]
    assert [along for along, _ in drills.points("share")] == pytest.approx([0.5 / 11, 10.5 / 11])
    assert (drills.ticks[0], drills.ticks[-1]) == ((0.5 / 11, "1 Mar 2027"), (10.5 / 11, "11 Mar 2027"))


def test_a_session_that_the_app_has_deleted_is_no_part_of_the_progress(library):
    shutil.copytree(library / "a", library / ".app" / "deleted" / "1" / "session")
    page, _ = report_on([library], library)
    assert "Progress over 2 sessions" in page.read_text()
