"""What a simulated launcher does with its raw settings. The rest of the system has to learn it."""

import math
from dataclasses import dataclass

import numpy as np

from tt_core.table import Vector


@dataclass
class Ballistics:
    speed_gain_mps: float = 11.0
    speed_offset_mps: float = 2.0
    sag: float = 0.0  # how much the wheels' speed bends away from a straight line
    tilt_offset_rad: float = 0.1
    tilt_gain_rad: float = 0.45
    pan_offset_rad: float = 0.0
    pan_gain_rad: float = 0.35
    spin_gain_rad_s: float = 300.0
    wear: float = 0.0  # the share of their speed that the wheels have lost

    @classmethod
    def hidden(cls, seed: int) -> "Ballistics":
        rng = np.random.default_rng([seed, 6])
        return cls(
            rng.uniform(8.5, 14),
            rng.uniform(1.2, 2.6),
            rng.uniform(0, 0.2),
            rng.uniform(-0.02, 0.22),
            rng.uniform(0.35, 0.55),
            rng.uniform(-0.07, 0.07),
            rng.uniform(0.33, 0.45) * rng.choice([-1, 1]),
            rng.uniform(200, 420),
        )

    def launch(
        self, top: float, bottom: float, pan: float, tilt: float, rng: np.random.Generator
    ) -> tuple[Vector, float]:
        """Velocity and topspin, with a real machine's scatter."""
        wheels = (top + bottom) / 2
        speed = (self.speed_offset_mps + self.speed_gain_mps * wheels * (1 - self.sag * wheels)) * (
            1 - self.wear
        )
        speed *= rng.normal(1, 0.007)
        rise = self.tilt_offset_rad + self.tilt_gain_rad * tilt + rng.normal(0, 0.003)
        turn = self.pan_offset_rad + self.pan_gain_rad * pan + rng.normal(0, 0.005)
        velocity = (
            -speed * math.cos(rise) * math.cos(turn),
            speed * math.cos(rise) * math.sin(turn),
            speed * math.sin(rise),
        )
        return velocity, self.spin_gain_rad_s * (top - bottom) * (1 - self.wear)
