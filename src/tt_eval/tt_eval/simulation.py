"""`tt eval` against the simulator: rendered pixels through the whole pipeline, against the truth."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context

import cv2
import numpy as np

from tt_analysis import pipeline
from tt_analysis.parameters import PipelineParameters
from tt_core.calls import Shot
from tt_detector.detector import Model
from tt_eval.call_scores import Sureness
from tt_eval.scores import pair
from tt_sessions.rules import Rules
from tt_sessions.session import Session
from tt_sessions.timeline import Event
from tt_sim.ball import Physics
from tt_sim.film import film
from tt_sim.look import Look, View
from tt_sim.match import MatchPlay
from tt_sim.world import TrueShot, World

SHOTS_A_SCENE = 20
VIEWS: tuple[View, ...] = ("side", "side", "oblique", "oblique", "behind")
RATES_HZ = (30, 60, 50, 120, 30, 60, 60)
CLEAR_SPIN_RAD_S = 50
SIZE = (1280, 720)
FEED_WITHIN_S = 0.28


@dataclass
class ShotTally:
    shots: int = 0
    right: int = 0
    extra: int = 0
    sureness: Sureness = field(default_factory=Sureness)
    spins: list[bool | None] = field(
        default_factory=list
    )  # of clear topspin or backspin: right, or not called
    landing_errors_m: list[float] = field(default_factory=list)
    speed_errors: list[float] = field(default_factory=list)

    def add(self, called: list[Shot], truth: list[TrueShot]) -> "ShotTally":
        pairs = pair(
            [shot.feed_time_s or 0.0 for shot in called], [shot.feed_time_s for shot in truth], FEED_WITHIN_S
        )
        self.shots += len(truth)
        self.extra += len(called) - len(pairs)
        for shot, true in ((called[a], truth[b]) for a, b in pairs):
            self.right += shot.outcome == true.outcome
            self.sureness.add(shot, shot.outcome == true.outcome)
            if abs(true.top_rad_s or 0.0) > CLEAR_SPIN_RAD_S:
                is_top = (true.top_rad_s or 0.0) > 0
                self.spins.append((shot.spin == "top") == is_top if shot.spin in ("top", "back") else None)
            if shot.landing_m and true.landing_m:
                self.landing_errors_m.append(math.dist(shot.landing_m, true.landing_m))
            if shot.speed_mps and true.speed_mps:
                self.speed_errors.append(abs(shot.speed_mps / true.speed_mps - 1))
        return self

    def outcomes(self) -> str:
        landing_cm = 100 * np.median(self.landing_errors_m or [np.nan])
        return (
            f"{self.right} of {self.shots} outcomes right ({self.right / self.shots:.1%}), "
            f"{self.sureness.surely_wrong} surely wrong, {self.sureness.unsure} unsure, "
            f"{self.shots - self.sureness.calls} void, {self.extra} extra shots, "
            f"median landing error {landing_cm:.1f} cm"
        )

    def __str__(self) -> str:
        return (
            f"{self.outcomes()}, speed error {np.median(self.speed_errors):.1%}; topspin against backspin "
            f"{self.spins.count(True)} right, {self.spins.count(False)} wrong, "
            f"{self.spins.count(None)} uncalled"
        )


@dataclass(frozen=True)
class Footage:
    world: World
    look: Look
    rate_hz: float
    seconds: float
    faults: float = 0.0  # the share of frames that are dropped or repeated

    def detected(self, parameters: PipelineParameters) -> Iterator[Event]:
        cv2.setNumThreads(1)
        frames = film(self.world, self.look, self.rate_hz, self.seconds, self.faults)
        return pipeline.detect(frames, self.look.calibration, Model(parameters.detector))

    def watched(self, parameters: PipelineParameters) -> Session:
        table = self.look.calibration
        session = Session(table=table, rules=Rules(mode="drill" if self.world.has_launcher else "match"))
        deque(pipeline.score(pipeline.track(self.detected(parameters), table, parameters), session), 0)
        return session


def drill_footage(seed: int) -> Footage:
    """One scene in four has dropped and repeated frames."""
    world = World(np.random.default_rng(seed), physics=Physics.random(seed))
    seconds = world.feed(SHOTS_A_SCENE, np.random.default_rng(seed).uniform(25, 100))
    look = Look.random(seed, SIZE, VIEWS[seed % len(VIEWS)])
    return Footage(world, look, RATES_HZ[seed % len(RATES_HZ)], seconds, 0.02 * (seed % 4 == 0))


def drill_scene(parameters: PipelineParameters, seed: int) -> tuple[View, list[Shot], list[TrueShot]]:
    footage = drill_footage(seed)
    return VIEWS[seed % len(VIEWS)], footage.watched(parameters).shots, footage.world.shots


def match_scene(parameters: PipelineParameters, seed: int) -> tuple[int, int, int, int]:
    """Points played, winners right, causes right, and points that were never played."""
    look, world = Look.random(seed, SIZE), World(np.random.default_rng(seed), physics=Physics.random(seed))
    match = MatchPlay(world, look.launcher_side, best_of=5)
    while match.score.winner is None:
        match.play_point()
    called = Footage(world, look, 30, match.time_s + 2).watched(parameters).points
    pairs = [
        (called[a], world.points[b])
        for a, b in pair([p.time_s for p in called], [p.time_s for p in world.points], 1.5)
    ]
    return (
        len(world.points),
        sum(a.winner == b.winner for a, b in pairs),
        sum(a.cause == b.cause for a, b in pairs),
        len(called) - len(pairs),
    )


def evaluate(shots: int, matches: int, seed: int, parameters: PipelineParameters) -> None:
    if not (shots or matches):
        return
    with get_context("spawn").Pool() as pool:
        tallies: dict[str, ShotTally] = defaultdict(ShotTally)
        for view, called, truth in pool.imap(
            partial(drill_scene, parameters), range(seed, seed + math.ceil(shots / SHOTS_A_SCENE))
        ):
            for name in (f"{view} view", "every view"):
                tallies[name].add(called, truth)
        for name, tally in sorted(tallies.items()):
            print(f"simulated, {name}: {tally}", flush=True)
        if matches:
            played, winners, causes, extra = np.sum(
                pool.map(partial(match_scene, parameters), range(seed, seed + matches), 1), 0
            )
            print(
                f"simulated matches: {winners} of {played} winners right ({winners / played:.1%}), {causes} "
                f"causes right, {extra} extra points"
            )
