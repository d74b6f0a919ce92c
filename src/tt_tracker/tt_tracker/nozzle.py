"""Learns where feeds come from. That fixes the depth of a feed whose bounce the player hides."""

from collections import deque

import numpy as np

from tt_core.table import Floats
from tt_tracker.arc import PX_PER_M, TIME, Arc, forecasts
from tt_tracker.fit import Anchor, Fit, Fitter

REMEMBERED, FEWEST = 8, 3  # flights
SPREAD_M = 0.07  # a launcher's head swivels
LONGEST_UNSEEN_S = 0.25
SLOWEST_FEED_MPS = 2.0


class Nozzle:
    """There is one only while most balls toward the player set off, unstruck, from the same place."""

    def __init__(self, fitter: Fitter) -> None:
        self._fitter = fitter
        self._paths: deque[tuple[float, Floats] | None] = deque(maxlen=REMEMBERED)  # x when first seen, path
        self.place_m: Floats | None = None

    def learn(self, arc: Arc, fit: Fit) -> None:
        """From an arc that ends in a seen bounce."""
        first_x_m = float(fit.trace(arc.rows[:1, TIME])[0, 0])
        if arc.sprang_from or len(arc.sightings) < 8 or not fit.place_m[0] < 0 < first_x_m - 0.5:
            return
        path = fit.trace(np.linspace(arc.first_s - 0.15, fit.time_s, 30))[::-1, :3]
        self._paths.append(None if arc.parent else (first_x_m, path))
        self.place_m = None
        if len(fresh := [one for one in self._paths if one]) < FEWEST:
            return
        x_m = np.percentile([first for first, _ in fresh], 70)
        places_m = np.array([[np.interp(x_m, path[:, 0], axis) for axis in path.T] for _, path in fresh])
        middle_m = np.median(places_m, 0)
        agreeing = (np.linalg.norm(places_m - middle_m, axis=1) < SPREAD_M).sum()
        if agreeing >= max(FEWEST, len(self._paths) / 2):
            self.place_m = middle_m

    def anchor(self, arc: Arc) -> Anchor | None:
        """When the arc left the nozzle, if it did."""
        if self.place_m is None or len(arc.sightings) < 3 or arc.extent_m < 0.05:
            return None
        times_s = arc.first_s + np.linspace(-LONGEST_UNSEEN_S, 0.04, 30)
        apart_px = np.hypot(
            *(forecasts(arc.rows, times_s)[:, :2] - self._fitter.camera.project(self.place_m)).T
        )
        unseen_s = np.maximum(arc.first_s - times_s, 0)
        badness = apart_px / arc.rows[0, PX_PER_M] / (SPREAD_M + 0.3 * unseen_s) + 2 * unseen_s
        if badness[best := badness.argmin()] > 1:
            return None
        x_m, y_m, z_m = self.place_m.tolist()
        anchor = Anchor(float(times_s[best]), x_m, y_m, z_m, float(SPREAD_M + 0.5 * unseen_s[best]))
        fit = self._fitter.free(arc.rows, anchor)
        is_feed = fit.velocity_at(anchor.time_s)[0] < -SLOWEST_FEED_MPS and not fit.strays
        return anchor if is_feed and fit.cost < self._fitter.free(arc.rows).cost + 6 else None
