"""One ball's whole life: flights, the table, the net, the floor and rackets."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tt_core.physics import DRAG_PER_M, fly, rebound, spin_vector
from tt_core.table import (
    BALL_RADIUS_M,
    HEIGHT_M,
    NET_HALF_WIDTH_M,
    NET_HEIGHT_M,
    Floats,
    Vector,
    inside_by_m,
)

STEP_S = 0.002
FLOOR_M = BALL_RADIUS_M - HEIGHT_M
ROLLING_MPS = 0.35  # a slower impact starts no new bounce


@dataclass(frozen=True)
class TrueContact:
    kind: Literal["table", "net", "floor"]
    time_s: float
    place_m: Vector


@dataclass(frozen=True)
class Physics:
    """How a hall's air, balls and table differ from the tracker's model, as factors."""

    drag: float = 1.0
    lift: float = 1.0
    restitution: float = 1.0
    friction: float = 1.0

    @classmethod
    def random(cls, seed: int) -> "Physics":
        return cls(
            *np.random.default_rng([seed, 7]).uniform((0.85, 0.7, 0.94, 0.7), (1.2, 1.4, 1.03, 1.2)).tolist()
        )


NOMINAL = Physics()


class Ball:
    """Its air and its bounces differ a little from the tracker's model, as a real ball's do."""

    def __init__(
        self, time_s: float, place_m: Vector, rng: np.random.Generator, physics: Physics = NOMINAL
    ) -> None:
        self._rng, self._physics = rng, physics
        self.drag = DRAG_PER_M * physics.drag * rng.uniform(0.8, 1.1)
        self._liveliness = physics.restitution * rng.uniform(0.96, 1.02)
        self.start_s = time_s
        self.places_m = [place_m]
        self.contacts: list[TrueContact] = []
        self._velocity: Vector = (0.0, 0.0, 0.0)
        self._spin: Vector = (0.0, 0.0, 0.0)

    @property
    def end_s(self) -> float:
        return self.start_s + (len(self.places_m) - 1) * STEP_S

    def at(self, times_s: Floats) -> Floats:
        steps = np.clip((times_s - self.start_s) / STEP_S, 0, len(self.places_m) - 1.001)
        first = int(steps.min())
        near = np.array(self.places_m[first : int(steps.max()) + 2])
        return np.column_stack([np.interp(steps - first, range(len(near)), axis) for axis in near.T])

    def strike(self, time_s: float, velocity: Vector, top: float, side: float, seconds: float) -> None:
        """Forget what came after `time_s`, and send the ball on from there for `seconds`."""
        del self.places_m[round((time_s - self.start_s) / STEP_S) + 1 :]
        self.contacts = [contact for contact in self.contacts if contact.time_s <= time_s]
        self._velocity, self._spin = velocity, spin_vector(velocity, top, side, 0.0)
        self.run(seconds)

    def run(self, seconds: float) -> None:
        for _ in range(round(seconds / STEP_S)):
            self.places_m.append(self._step(self.places_m[-1]))

    def after(self, time_s: float) -> list[TrueContact]:
        return [contact for contact in self.contacts if contact.time_s > time_s]

    def _step(self, start: Vector) -> Vector:
        end, velocity = fly(start, self._velocity, self._spin, self.drag, STEP_S)
        self._velocity = velocity
        over_table = inside_by_m(end[0], end[1]) > 0 and start[2] >= BALL_RADIUS_M
        level = BALL_RADIUS_M if over_table else FLOOR_M
        if end[2] < level:
            return self._land(start, end, level)
        reach = BALL_RADIUS_M * math.copysign(1, velocity[0])
        meets = (start[0] + reach) * velocity[0] < 0 <= (end[0] + reach) * velocity[0]
        if meets and abs(end[1]) < NET_HALF_WIDTH_M and 0 < end[2] < NET_HEIGHT_M + BALL_RADIUS_M:
            self.contacts.append(TrueContact("net", self.end_s, end))
            vx, vy, vz = velocity
            if end[2] > NET_HEIGHT_M + 0.004:  # clips the cord and carries on
                self._velocity = 0.55 * vx, 0.7 * vy, 0.3 * vz + self._rng.uniform(0.6, 1.2)
            else:
                self._velocity = -vx * self._rng.uniform(0.05, 0.14), 0.25 * vy, 0.25 * vz
                end = start
            self._spin = (0.0, 0.0, 0.0)
        return end

    def _land(self, start: Vector, end: Vector, level: float) -> Vector:
        vx, vy, vz = self._velocity
        if vz > -ROLLING_MPS:
            self._velocity = vx * 0.999, vy * 0.999, 0.0
            return end[0], end[1], level
        share = (start[2] - level) / (start[2] - end[2])
        place = start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share, level
        self.contacts.append(
            TrueContact("table" if level > 0 else "floor", self.end_s + share * STEP_S, place)
        )
        # Spin is kept as the air feels it, so with more lift the table meets less.
        lift, friction, (wx, wy, wz) = self._physics.lift, self._physics.friction, self._spin
        (out_x, out_y, vz), (wx, wy, wz) = rebound(self._velocity, (wx / lift, wy / lift, wz / lift))
        vx, vy, spin = (
            vx + friction * (out_x - vx),
            vy + friction * (out_y - vy),
            (wx * lift, wy * lift, wz * lift),
        )
        kick_x, kick_y = self._rng.normal(0, 0.015 * math.hypot(vx, vy), 2).tolist()
        leaving = vx + kick_x, vy + kick_y, vz * (self._liveliness if level > 0 else 0.85)
        self._spin = spin
        end, self._velocity = fly(place, leaving, spin, self.drag, (1 - share) * STEP_S)
        return end
