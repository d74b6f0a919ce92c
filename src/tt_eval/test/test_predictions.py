"""The live ball states, from detections."""

import numpy as np
import pytest

from tt_analysis.parameters import PipelineParameters
from tt_core.physics import velocity_to
from tt_eval.predictions import StateTally, feeds_of, states_of
from tt_sim.ball import Physics
from tt_sim.look import Look
from tt_sim.world import Player, World
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

LOOK = Look.standard((1280, 720))


def test_the_end_line_is_foreseen_and_the_regions_hold_the_truth(sight):
    tally = StateTally()
    for seed in range(2):
        world = World(np.random.default_rng(seed), physics=Physics.random(seed))
        look = Look.random(seed, (1280, 720))
        seen = sight(world, look, 60, 0, world.feed(20, 60))
        tally.add(states_of(seen, look.calibration, PipelineParameters()), feeds_of(world))
    assert max(tally.delays_s) < 0.1
    assert np.median(tally.crossing_errors_m[0.25]) < 0.1
    assert np.median(tally.crossing_errors_m[0.1]) < 0.03
    for held in (tally.places_held, tally.crossings_held[0.25] + tally.crossings_held[0.1]):
        assert 0.9 <= np.mean(held) <= 0.99


def test_a_state_has_its_contacts_ball_and_flies_on_while_hidden(sight):
    world, tracker = (
        World(np.random.default_rng(0), Player(1.0)),
        Tracker(LOOK.calibration, TrackerSettings()),
    )
    seconds, [ball] = world.feed(1, 40), world.balls
    landing, contacts, states = ball.contacts[0], [], {}
    for one in sight(world, LOOK, 60, 0, seconds, hidden=lambda time_s, _: 0.9 < time_s < 1.0):
        contacts += tracker.update(one).contacts
        states[one.frame] = tracker.balls()
    [hidden] = states[59]
    assert hidden.place_m == pytest.approx(ball.at(np.array([59 / 60]))[0], abs=0.15)
    assert (hidden.seen_s, hidden.ball) == (0.9, contacts[0].ball)
    assert hidden.bounce.time_s == pytest.approx(landing.time_s, abs=0.03)
    assert hidden.bounce.place_m == pytest.approx(landing.place_m, abs=0.2)
    assert not states[10]


def test_a_ball_that_the_net_has_stopped_has_no_crossing(sight):
    world = World(np.random.default_rng(0))
    world.throw(0.5, velocity_to(world.nozzle_m, (0.0, 0.0, 0.06), 0.25, 0.0, 0.0, 0.14), 0.0)
    assert world.balls[0].contacts[0].kind == "net"
    last = states_of(sight(world, LOOK, 60, 0, 0.9), LOOK.calibration, PipelineParameters())[-1]
    assert last.crossing is None
