"""What `tt fit` learns from: tracked play with its true calls, as filmed and with detections taken away."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tt_analysis import pipeline
from tt_analysis.analysis import start
from tt_analysis.parameters import PipelineParameters
from tt_core.calibration import Calibration
from tt_core.calls import Point, Shot
from tt_core.events import Detections, TrackerUpdate
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, OPPOSITE, Floats, Side
from tt_core.turning import with_launcher_at
from tt_eval.call_scores import LANDING_WITHIN_S, SERVE_WITHIN_S
from tt_eval.labels import Labels, cases_in
from tt_eval.simulation import FEED_WITHIN_S, drill_footage
from tt_scoring.game import game_of
from tt_scoring.odds import ODDS, Odds
from tt_scoring.referee import JUDGING_S, Referee
from tt_sessions.rules import Mode
from tt_sessions.timeline import Event
from tt_sim.world import TrueShot

Rng = np.random.Generator
Keeps = Callable[[float, Floats], NDArray[np.bool_]]  # which of a frame's boxes are left
THINNED = 0.35
GAP_EVERY_S, GAPS_S = 2.0, (0.15, 0.5)
BODY_M = np.array([0.35, 0.8])  # half its width and height


@dataclass(frozen=True)
class Truth:
    """One call that must be made."""

    span_s: tuple[float, float]  # of a point's time, a simulated shot's feed or a real return's landing
    result: str | None  # None where it is not known


@dataclass(frozen=True)
class Example:
    venue: str
    is_whole: bool  # no detection was taken away
    mode: Mode
    side: Side
    updates: list[TrackerUpdate]
    truths: list[Truth]
    are_returns: bool = False  # it is a rally, scored as a drill: other calls are not wrong

    def calls(self, odds: Odds) -> list[Shot | Point]:
        game, calls = game_of(self.mode, odds), []
        referee = Referee(game, self.side)
        for update in self.updates:
            calls += referee.update(update)
            if update.interrupted:
                calls += referee.finish(update.settled_s)
                referee = Referee(game, self.side)
        return [call for call in calls if isinstance(call, Shot | Point)]


def _thinned(_: Calibration, rng: Rng) -> Keeps:
    return lambda _, boxes: rng.random(len(boxes)) > THINNED


def _with_gaps(_: Calibration, rng: Rng) -> Keeps:
    gaps_s = deque([(-math.inf, 0.0)], 1)

    def keeps(time_s: float, boxes: Floats) -> NDArray[np.bool_]:
        while gaps_s[0][1] <= time_s:
            start_s = gaps_s[0][1] + rng.exponential(GAP_EVERY_S)
            gaps_s.append((start_s, start_s + rng.uniform(*GAPS_S)))
        return np.full(len(boxes), time_s < gaps_s[0][0])

    return keeps


def _behind_a_player(table: Calibration, rng: Rng) -> Keeps:
    place_m = np.array(
        [rng.choice([-1, 1]) * HALF_LENGTH_M * rng.uniform(0.9, 1.4), rng.uniform(-0.5, 0.5), 0.2]
    )
    middle, phase = table.to_picture(place_m), rng.uniform(0, math.tau)
    reach = BODY_M * table.camera.ball_px(np.zeros(3)) / (2 * BALL_RADIUS_M)
    return lambda time_s, boxes: np.any(
        np.abs(boxes[:, :2] - middle - [reach[0] * math.sin(phase + 2 * time_s), 0]) > reach, axis=1
    )


LOSSES = (_thinned, _with_gaps, _behind_a_player)


def _tracked(
    events: list[Event], table: Calibration, parameters: PipelineParameters, keeps: Keeps | None = None
) -> list[TrackerUpdate]:
    """Only the updates that the referee acts on, and without the flights, which decide nothing."""
    left = (
        replace(one, boxes=one.boxes[keeps(one.time_s, one.boxes)])
        if keeps and isinstance(one, Detections)
        else one
        for one in events
    )
    updates: list[TrackerUpdate] = []
    for one in pipeline.track(left, table, parameters):
        is_due = isinstance(one, TrackerUpdate) and (
            not updates or one.settled_s >= updates[-1].settled_s + JUDGING_S
        )
        if isinstance(one, TrackerUpdate) and (is_due or one.contacts or one.interrupted):
            updates.append(replace(one, flights=()))
    return updates


def _points(labels: Labels, whole: Example) -> tuple[list[Truth], list[Truth]]:
    """The truth for a clip as it was filmed, and for its copies, which must agree with a sure call on it."""
    if labels.points is not None:
        starts_s = [point.serve_s - SERVE_WITHIN_S for point in labels.points]
        spans_s = zip(starts_s, [*starts_s[1:], math.inf], strict=False)
        truths = [Truth(span_s, point.winner) for span_s, point in zip(spans_s, labels.points, strict=True)]
        return truths, truths
    labelled = labels.point["winner"] if labels.point else None
    sure = [call.winner for call in whole.calls(ODDS) if isinstance(call, Point) and not call.unsure]
    return [Truth((0, math.inf), labelled)], [
        Truth((0, math.inf), labelled or (sure[0] if len(sure) == 1 else None))
    ]


def _returns(rally: Example, labels: Labels) -> Iterator[Example]:
    """Every bounce from the fourth on is a valid shot for a launcher at the end where it lands."""
    bounces_s = [] if labels.view == "behind" else labels.bounce_times_s
    seen = [one for update in rally.updates for one in update.contacts if one.kind == "table"]
    if len(bounces_s) > 3 and seen:
        first = min(seen, key=lambda one: abs(one.time_s - bounces_s[3]))
        side = rally.side if first.place_m[0] > 0 else OPPOSITE[rally.side]
        for end, times_s in ((side, bounces_s[3::2]), (OPPOSITE[side], bounces_s[4::2])):
            truths = [Truth((one - LANDING_WITHIN_S, one + LANDING_WITHIN_S), "valid") for one in times_s]
            updates = [with_launcher_at(end, update) for update in rally.updates]
            if truths:
                yield Example(rally.venue, rally.is_whole, "drill", end, updates, truths, are_returns=True)


def of_clip(
    venue: str, events: list[Event], table: Calibration, labels: Labels, parameters: PipelineParameters
) -> Iterator[Example]:
    whole = Example(venue, True, "match", table.launcher_side, _tracked(events, table, parameters), [])
    own, copied = _points(labels, whole)
    yield replace(whole, truths=own)
    yield from _returns(whole, labels)
    rng = np.random.default_rng(len(events))
    for loss in LOSSES:
        yield replace(
            whole,
            is_whole=False,
            updates=_tracked(events, table, parameters, loss(table, rng)),
            truths=copied,
        )


def of_drill(
    seed: int, events: list[Event], table: Calibration, shots: list[TrueShot], parameters: PipelineParameters
) -> Iterator[Example]:
    truths = [
        Truth((one.feed_time_s - FEED_WITHIN_S, one.feed_time_s + FEED_WITHIN_S), one.outcome)
        for one in shots
    ]
    for keeps in (None, LOSSES[seed % len(LOSSES)](table, np.random.default_rng(seed))):
        updates = _tracked(events, table, parameters, keeps)
        yield Example(f"simulator {seed % 2 + 1}", not keeps, "drill", table.launcher_side, updates, truths)


def gathered(folders: list[Path], seeds: range, parameters: PipelineParameters) -> Iterator[Example]:
    """A venue is a folder. The simulator's scenes make two."""
    for path, labels in (case for folder in folders for case in cases_in(folder)):
        analysis = start(path, labels.job(parameters))
        if (table := analysis.session.table) and analysis.source:
            events = [event for event in analysis.events if not isinstance(event, TrackerUpdate)]
            yield from of_clip(path.parent.name, events, table, labels, parameters)
    for seed in seeds:
        footage = drill_footage(seed)
        yield from of_drill(
            seed,
            list(footage.detected(parameters)),
            footage.look.calibration,
            footage.world.shots,
            parameters,
        )
