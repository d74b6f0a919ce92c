"""The mode and the launcher's end, inferred from simulated play."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from tt_analysis import pipeline
from tt_analysis.analysis import Analysis
from tt_analysis.parameters import PipelineParameters
from tt_core.events import TrackerUpdate
from tt_core.table import OPPOSITE
from tt_scoring.keeper import Keeper
from tt_sessions import corrections, wording
from tt_sessions.folder import TRACKS_FILE, Folder
from tt_sessions.rules import Rules
from tt_sessions.session import Session
from tt_sim.look import Look
from tt_sim.match import MatchPlay
from tt_sim.world import Player, World
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

LOOK = Look.standard((1280, 720))


def unaided(look, turned=False):
    side = OPPOSITE[look.launcher_side] if turned else look.launcher_side
    return Session(table=look.calibration.changed(launcher_side=side, side_inferred=True), mode_inferred=True)


def judged(session, detections, folder=None):
    events = pipeline.score(pipeline.track(detections, session.table, PipelineParameters()), session)
    Analysis(session, events, 0.0).run(lambda *_: None, folder)
    return session


def match_world(points, world):
    match = MatchPlay(world, "right", best_of=3)
    for _ in range(points):
        match.play_point()
    return match.time_s + 2


@pytest.mark.parametrize(
    ("view", "per_minute", "skill", "turned"),
    [("side", 100, 0.9, True), ("side", 30, 0.0, False), ("oblique", 60, 0.5, True), ("behind", 40, 1, True)],
)
def test_a_drill_is_called_alike_from_either_end(sight, view, per_minute, skill, turned):
    world, look = World(np.random.default_rng(per_minute), Player(skill)), Look.random(5, (1280, 720), view)
    session = judged(unaided(look, turned), sight(world, look, 30, 0, world.feed(8, per_minute)))
    assert (session.rules.mode, session.launcher_side) == ("drill", look.launcher_side)
    assert [shot.outcome for shot in session.shots] == [shot.outcome for shot in world.shots]
    for shot, true in zip(session.shots, world.shots, strict=True):
        assert shot.feed_landing_m == pytest.approx(true.feed_landing_m, abs=0.06)
    assert f"drill with the launcher at the {look.launcher_side} end" in wording.inferred(session)


@pytest.mark.parametrize("seed", range(3))
def test_two_players_make_a_match(sight, seed):
    world = World(np.random.default_rng(seed))
    session = judged(unaided(LOOK), sight(world, LOOK, 30, 0, match_world(3, world)))
    assert (session.rules.mode, session.launcher_side, session.shots) == ("match", "right", [])
    assert [point.winner for point in session.points] == [point.winner for point in world.points]


def test_what_is_given_is_obeyed(sight):
    world = World(np.random.default_rng(1))
    session = Session(table=LOOK.calibration, rules=Rules(mode="drill"))
    judged(session, sight(world, LOOK, 30, 0, match_world(2, world)))
    assert (session.rules.mode, session.launcher_side, wording.inferred(session)) == ("drill", "right", "")


def test_a_late_change_of_mind_turns_the_stored_tracks(sight, tmp_path):
    # One ball is knocked over from the player's end before the launcher starts.
    stray, world = World(np.random.default_rng(0), Player(0.0), _errors=2), World(np.random.default_rng(1))
    stray.feed(1, 40)
    mirrored = replace(LOOK, camera=replace(LOOK.camera, **turned_round(LOOK.camera)))
    seen = [*sight(stray, mirrored, 30, 0, 4), *sight(world, LOOK, 30, 4, world.feed(6, 50, first_s=4.5))]
    session, folder = unaided(LOOK), Folder(tmp_path)
    judged(session, seen, folder)
    folder.close()
    assert [shot.outcome for shot in session.shots] == [shot.outcome for shot in world.shots]
    assert (session.launcher_side, session.shots[0].id) == ("right", 1)
    rows = list(csv.DictReader((tmp_path / TRACKS_FILE).open()))
    assert float(rows[0]["x_m"]) < -1 < 0 < session.bounces[0].x_m
    assert float(next(row for row in rows if float(row["time_s"]) > 4.5)["x_m"]) > 1


def turned_round(camera):
    signs = np.array([-1, -1, 1])
    return {"rotation": camera.rotation * signs, "position_m": camera.position_m * signs}


def test_a_correction_settles_the_game(sight):
    drill, match, session = World(np.random.default_rng(1)), World(np.random.default_rng(2)), unaided(LOOK)
    keeper, tracker = Keeper(session), Tracker(session.table, TrackerSettings())
    for one in sight(drill, LOOK, 30, 0, drill.feed(1, 40)):
        keeper.update(tracker.update(one))
    corrections.correct(session, 1, "miss")
    for one in sight(match, LOOK, 30, 0, match_world(3, match)):
        keeper.update(tracker.update(replace(one, time_s=one.time_s + 4)))
    assert (session.rules.mode, session.shots[0].outcome) == ("drill", "miss")


def test_a_running_tracker_is_turned_without_losing_its_ball(sight):
    world, session = World(np.random.default_rng(1), Player(1.0)), unaided(LOOK, turned=True)
    keeper, tracker, updates = Keeper(session), Tracker(session.table, TrackerSettings()), []
    for one in sight(world, LOOK, 30, 0, world.feed(2, 40)):
        updates.append(tracker.update(one))
        keeper.update(updates[-1])
        tracker.launcher_side = session.launcher_side
        if one.frame == 70:
            ball = min(tracker.balls(), key=lambda ball: ball.velocity_mps[0])
            assert ball.place_m == pytest.approx(world.balls[1].at(np.array([one.time_s]))[0], abs=0.3)
    assert [update.launcher_side for update in (updates[0], updates[-1])] == ["left", "right"]
    assert [shot.outcome for shot in session.shots] == ["valid", "valid"]
    assert not keeper.update(TrackerUpdate(9.0, 9.0))
