"""The clock of slow motion, from exact paths with a detector's noise."""

from dataclasses import replace

import numpy as np
import pytest

from tt_analysis.slow_motion import in_real_time
from tt_core.events import Detections
from tt_sessions.session import Session
from tt_sim.film import slow_motion_times_s
from tt_sim.look import Look
from tt_sim.world import World
from tt_tracker.settings import TrackerSettings

RATE_HZ = 30


def filmed(world, look, times_s):
    rng = np.random.default_rng(0)
    for frame, time_s in enumerate(times_s):
        places = [
            ball.at(np.array([time_s]))[0] for ball in world.balls if ball.start_s <= time_s < ball.end_s
        ]
        pixels = look.camera.project(np.reshape([one for one in places if abs(one[0]) < 2.5], (-1, 3)))
        pixels += rng.normal(0, 0.5, pixels.shape)
        yield Detections(
            frame, frame / RATE_HZ, np.column_stack([pixels, np.tile([9, 9, 0.9], (len(pixels), 1))])
        )


def retimed(times_s, view="side", feeds=8):
    look, world = Look.random(3, (1280, 720), view), World(np.random.default_rng(3))
    world.feed(feeds, 70)
    detections, session = list(filmed(world, look, times_s)), Session()

    def detect():
        return (replace(one, time_s=session.time_s(one.time_s)) for one in detections)

    events = list(in_real_time(detect, look.calibration, session, TrackerSettings()))
    assert [one.frame for one in events] == list(range(len(times_s)))
    return session, np.array([one.time_s for one in events])


@pytest.mark.parametrize(("factor", "ramp_s", "view"), [(4, 1.0, "oblique"), (8, 0.4, "side")])
def test_a_ramp_from_life_speed_and_back_is_undone(factor, ramp_s, view):
    true_s = slow_motion_times_s(RATE_HZ, 11.0, (5.1, 8.5), factor, ramp_s)
    session, times_s = retimed(true_s, view, feeds=12)
    assert session.slow_motion == factor
    assert np.abs(times_s - true_s).max() < 0.06
    assert session.video_s(times_s[200]) == pytest.approx(200 / RATE_HZ)
    assert len(session.notes) == 1


@pytest.mark.parametrize(("factor", "view"), [(1, "side"), (1, "behind"), (2, "oblique"), (4, "behind")])
def test_a_steady_pace_is_recognised(factor, view):
    true_s = np.arange(0, 6, 1 / (RATE_HZ * factor))
    session, times_s = retimed(true_s, view)
    assert (session.slow_motion, session.pace) == (factor, [])
    assert times_s == pytest.approx(true_s)


def test_a_single_flight_is_enough():
    session, _ = retimed(np.arange(0.6, 1.15, 1 / (RATE_HZ * 4)), feeds=1)
    assert (session.slow_motion, session.pace) == (4, [])


def test_a_video_without_balls_passes_whole():
    session, _ = retimed(np.arange(0, 0.5, 1 / RATE_HZ))
    assert session.slow_motion == 1
