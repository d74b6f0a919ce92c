"""Where new balls turn up: anywhere in play, and above all at the launcher's mouth once that is learnt."""

import math
from collections import deque

import numpy as np

from tt_core.table import Floats, Vector
from tt_tracker import motion
from tt_tracker.hypothesis import HYPOTHESIS, NONE, VX, WX, Record, Records, X
from tt_tracker.priors import BIRTHS

REMEMBERED_FEEDS, FEWEST_FEEDS = 12, 3
MOUTH_SIGMA = (0.1, 0.05, 0.05, 1.0, 0.6, 0.6)  # m and m/s: a launcher's head swivels, and its feeds vary
AT_MOUTH = 3  # of those
FEEDS_PER_S = 0.7


def _birth(per_s: float, mean: Floats, covariance: Floats, model: Record, sway: float = 0.0) -> Records:
    births = np.zeros(1, HYPOTHESIS)
    one = births[0]
    one["mean"][:WX], one["covariance"][:WX, :WX] = mean, covariance
    one["score"], one["sway"], one["is_ball"] = math.log(per_s), sway, not sway
    one["parent"] = one["node"] = NONE
    motion.give_spin(one, model)
    return births


def _alike(states: Floats) -> Floats:
    """Those that left one place, if at least half did."""
    alike = states[np.abs((states - np.median(states, 0)) / MOUTH_SIGMA)[:, :VX].max(1) < AT_MOUTH]
    return alike if len(alike) >= len(states) / 2 else alike[:0]


class Births:
    def __init__(self, model: Record) -> None:
        self._model = model
        mirrors = np.ones(WX), np.where(np.isin(range(WX), (X, VX)), -1, 1)
        balls = [
            _birth(birth.per_s, mirror * birth.mean, np.diag(np.square(birth.sigma)), model)
            for birth in BIRTHS
            for mirror in mirrors
        ]
        other = np.square([*BIRTHS[0].sigma[:VX], *[model["other_speed_mps"]] * 3])
        others = [
            _birth(share, np.zeros(WX), np.diag(other), model, sway)
            for share, sway in ((model["other_share"], 1.0), (model["rolling_share"], model["rolling_sway"]))
        ]
        self.priors = self._usual = np.concatenate(balls + others)
        self._feeds = {end: deque[Floats](maxlen=REMEMBERED_FEEDS) for end in (1.0, -1.0)}
        self._mouth_m: Floats | None = None

    def is_at_mouth(self, place_m: Vector) -> bool:
        return self._mouth_m is not None and math.dist(place_m, self._mouth_m) < AT_MOUTH * MOUTH_SIGMA[X]

    def learn(self, state: Floats) -> None:
        """From the first place and velocity of a ball that then landed across the net."""
        self._feeds[math.copysign(1, state[X])].append(state)
        # There is one launcher. A player's hidden strokes first show in much the same place, but less so.
        alike = max((_alike(np.array(feeds)) for feeds in self._feeds.values() if feeds), key=len)
        self._mouth_m, self.priors = None, self._usual
        if len(alike) >= FEWEST_FEEDS:
            self._mouth_m = alike[np.abs(alike[:, X]).argsort()[len(alike) * 3 // 4], :VX]
            covariance = np.cov(alike.T) + np.diag(np.square(MOUTH_SIGMA))
            self.priors = np.concatenate(
                [self._usual, _birth(FEEDS_PER_S, alike.mean(0), covariance, self._model)]
            )
