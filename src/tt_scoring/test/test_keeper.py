"""What the keeper records of its referee's calls."""

import pytest

from tt_core.calls import Shot, Void
from tt_core.events import TrackerUpdate
from tt_scoring.keeper import Keeper
from tt_sessions import corrections
from tt_sessions.session import Session


@pytest.fixture
def hear(monkeypatch):
    """Has the referee make these calls."""

    def hear(keeper, *calls):
        monkeypatch.setattr(keeper._referee, "update", lambda _: list(calls))
        return keeper.update(TrackerUpdate(60.0, 60.0))

    return hear


def test_the_last_ball_of_a_stopped_drill_stays_in_its_game(hear):
    keeper = Keeper(Session())
    keeper.set_phase(1.0, "running", 28)
    hear(keeper, Shot(0, 2.0, "valid"))
    keeper.set_phase(3.6, "idle")
    keeper.set_phase(3.9, "running", 36)
    [late] = hear(keeper, Shot(0, 3.5, "out"))
    assert (late.id, late.round) == (2, 1)
    assert [(len(game.shots), game.length) for game in keeper.session.games] == [(2, 28), (0, 36)]


def test_a_restart_keeps_the_game_the_aiming_and_what_was_removed(hear, tmp_path):
    keeper = Keeper(Session())
    keeper.set_phase(1.0, "aiming", 8)
    keeper.set_phase(10.0, "running", 8)
    hear(keeper, Shot(0, 12.0, "valid"), Shot(0, 14.0, "miss"))
    corrections.correct(keeper.session, 2, "removed")
    keeper.session.save(tmp_path)
    keeper = Keeper(Session.load(tmp_path))
    keeper.set_phase(15.0, "running", 8)
    calls = (
        Shot(0, 9.0, "miss"),
        Void(9.5, "lost"),
        Shot(0, 14.01, "miss"),
        Void(15.0, "lost"),
        Shot(0, 16.0, "out"),
    )
    assert [shot.id for shot in hear(keeper, *calls)] == [3]
    assert [[shot.id for shot in game.shots] for game in keeper.session.games] == [[1, 3]]
    assert keeper.session.voids == [Void(15.0, "lost")]
