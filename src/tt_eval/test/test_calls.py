"""Calls on simulated play, from detections to the session."""

from dataclasses import replace

import numpy as np
import pytest

from tt_analysis import pipeline
from tt_analysis.parameters import PipelineParameters
from tt_core.events import TrackerUpdate
from tt_core.physics import velocity_to
from tt_eval.simulation import ShotTally
from tt_scoring.keeper import Keeper
from tt_sessions.rules import Rules
from tt_sessions.session import Session
from tt_sim.ball import Ball
from tt_sim.look import Look
from tt_sim.match import MatchPlay
from tt_sim.world import Player, World
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

LOOK = Look.standard((1280, 720))


def judge(detections, look=LOOK, mode="drill"):
    session = Session(table=look.calibration, rules=Rules(mode=mode, best_of=3))
    list(pipeline.score(pipeline.track(detections, look.calibration, PipelineParameters()), session))
    return session


def fed(seed, count, per_minute=40, skill=0.5):
    world = World(np.random.default_rng(seed), Player(skill))
    return world, world.feed(count, per_minute)


@pytest.mark.parametrize(
    ("rate_hz", "per_minute", "view"), [(25, 40, "side"), (60, 100, "side"), (120, 70, "oblique")]
)
def test_all_four_outcomes_are_called_right(sight, rate_hz, per_minute, view):
    (world, seconds), look = fed(rate_hz, 24, per_minute), Look.random(5, (1280, 720), view)
    shots = judge(sight(world, look, rate_hz, 0, seconds), look).shots
    assert [shot.outcome for shot in shots] == [shot.outcome for shot in world.shots]
    assert len({shot.outcome for shot in shots}) == 4
    assert {"long", "wide", "net"} <= {shot.failure for shot in shots}
    tally = ShotTally().add(shots, world.shots)
    assert np.median(tally.landing_errors_m) < 0.015
    assert np.median(tally.speed_errors) < 0.05


def test_a_ball_lost_at_the_hit_is_no_miss(sight):
    world, seconds = fed(2, 6, skill=1.0)
    shots = judge(sight(world, LOOK, 60, 0, seconds, hidden=lambda _, place: place[0] < -1.2)).shots
    assert [shot.outcome for shot in shots] == [shot.outcome for shot in world.shots]


def test_an_unseen_landing_is_no_out(sight):
    world, seconds = fed(4, 1, skill=1.0)
    landing_s = world.balls[0].after(world.strokes[0].time_s)[0].time_s
    [shot] = judge(
        sight(world, LOOK, 60, 0, seconds, hidden=lambda time_s, _: time_s > landing_s - 0.06)
    ).shots
    assert shot.outcome == "valid"
    assert shot.landing_m == pytest.approx(world.shots[0].landing_m, abs=0.2)


def test_a_hand_that_swings_through_a_missed_ball_is_no_return(sight):
    world = World(np.random.default_rng(0), Player(0.0), _errors=2)
    seconds = world.feed(1, 40)
    swing_s = world.balls[0].contacts[0].time_s + 0.35
    hand = Ball(swing_s, tuple(world.balls[0].at(np.array([swing_s]))[0]), world.rng)
    hand.strike(swing_s, (1.2, 0.0, 0.7), 0.0, 0.0, 0.12)
    world.balls.append(hand)
    shots = judge(sight(world, LOOK, 60, 0, seconds, hidden=lambda time_s, _: time_s > swing_s + 0.12)).shots
    assert [shot.outcome for shot in shots] == ["miss"]


def test_a_return_whose_track_begins_on_the_racket_is_no_miss(sight):
    world = World(np.random.default_rng(5), Player(0.7))
    seconds, [stroke], [ball] = world.feed(1, 40), world.strokes, world.balls
    # A racket that rises to the hit, in line with the ball it sends off.
    hit_m, onward_m = ball.at(stroke.time_s + np.array([0.0, 0.02]))
    frames = list(sight(world, LOOK, 50, 0, seconds))
    for index, one in enumerate(frames):
        if 0 < (early_s := stroke.time_s - one.time_s) < 0.26:
            place = hit_m - (onward_m - hit_m) * 50 * early_s * (1 - 1.9 * early_s)
            frames[index] = replace(one, boxes=np.vstack([one.boxes, [*LOOK.camera.project(place), 0, 0, 1]]))
    assert [shot.outcome for shot in judge(frames).shots] == [world.shots[0].outcome] == ["out"]


def test_a_shot_during_an_outage_is_void(sight):
    world, seconds = fed(2, 3, skill=1.0)
    hit_s = world.strokes[1].time_s
    shots = judge(
        one for one in sight(world, LOOK, 60, 0, seconds) if not hit_s - 0.05 < one.time_s < hit_s + 0.7
    ).shots
    assert [(round(shot.feed_time_s, 1), shot.outcome) for shot in shots] == [(0.6, "valid"), (3.6, "valid")]


def test_a_shot_that_a_restarted_tracker_lost_is_void(sight):
    world, _ = fed(2, 1, skill=1.0)
    keeper, tracker = Keeper(Session(table=LOOK.calibration)), Tracker(LOOK.calibration, TrackerSettings())
    for one in sight(world, LOOK, 60, 0, world.strokes[0].time_s + 0.1):
        keeper.update(tracker.update(one))
    assert keeper.session.bounces
    assert not keeper.update(TrackerUpdate(9.0, 0.0, interrupted=True)) + keeper.update(
        TrackerUpdate(12.0, 11.8)
    )


def test_a_feed_that_misses_the_players_half_is_not_counted(sight):
    world = World(np.random.default_rng(0))
    world.throw(0.5, (-9.0, 0.0, 2.0), 0.0)
    world.throw(2.5, (-5.0, 0.0, 0.6), 0.0)
    assert not world.shots
    assert not judge(sight(world, LOOK, 60, 0, 6)).shots


def test_the_wrong_launcher_side_is_pointed_out(sight):
    world, seconds = fed(2, 6, skill=1.0)
    assert (
        "launcher side"
        in judge(sight(world, LOOK, 60, 0, seconds), Look(LOOK.camera, LOOK.size, "left")).notes[0]
    )


def test_from_behind_a_feed_that_rises_toward_the_camera_is_no_return(sight):
    (world, seconds), look = fed(29, 20, 30, skill=1.0), Look.random(29, (1280, 720), "behind")
    session = judge(sight(world, look, 60, 0, seconds), look)
    assert [shot.outcome for shot in session.shots] == [shot.outcome for shot in world.shots]
    assert "film from the side" in session.notes[0]


def test_a_game_with_lets_and_idle_balls_is_umpired(sight):
    world = World(np.random.default_rng(3))
    match = MatchPlay(world, "right", best_of=3)
    while match.score.winner is None:
        match.play_point()
    session = judge(sight(world, LOOK, 50, 0, match.time_s + 2), mode="match")
    assert [(p.winner, p.cause) for p in session.points] == [(p.winner, p.cause) for p in world.points]
    assert session.match == match.score


@pytest.mark.parametrize("view", ["oblique", "behind"])
def test_a_feed_that_lands_out_of_sight_counts_when_it_is_returned(sight, view):
    (world, seconds), look = fed(2, 12, 30, skill=1.0), Look.random(3, (1280, 720), view)
    # From the fifth feed on, the player hides each from the net until it has been hit.
    spans = [
        (ball.start_s, stroke.time_s + 0.05) for ball, stroke in zip(world.balls, world.strokes, strict=True)
    ][4:]

    def hidden(time_s, place):
        return place[0] < -0.05 and any(start_s < time_s < end_s for start_s, end_s in spans)

    shots = judge(sight(world, look, 60, 0, seconds, hidden=hidden), look).shots
    assert [shot.outcome for shot in shots] == [shot.outcome for shot in world.shots]


def test_a_feed_that_vanishes_and_is_not_seen_again_is_void(sight):
    world, seconds = fed(2, 1, skill=1.0)
    assert not judge(sight(world, LOOK, 60, 0, seconds, hidden=lambda time_s, _: time_s > 0.6 + 0.15)).shots


def test_a_return_that_bounces_on_its_own_half_out_of_sight_is_not_valid(sight):
    world = World(np.random.default_rng(0), Player(0.0), _errors=2)
    seconds, ball = world.feed(1, 40), world.balls[0]
    hit_s = round(ball.contacts[0].time_s + 0.25, 2)
    start = tuple(ball.at(np.array([hit_s]))[0])
    ball.strike(hit_s, velocity_to(start, (-0.75, 0, 0.02), 0.14, 0.0, 0.0, ball.drag), 0.0, 0.0, 1.5)
    own, over, *_ = ball.after(hit_s)
    assert own.place_m[0] < 0 < over.place_m[0]
    seen = sight(world, LOOK, 60, 0, seconds, hidden=lambda time_s, _: hit_s < time_s < own.time_s + 0.05)
    assert [shot.outcome for shot in judge(seen).shots] == ["incorrect_landing"]


@pytest.mark.parametrize(("rate_hz", "view"), [(30, "side"), (60, "oblique")])
def test_sixteen_false_detections_a_frame_change_no_call(sight, rate_hz, view):
    (world, seconds), look, rng = fed(7, 8), Look.random(7, (1280, 720), view), np.random.default_rng(0)
    cluttered = (
        replace(
            one, boxes=np.vstack([rng.uniform(0, [*look.size, 0, 0, 0], (16, 5)) + np.eye(5)[4], one.boxes])
        )
        for one in sight(world, look, rate_hz, 0, seconds)
    )
    assert [shot.outcome for shot in judge(cluttered, look).shots] == [shot.outcome for shot in world.shots]


def test_a_feed_is_timed_from_where_its_launcher_stands(sight):
    world = World(np.random.default_rng(0), Player(1.0), nozzle_m=(0.8, 0.2, 0.45))
    seconds = world.feed(5, 40)
    shots = judge(sight(world, LOOK, 60, 0, seconds)).shots
    assert [shot.feed_time_s for shot in shots] == pytest.approx(
        [one.feed_time_s for one in world.shots], abs=0.02
    )
