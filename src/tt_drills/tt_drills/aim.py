"""Learns what a launcher's raw settings do, from the flights that the camera measures.

The launcher is a few unknown gains and offsets in front of known ball physics. Each flight updates
them as in an iterated Kalman filter, and the wheels' gain may wander, which follows drift.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy.optimize import least_squares

from tt_core.events import Flight
from tt_core.files import read_model, write_model
from tt_core.physics import DRAG_PER_M, fly_to_plane, spin_vector
from tt_core.table import BALL_RADIUS_M, NET_HEIGHT_M, Floats
from tt_drills.effects import Effects, effects_of, setting_for
from tt_launcher_driver.controls import LEAST_WHEELS, Control, Setting

# name: (a standard launcher's value, how far others differ, its wander a ball, between sessions)
UNKNOWNS = {
    "speed_gain_mps": (11.0, 3.5, 0.13, 0.5),
    "speed_offset_mps": (2.0, 1.0, 0.0, 0.0),
    "tilt_offset_rad": (0.1, 0.17, 0.002, 0.03),
    "tilt_gain_rad": (0.45, 0.15, 0.0, 0.0),
    "pan_offset_rad": (0.0, 0.1, 0.001, 0.04),
    "pan_gain_rad": (0.35, 0.5, 0.0, 0.0),
    "spin_gain_rad_s": (300.0, 120.0, 0.0, 0.0),
    "x_m": (1.5, 0.25, 0.0, 0.03),
    "y_m": (0.0, 0.25, 0.0, 0.03),
    "z_m": (0.3, 0.15, 0.0, 0.0),
    "speed_sag_mps": (0.0, 1.5, 0.0, 0.0),  # how far the wheels' speed bends from a straight line
    "drag_per_m": (DRAG_PER_M, 0.015, 0.0, 0.0),
}
STANDARD, SPREAD, WANDER, OVERNIGHT = np.array(list(UNKNOWNS.values())).T
NET_MARGIN_M = 0.035
SLOWEST_MEAN = LEAST_WHEELS / 2 + 0.01  # of the two wheels, clear of what the launcher refuses
REACHED_M = 0.04


class AimFile(BaseModel):
    format_version: Literal[1] = 1
    values: list[float] = Field(min_length=len(UNKNOWNS), max_length=len(UNKNOWNS))
    covariance: list[float] = Field(min_length=len(UNKNOWNS) ** 2, max_length=len(UNKNOWNS) ** 2)


def _passing(values: Floats, effects: Effects, planes_m: list[float]) -> Floats:
    """Rows of time, y and z at which a ball thrown with `effects` passes each x."""
    speed_gain, speed_offset, tilt_offset, tilt_gain, pan_offset, pan_gain, spin_gain = values[:7].tolist()
    x, y, z, sag, drag = values[7:].tolist()
    speed = max(speed_offset + speed_gain * effects.speed - sag * (effects.speed - 0.4) ** 2, 1.0)
    tilt, pan = tilt_offset + tilt_gain * effects.tilt, pan_offset + pan_gain * effects.pan
    velocity = (
        -speed * math.cos(tilt) * math.cos(pan),
        speed * math.cos(tilt) * math.sin(pan),
        speed * math.sin(tilt),
    )
    spin = spin_vector(velocity, spin_gain * effects.spin, 0.0, 0.0)
    passes = (fly_to_plane((x, y, z), velocity, spin, drag, x_m) for x_m in planes_m)
    return np.array([(time_s, place[1], place[2]) for time_s, place, _ in passes])


class Aim:
    def __init__(self) -> None:
        self._values, self._covariance = STANDARD.copy(), np.diag(SPREAD**2)

    @classmethod
    def load(cls, path: Path) -> "Aim":
        stored, aim = read_model(path, AimFile, "aim file"), cls()
        aim._values = np.array(stored.values)
        aim._covariance = np.reshape(stored.covariance, aim._covariance.shape) + np.diag(OVERNIGHT**2)
        return aim

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_model(path, AimFile(values=self._values.tolist(), covariance=self._covariance.ravel().tolist()))

    def solve(
        self, controls: Sequence[Control], place_m: tuple[float, float], speed_mps: float, spin_rad_s: float
    ) -> tuple[Setting, bool]:
        """The setting that lands nearest a place, and whether it gets there.

        Speed gives way first: a fast ball cannot clear the net and land short, nor a slow one land long.
        """
        speed_gain, speed_offset, *_, spin_gain = self._values[:7].tolist()
        usual = (speed_mps - speed_offset) / max(speed_gain, 1.0)
        spin = spin_rad_s / max(spin_gain, 100.0)

        def setting(tried: Floats) -> Setting:
            speed, pan, tilt = tried.tolist()
            return setting_for(controls, Effects(speed, spin, pan, tilt))

        def errors(tried: Floats) -> list[float]:
            effects = effects_of(controls, setting(tried))
            (_, _, over_net), (_, y_m, z_m) = _passing(self._values, effects, [0.0, place_m[0]])
            too_low = max(NET_HEIGHT_M + BALL_RADIUS_M + NET_MARGIN_M - over_net, 0.0)
            return [y_m - place_m[1], 2 * (z_m - BALL_RADIUS_M), 2 * too_low, 0.03 * (tried[0] - usual)]

        start = [min(max(usual, 0.1), 0.9), 0.0, 0.0]
        best = least_squares(errors, start, bounds=([SLOWEST_MEAN, -1, -1], [1, 1, 1]), ftol=1e-4)
        near_speed = abs(best.x[0] - usual) * speed_gain < 0.35 * speed_mps
        return setting(best.x), bool(np.abs(best.fun[:3]).max() < REACHED_M and near_speed)

    def learn(self, effects: Effects, flight: Flight) -> None:
        first = flight.path[
            np.searchsorted(flight.path[:, 0], flight.sightings[0, 1]).clip(0, len(flight.path) - 2)
        ]
        last = flight.path[-1]
        seen = np.array([last[0] - first[0], *first[2:], *last[2:]])
        # Without a bounce to fix its depth, a flight is only roughly known.
        anchored = flight.bounce is not None and flight.bounce.seen
        sigmas = np.array([0.007, 0.05, 0.03, 0.02, 0.018]) * (1 if anchored else 7)
        self._covariance += np.diag(WANDER**2)
        root = np.linalg.cholesky(self._covariance)

        def errors(steps: Floats) -> Floats:
            start, end = _passing(self._values + root @ steps, effects, [first[1], last[1]])
            return np.concatenate(
                [(np.array([end[0] - start[0], *start[1:], *end[1:]]) - seen) / sigmas, steps]
            )

        best = least_squares(errors, np.zeros(len(UNKNOWNS)), loss="soft_l1", f_scale=3.0, ftol=1e-4)
        if best.cost < 150:  # else it was some other ball
            self._values = self._values + root @ best.x
            self._covariance = root @ np.linalg.inv(best.jac.T @ best.jac) @ root.T
