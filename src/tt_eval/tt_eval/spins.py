"""`tt eval --strokes`: topspin against backspin, on measured strokes that are flown in the simulator."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
from pydantic import BaseModel, TypeAdapter, ValidationError

from tt_analysis import pipeline
from tt_analysis.parameters import PipelineParameters
from tt_core.errors import InputError, explain
from tt_core.events import Detections, Spin, TrackerUpdate
from tt_eval.simulation import CLEAR_SPIN_RAD_S, RATES_HZ, SIZE, VIEWS
from tt_sim.ball import Ball, Physics
from tt_sim.look import Look

MOST_STROKES = 400
FLIGHT_S, NOISE_PX = 0.8, 0.7


class MeasuredStroke(BaseModel):
    """A ball just after a hit. Here x runs across the table and y along it."""

    pos_x: float
    pos_y: float
    pos_z: float
    vel_x: float
    vel_y: float
    vel_z: float
    w_vel_x: float
    w_vel_y: float
    w_vel_z: float

    @property
    def top_rad_s(self) -> float:
        return (self.w_vel_y * self.vel_x - self.w_vel_x * self.vel_y) / math.hypot(
            self.vel_x, self.vel_y, 1e-9
        )


def called_spin(stroke: MeasuredStroke, seed: int, parameters: PipelineParameters) -> Spin | None:
    rng, look = np.random.default_rng(seed), Look.random(seed, SIZE, VIEWS[seed % len(VIEWS)])
    ball = Ball(0.0, (stroke.pos_y, -stroke.pos_x, stroke.pos_z), rng, Physics.random(seed))
    ball.strike(0.0, (stroke.vel_y, -stroke.vel_x, stroke.vel_z), stroke.top_rad_s, stroke.w_vel_z, FLIGHT_S)
    times_s = np.arange(0, FLIGHT_S, 1 / RATES_HZ[seed % len(RATES_HZ)])
    pixels = rng.normal(look.camera.project(ball.at(times_s)), NOISE_PX)
    seen = (
        Detections(index, time_s, np.array([[*pixels[index], 0, 0, 1]]))
        for index, time_s in enumerate(times_s)
    )
    updates = (
        one for one in pipeline.track(seen, look.calibration, parameters) if isinstance(one, TrackerUpdate)
    )
    return next((flight.spin for update in updates for flight in update.flights), None)


def evaluate(path: Path, seed: int, parameters: PipelineParameters) -> Counter[str]:
    """Of strokes with clear topspin or backspin, up to as many of each."""
    try:
        strokes = TypeAdapter(list[MeasuredStroke]).validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error):.200}") from None
    rng, tally = np.random.default_rng(seed), Counter[str]()
    for true, sign in (("top", 1), ("back", -1)):
        clear = [one for one in strokes if one.top_rad_s * sign > CLEAR_SPIN_RAD_S]
        for index in rng.permutation(len(clear))[: MOST_STROKES // 2].tolist():
            tally[f"{true}spin called {called_spin(clear[index], seed + index, parameters) or 'null'}"] += 1
    print(path.name, *(f"{name}: {count}" for name, count in sorted(tally.items())), sep="\n    ")
    return tally
