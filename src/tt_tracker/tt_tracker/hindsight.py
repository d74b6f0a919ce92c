"""Holds the ball states' covariances to what then happened.

The filter allows for every kind of ball, camera and bounce, so in any one hall its regions are too wide.
Each state is later compared with its whole fitted flight, and the covariances are scaled to match.
"""

from collections import defaultdict, deque
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from tt_core.events import BallState, Flight, Prediction
from tt_core.table import Floats
from tt_tracker.hypothesis import X, Y, Z

HELD = 0.95  # the share of the errors that is made to fall within that share's region
REMEMBERED = 400  # states; a flight has about twenty at 60 fps
BAND_S = 0.2  # predictions that look about equally far ahead share a factor


class Scale:
    """The factor on one kind of covariance. `axes` are those along which it has any spread."""

    def __init__(self, *axes: int) -> None:
        self._axes, self._limit = list(axes), chdtri(len(axes), 1 - HELD)
        self._squares: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
        self._factors: dict[int, float] = {}

    def note(self, made_s: float, stated: BallState | Prediction, true_m: Floats) -> None:
        error_m, band = (stated.place_m - true_m)[self._axes], int((stated.time_s - made_s) / BAND_S)
        covariance = stated.covariance[self._axes][:, self._axes]
        self._squares[band].append(float(error_m @ np.linalg.solve(covariance, error_m)))
        self._factors.pop(band, None)

    def factor(self, ahead_s: float) -> float:
        if (band := int(ahead_s / BAND_S)) not in self._factors and (squares := self._squares[band]):
            # One flight's errors are all alike, so the first few flights count for little.
            trust = len(squares) / (len(squares) + (1 - HELD) * REMEMBERED)
            self._factors[band] = float(np.quantile(squares, HELD) / self._limit) ** trust
        return self._factors.get(band, 1.0)

    def of(self, prediction: Prediction | None, made_s: float) -> Prediction | None:
        if prediction is None:
            return None
        factor = self.factor(prediction.time_s - made_s)
        return replace(
            prediction, sigma_s=prediction.sigma_s * factor**0.5, covariance=prediction.covariance * factor
        )


class Hindsight:
    def __init__(self) -> None:
        self._stated: deque[BallState] = deque(maxlen=REMEMBERED)
        self._place, self._bounce, self._crossing = Scale(X, Y, Z), Scale(X, Y), Scale(Y, Z)

    def scaled(self, state: BallState) -> BallState:
        self._stated.append(state)
        return replace(
            state,
            covariance=state.covariance * self._place.factor(0.0),
            bounce=self._bounce.of(state.bounce, state.time_s),
            crossing=self._crossing.of(state.crossing, state.time_s),
        )

    def learn(self, flight: Flight) -> None:
        """Only a flight that a bounce places is known better afterwards than it was at the time."""
        if not (flight.begins == "bounce" or (flight.bounce and flight.bounce.seen)):
            return
        for one in (one for one in self._stated if one.ball == flight.ball and one.time_s < flight.end_s):
            if one.time_s >= flight.start_s:
                self._place.note(one.time_s, one, flight.places_m(np.array([one.time_s]))[0])
                if one.bounce and flight.bounce:
                    self._bounce.note(one.time_s, one.bounce, flight.path[-1, 1:])
            is_due = one.crossing and flight.start_s < one.crossing.time_s < flight.end_s
            if one.crossing and is_due and (row := flight.at_plane(one.crossing.place_m[X])) is not None:
                self._crossing.note(one.time_s, one.crossing, row[1:])
