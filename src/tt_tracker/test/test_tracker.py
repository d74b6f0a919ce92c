import gc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tt_core.events import Detections
from tt_core.physics import velocity_to
from tt_sim.ball import Ball
from tt_sim.look import Look
from tt_sim.world import World
from tt_tracker.chain import Chain
from tt_tracker.fit import Fit
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

LOOK = Look.standard((1920, 1080))


def world_of(*flights):
    """Each flight is its start time, start, target, seconds to get there, and topspin."""
    world = World(np.random.default_rng(0))
    for time_s, start, target, seconds, top in flights:
        ball = Ball(time_s, start, world.rng)
        ball.strike(
            time_s, velocity_to(start, target, seconds, top, 0.0, ball.drag), top, 0.0, seconds + 0.25
        )
        world.balls.append(ball)
    return world


def track(detections, look=LOOK):
    tracker = Tracker(look.calibration, TrackerSettings())
    return [flight for one in detections for flight in tracker.update(one).flights] + list(
        tracker.finish().flights
    )


def bounces(flights):
    return sorted((f.bounce.time_s, f.bounce.x_m, f.bounce.y_m) for f in flights if f.bounce)


@settings(max_examples=40)
@given(
    st.floats(0.5, 1.3),
    st.floats(-0.7, 0.7),
    st.sampled_from([-1, 1]),
    st.sampled_from([25, 30, 60, 120, 240]),
    st.floats(-80, 200),
)
def test_a_bounce_is_placed_between_frames(sight, along, across, way, rate_hz, top):
    world = world_of((0.1, (-1.5 * way, 0.0, 0.35), (along * way, across, 0.02), 0.52, top))
    [(time_s, x_m, y_m)] = bounces(track(sight(world, LOOK, rate_hz, 0, 1)))
    assert time_s == pytest.approx(0.62, abs=0.003)
    assert (x_m, y_m) == pytest.approx((along * way, across), abs=0.015)


def test_balls_that_cross_keep_their_own_bounces(sight):
    world = world_of(
        (0.1, (1.5, 0.1, 0.3), (-0.9, 0.1, 0.02), 0.5, 0.0),
        (0.1, (-1.5, 0.1, 0.3), (0.9, 0.1, 0.02), 0.52, 0.0),
    )
    assert np.allclose(
        bounces(track(sight(world, LOOK, 60, 0, 1))), [(0.6, -0.9, 0.1), (0.62, 0.9, 0.1)], atol=0.01
    )


def test_a_floor_bounce_drawn_over_the_table_is_no_table_bounce():
    ball = world_of((0.1, (-1.0, 2.0, 0.1), (0.2, 2.0, -0.74), 0.6, 0.0)).balls[0]
    ball.run(0.3)
    times_s = np.arange(6, 75) / 60
    assert abs(LOOK.camera.on_plane(LOOK.camera.project(np.array([0.2, 2.0, -0.74])), 0.0)[1]) < 0.7
    pixels = LOOK.camera.project(ball.at(times_s))
    assert not bounces(
        track(Detections(i, t, np.array([[*pixels[i], 0, 0, 1]])) for i, t in enumerate(times_s))
    )


def test_a_hit_over_the_table_is_no_bounce(sight):
    world = world_of((0.1, (1.5, 0.0, 0.3), (-0.4, 0.0, 0.02), 0.6, -50.0))
    ball = world.balls[0]
    ball.run(0.2)
    ball.strike(
        1.1,
        velocity_to(tuple(ball.at(np.array([1.1]))[0]), (0.8, 0.2, 0.02), 0.55, 0.0, 0.0, ball.drag),
        0.0,
        0.0,
        0.8,
    )
    flights = track(sight(world, LOOK, 60, 0, 2))
    assert [flight.begins for flight in flights] == ["unknown", "bounce", "hit", "bounce"]
    assert [round(time_s, 2) for time_s, _, _ in bounces(flights)] == [0.7, 1.65]
    assert len({flight.ball for flight in flights}) == 1


def test_a_ball_into_the_net_ends_there(sight):
    flights = track(sight(world_of((0.1, (-1.5, 0.0, 0.3), (0.0, 0.1, 0.1), 0.3, 50.0)), LOOK, 60, 0, 1))
    assert flights[0].ends_at_net
    assert flights[0].bounce is None


def test_a_hidden_bounce_is_placed_from_the_flight_on_either_side(sight):
    world = world_of((0.1, (1.5, 0.0, 0.3), (-0.8, 0.3, 0.02), 0.5, 40.0))
    flights = track(sight(world, LOOK, 60, 0, 1, hidden=lambda time_s, _: 0.52 < time_s < 0.68))
    assert np.allclose(bounces(flights), [(0.6, -0.8, 0.3)], atol=0.04)


@pytest.mark.parametrize(("top", "spin"), [(220.0, "top"), (-150.0, "back"), (0.0, "flat")])
def test_speed_and_spin_are_recovered(sight, top, spin):
    start, target = (-1.6, -0.2, 0.35), (1.0, 0.3, 0.02)
    world = world_of((0.1, start, target, 0.45, top))
    flight = track(sight(world, LOOK, 120, 0, 1))[0]
    true = np.linalg.norm(velocity_to(start, target, 0.45, top, 0.0, world.balls[0].drag))
    assert np.linalg.norm(flight.velocity_mps) == pytest.approx(true, rel=0.03)
    assert flight.spin == spin


def test_noise_makes_no_bounce():
    rng = np.random.default_rng(0)
    noise = (
        Detections(i, i / 60, np.pad(rng.uniform(0, LOOK.size, (3, 2)), ((0, 0), (0, 3)))) for i in range(900)
    )
    assert not bounces(track(noise))


@pytest.mark.parametrize("rate_hz", [25, 60, 240])
@pytest.mark.parametrize("seed", range(6))
def test_waving_hands_make_no_bounce(seed, rate_hz):
    rng = np.random.default_rng(seed)
    steps = rng.normal(0, 400 / rate_hz, (20, 4, 2)).repeat(5, 0) + rng.normal(0, 1.5, (100, 4, 2))
    places = LOOK.camera.project(rng.uniform(-0.7, 0.7, (4, 3)) * [2, 1, 0]) + steps.cumsum(0)
    seen = (np.pad(row[rng.random(4) < 0.8], ((0, 0), (0, 3))) for row in places)
    flights = track(Detections(i, i / rate_hz, boxes) for i, boxes in enumerate(seen))
    assert all(np.isfinite(flight.path).all() for flight in flights)
    assert not bounces(flights)


@pytest.mark.parametrize("seed", [4, 9, 14])
def test_feeds_teach_where_the_launcher_is_which_fixes_their_depth(sight, seed):
    look = Look.random(seed, (1280, 720), "behind")
    world = world_of(
        *(
            (0.1 + 2 * n, (1.3, 0.3, 0.6), (-0.7 - 0.08 * n, 0.2 * n - 0.5, 0.02), 0.45, 30.0)
            for n in range(6)
        )
    )
    last = track(sight(world, look, 60, 0, 11, hidden=lambda time_s, _: time_s > 10.45), look)
    [feed] = [flight for flight in last if flight.start_s > 10 and flight.is_feed and len(flight.sightings)]
    assert feed.path[0, 1:] == pytest.approx((1.3, 0.3, 0.6), abs=0.1)
    lost_s = feed.sightings[-1:, 1]
    assert feed.places_m(lost_s) == pytest.approx(world.balls[-1].at(lost_s), abs=0.25)


def test_old_balls_are_freed_without_the_garbage_collector(sight):
    world = World(np.random.default_rng(1))
    seconds, tracker, counts = world.feed(30, 60), Tracker(LOOK.calibration, TrackerSettings()), []
    gc.collect()
    gc.disable()
    try:
        for one in sight(world, LOOK, 30, 0, seconds):
            tracker.update(one)
            if one.frame in (450, 900):
                counts.append(sum(type(thing) in (Chain, Fit) for thing in gc.get_objects()))
    finally:
        gc.enable()
    assert 0 < max(counts) < 16
