"""`tt eval --ball-states`: what the tracker says of each ball while it flies, against its true flight."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy.special import chdtri

from tt_analysis.analysis import start
from tt_analysis.parameters import PipelineParameters
from tt_core.calibration import Calibration
from tt_core.events import BallState, Detections, Flight, Prediction
from tt_core.table import HALF_LENGTH_M, Floats
from tt_eval.labels import cases_in
from tt_eval.simulation import SHOTS_A_SCENE, SIZE, Footage
from tt_sim.ball import Physics
from tt_sim.look import Look
from tt_sim.world import World
from tt_tracker.tracker import Tracker

AHEAD_S = (0.25, 0.1)
SAME_BALL_M = 1.0
RATE_HZ, FEEDS_A_MINUTE = 60, 50


def _is_held(stated: BallState | Prediction, true_m: Floats, axes: slice) -> bool:
    """Whether the truth is in the stated 95% region."""
    error_m = (stated.place_m - true_m)[axes]
    return bool(
        error_m @ np.linalg.solve(stated.covariance[axes, axes], error_m) < chdtri(len(error_m), 0.05)
    )


@dataclass
class StateTally:
    delays_s: list[float] = field(default_factory=list)  # from a flight's start to its first state
    places_held: list[bool] = field(default_factory=list)
    # By how far ahead they were predicted. A crossing that was not predicted is infinitely far off.
    crossing_errors_m: dict[float, list[float]] = field(default_factory=lambda: defaultdict(list))
    crossings_held: dict[float, list[bool]] = field(default_factory=lambda: defaultdict(list))

    def add(self, states: list[BallState], paths: Iterable[Floats]) -> "StateTally":
        """Each path has rows of time and place, from a ball's first sighting until it is hit."""
        for path in paths:
            true, own = Flight(0, "unknown", np.empty((0, 4)), path), []
            during = (one for one in states if true.start_s <= one.time_s <= true.end_s)
            for time_s, balls in groupby(during, lambda one: one.time_s):
                true_m = true.places_m(np.array([time_s]))[0]
                state = min(balls, key=lambda one: math.dist(one.place_m, true_m))
                if math.dist(state.place_m, true_m) < SAME_BALL_M:
                    own.append(state)
                    self.places_held.append(_is_held(state, true_m, slice(3)))
            self.delays_s.append(own[0].time_s - true.start_s if own else math.inf)
            crossing = true.at_plane(math.copysign(HALF_LENGTH_M, path[-1, 1] - path[0, 1]))
            for ahead_s in AHEAD_S if crossing is not None else ():
                self._add_crossing(own, np.asarray(crossing), ahead_s)
        return self

    def _add_crossing(self, states: list[BallState], true: Floats, ahead_s: float) -> None:
        state = min(states, key=lambda one: abs(true[0] - ahead_s - one.time_s), default=None)
        predicted = state.crossing if state and true[0] - state.time_s > ahead_s * 3 / 4 else None
        self.crossing_errors_m[ahead_s].append(
            math.dist(predicted.place_m, true[1:]) if predicted else math.inf
        )
        if predicted:
            self.crossings_held[ahead_s].append(_is_held(predicted, true[1:], slice(1, 3)))

    def lines(self) -> list[str]:
        median_ms, most_ms = 1000 * np.quantile(self.delays_s, [0.5, 0.95], method="higher")
        return [
            f"first state after {median_ms:.0f} ms (p95 {most_ms:.0f}) in {len(self.delays_s)} flights; "
            f"the 95% region holds {np.mean(self.places_held):.0%} of places"
        ] + [
            f"end line {1000 * ahead_s:.0f} ms ahead: {len(self.crossings_held[ahead_s])} of {len(errors_m)} "
            f"predicted, median error {100 * np.median(errors_m):.1f} cm, "
            f"the 95% region holds {np.mean(self.crossings_held[ahead_s]):.0%}"
            for ahead_s, errors_m in self.crossing_errors_m.items()
        ]


def states_of(
    events: Iterable[object], table: Calibration, parameters: PipelineParameters, every_frame: bool = True
) -> list[BallState]:
    tracker, states = Tracker(table, parameters.tracker, every_frame=every_frame), []
    for event in events:
        if isinstance(event, Detections):
            tracker.update(event)
            states += tracker.balls()
    return states


def feeds_of(world: World) -> Iterable[Floats]:
    """The path of each, until it is hit or well past the table."""
    for ball in world.balls:
        landed_s = ball.contacts[0].time_s
        end_s = min([landed_s + 0.5, *(one.time_s for one in world.strokes if one.time_s > landed_s)])
        times_s = np.arange(ball.start_s, end_s, 0.002)
        yield np.column_stack([times_s, ball.at(times_s)])


def evaluate_cases(folder: Path, parameters: PipelineParameters) -> None:
    for path, labels in cases_in(folder):
        if labels.flights:
            analysis = start(path, labels.job(parameters))
            assert analysis.session.table is not None
            states = states_of(analysis.events, analysis.session.table, parameters, bool(analysis.source))
            print(path.name, *StateTally().add(states, map(np.array, labels.flights)).lines(), sep="\n    ")


def evaluate_simulated(feeds: int, first_seed: int, parameters: PipelineParameters) -> None:
    tally = StateTally()
    for seed in range(first_seed, first_seed + math.ceil(feeds / SHOTS_A_SCENE)):
        world, look = (
            World(np.random.default_rng(seed), physics=Physics.random(seed)),
            Look.random(seed, SIZE),
        )
        detected = Footage(world, look, RATE_HZ, world.feed(SHOTS_A_SCENE, FEEDS_A_MINUTE)).detected(
            parameters
        )
        tally.add(states_of(detected, look.calibration, parameters), feeds_of(world))
    if feeds:
        print("simulated, from the side", *tally.lines(), sep="\n    ")
