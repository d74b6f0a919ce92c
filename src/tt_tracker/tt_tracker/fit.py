"""Fits a 3D flight with gravity, drag and Magnus force to all its sightings, from where the filter left it.

A fit has one reference state. For a bounce that is the contact, whose height is known and so fixes
the depth; sightings before it are flown backwards and those after it forwards from the rebound.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import leastsq

from tt_core.camera import Camera
from tt_core.events import Spin
from tt_core.physics import DRAG_PER_M
from tt_core.table import BALL_RADIUS_M, Floats
from tt_tracker.hypothesis import WX
from tt_tracker.likely_flight import prior_of
from tt_tracker.residuals import (
    BOUNCE_VALUES,
    DRAG,
    FREE_VALUES,
    SCALES,
    TOP,
    VALUES,
    VZ,
    T,
    X,
    Z,
    errors,
    slopes,
    trace,
    weighed,
)

FLAT_RAD_S = 40.0  # less spin than this does not show in a stroke


def anchor(time_s: float, state: Floats, sigma: Floats) -> Floats:
    """A place and velocity that a flight is known to have, such as at the bounce or hit before it."""
    return np.r_[time_s, state[:WX], sigma[:WX] + BALL_RADIUS_M]


@dataclass(frozen=True, eq=False)
class Fit:
    state: Floats
    bounces: bool
    covariance: Floats  # of the state
    residuals: Floats  # of each sighting, along its path and across it, in standard deviations
    cost: float = math.inf  # chi-squared, with the priors

    @classmethod
    def unsolved(cls, time_s: float, filtered: Floats, bounces: bool = False) -> "Fit":
        """The filter's state as it is."""
        state = np.zeros(VALUES)
        state[T], state[X : VZ + 1], state[DRAG] = time_s, filtered[:WX], DRAG_PER_M
        heading = math.atan2(filtered[4], filtered[3])
        state[TOP] = filtered[WX + 1] * math.cos(heading) - filtered[WX] * math.sin(heading)
        if bounces:
            state[Z] = BALL_RADIUS_M
        return cls(state, bounces, np.diag(prior_of(state, bounces)[1] ** 2), np.empty((0, 2)))

    @property
    def time_s(self) -> float:
        return float(self.state[T])

    @property
    def spin(self) -> Spin | None:
        top, sigma = self.state[TOP], math.sqrt(abs(self.covariance[TOP, TOP]))
        if abs(top) > max(FLAT_RAD_S, 2 * sigma):
            return "top" if top > 0 else "back"
        return "flat" if abs(top) + 2 * sigma < 1.5 * FLAT_RAD_S else None

    def trace(self, times_s: Floats) -> Floats:
        """Rows of position and velocity at sorted times."""
        return trace(self.state, self.bounces, np.ascontiguousarray(times_s, float))

    def at(self, time_s: float) -> Floats:
        return np.asarray(self.trace(np.array([time_s]))[0])

    def sigma_m(self, time_s: float) -> Floats:
        """Of the position at a time."""
        if self.bounces and time_s == self.time_s:
            return np.sqrt(np.abs(np.diag(self.covariance)[X : Z + 1]))
        times_s, step = np.array([time_s]), 1e-4
        moved = [trace(self.state + nudge, self.bounces, times_s)[0, :3] for nudge in np.eye(VALUES) * step]
        by_value = (np.array(moved) - self.at(time_s)[:3]) / step
        return np.sqrt(np.abs(np.diag(by_value.T @ self.covariance @ by_value)))

    def crossing_sigma_m(self, time_s: float) -> Floats:
        """Of the place where it crosses a level plane. An error in height moves that along the flight."""
        sigma_m, velocity = self.sigma_m(time_s), self.at(time_s)[3:]
        return np.hypot(sigma_m, sigma_m[2] * velocity / velocity[2]) * [1, 1, 0]

    def solved(self, rows: Floats, anchors: tuple[Floats, ...], camera: Camera, timing_s: float) -> "Fit":
        """The best fit to these sightings, starting from this one."""
        # Times count from the reference, or the solver's relative steps grow with the video's length.
        origin_s, state = self.time_s - 1.0, self.state.copy()
        state[T] = 1.0
        seen = weighed(np.ascontiguousarray(rows), origin_s, state, self.bounces, camera.matrix, timing_s)
        known = np.array(anchors)
        known[:, 0] -= origin_s
        free, prior = BOUNCE_VALUES if self.bounces else FREE_VALUES, prior_of(state, self.bounces)
        values, covariance, report, _, _ = leastsq(
            errors,
            state[free],
            (free, prior, seen, camera.matrix, known),
            slopes,
            full_output=True,
            col_deriv=True,
            ftol=1e-3,
            maxfev=30,
            diag=1 / SCALES[free],
        )
        if covariance is None or not np.isfinite(report["fvec"]).all():
            return self
        state[free] = values
        state[T] += origin_s
        spread = np.zeros((VALUES, VALUES))
        spread[np.ix_(free, free)] = covariance
        return Fit(
            state,
            self.bounces,
            spread,
            report["fvec"][: 2 * len(rows)].reshape(-1, 2),
            float(np.square(report["fvec"]).sum()),
        )
