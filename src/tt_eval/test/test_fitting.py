"""Fitting the rules' odds, and the spin of measured strokes."""

import json

import numpy as np
import pytest

from tt_analysis.parameters import PipelineParameters
from tt_core.errors import InputError
from tt_core.files import read_model, write_model
from tt_eval import examples, fitting, spins
from tt_scoring.odds import ODDS, Odds
from tt_sim.look import Look
from tt_sim.world import Player, World

LOOK = Look.standard((1280, 720))


def test_a_step_mends_odds_that_doubt_every_miss(sight, tmp_path):
    world = World(np.random.default_rng(0), Player(0.0), _errors=2)
    seen = list(sight(world, LOOK, 30, 0, world.feed(1, 40)))
    whole, thinned = examples.of_drill(0, seen, LOOK.calibration, world.shots, PipelineParameters())
    assert (whole.is_whole, thinned.is_whole, whole.truths[0].result) == (True, False, "miss")
    wrong = ODDS.model_copy(update={"drill": ODDS.drill.model_copy(update={"flies_by_nats": -5.0})})
    fitted = fitting.best(wrong, fitting.slopes_of([whole], wrong))
    assert fitted.drill.flies_by_nats > -5
    assert fitted.match == wrong.match
    assert fitting.loss_nats(whole, ODDS) < fitting.loss_nats(whole, fitted) < fitting.loss_nats(whole, wrong)
    write_model(tmp_path / "odds.yaml", fitted)
    assert read_model(tmp_path / "odds.yaml", Odds, "odds file") == fitted


def test_a_measured_stroke_is_flown_in_the_table_frame(tmp_path):
    hit = {"pos_x": 0.1, "pos_y": 1.6, "pos_z": 0.3, "vel_x": 0, "w_vel_y": 0, "w_vel_z": 0}
    drive = hit | {"vel_y": -7, "vel_z": 1.6, "w_vel_x": 150}
    push = hit | {"vel_y": -5, "vel_z": 1.0, "w_vel_x": -120}
    (path := tmp_path / "strokes.json").write_text(json.dumps([drive, push]))
    assert spins.evaluate(path, 1, PipelineParameters()) == {
        "topspin called top": 1,
        "backspin called back": 1,
    }
    path.write_text("[{}]")
    with pytest.raises(InputError, match="pos_x"):
        spins.evaluate(path, 1, PipelineParameters())
