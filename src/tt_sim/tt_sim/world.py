"""The balls and strokes on a simulated table, and the truth about them."""

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from tt_core.calls import Outcome, Point
from tt_core.files import write_whole
from tt_core.physics import DRAG_PER_M, velocity_to
from tt_core.table import BALL_RADIUS_M, Vector
from tt_sim import strokes
from tt_sim.ball import NOMINAL, Ball, Physics
from tt_sim.strokes import Intent, TrueStroke

NOZZLE_M = (1.5, 0.0, 0.3)
ERRORS: tuple[Intent | None, ...] = ("long", "net", None, "wide", "own_half", None, "long", "net")


@dataclass(frozen=True)
class TrueShot:
    feed_time_s: float
    feed_landing_m: tuple[float, float]
    outcome: Outcome
    landing_m: tuple[float, float] | None
    speed_mps: float | None
    top_rad_s: float | None


@dataclass(frozen=True)
class Player:
    skill: float = 0.72  # the share of feeds returned onto the table
    weak_side: int = 0  # the sign of y where they mostly fail; 0 for neither

    def intent(self, y_m: float, errors_made: int, rng: np.random.Generator) -> Intent | None:
        """What they will do with a feed; None is a miss. Errors take turns, so that all occur."""
        skill = self.skill
        if self.weak_side:
            skill = 0.3 if y_m * self.weak_side > 0.1 else 0.92
        if rng.random() < skill:
            return "cord" if rng.random() < 0.03 else "good"
        return ERRORS[errors_made % len(ERRORS)]


@dataclass
class World:
    rng: np.random.Generator
    player: Player = Player()
    physics: Physics = NOMINAL
    nozzle_m: Vector = NOZZLE_M
    balls: list[Ball] = field(default_factory=list)
    strokes: list[TrueStroke] = field(default_factory=list)
    shots: list[TrueShot] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    has_launcher: bool = True
    _errors: int = 0

    def throw(self, time_s: float, velocity: Vector, top: float) -> None:
        """A ball leaves the launcher, and the player does their best with it."""
        ball = Ball(time_s, self.nozzle_m, self.rng, self.physics)
        ball.strike(time_s, velocity, top, 0.0, strokes.LIFE_S)
        self.balls.append(ball)
        landings = [c for c in ball.contacts if c.kind == "table" and c.place_m[0] < 0]
        if not landings:
            return
        feed = landings[0]
        intent = self.player.intent(feed.place_m[1], self._errors, self.rng)
        self._errors += intent not in ("good", "cord")
        if intent is None:
            self.shots.append(TrueShot(time_s, feed.place_m[:2], "miss", None, None, None))
            return
        stroke = strokes.play(ball, strokes.meeting_time_s(ball, feed.time_s, self.rng), intent, -1, self.rng)
        self.strokes.append(stroke)
        landing = next((c.place_m[:2] for c in ball.after(stroke.time_s) if c.kind == "table"), None)
        outcome: Outcome = "out" if landing is None else "valid" if landing[0] > 0 else "incorrect_landing"
        self.shots.append(
            TrueShot(time_s, feed.place_m[:2], outcome, landing, stroke.speed_mps, stroke.top_rad_s)
        )

    def feed(self, count: int, per_minute: float, first_s: float = 0.6) -> float:
        """Throw varied feeds from a launcher with no cable. Returns when the last is over."""
        for index in range(count):
            target = self.rng.uniform(-1.15, -0.55), self.rng.uniform(-0.55, 0.55), BALL_RADIUS_M
            seconds = math.dist(self.nozzle_m, target) / self.rng.uniform(4.3, 5.6)
            top = self.rng.uniform(-30, 110)
            self.throw(
                first_s + index * 60 / per_minute,
                velocity_to(self.nozzle_m, target, seconds, top, 0.0, DRAG_PER_M),
                top,
            )
        return self.balls[-1].start_s + 3.0

    def forget_before(self, time_s: float) -> None:
        self.balls = [ball for ball in self.balls if ball.end_s > time_s]
        self.strokes = [stroke for stroke in self.strokes if stroke.time_s > time_s - 3]

    def save_truth(self, path: Path) -> None:
        truth = {"shots": [asdict(shot) for shot in self.shots], "points": [asdict(p) for p in self.points]}
        write_whole(path, json.dumps(truth, indent=1))
