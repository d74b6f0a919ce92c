"""One ball as a chain of committed contacts. Each flight between two is fitted whole, which places both."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtr

from tt_core.calibration import Calibration
from tt_core.events import Bounce, Contact, ContactKind, Flight, Spin
from tt_core.physics import GRAVITY_MPS2
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, HALF_WIDTH_M, Floats, Vector, inside_by_m
from tt_tracker.fit import Fit, anchor
from tt_tracker.hypothesis import APPEAR, DROP, FLOOR, NET, RACKET, TABLE, VANISH, VX, WX, Record
from tt_tracker.residuals import TOP, X, Y, Z
from tt_tracker.search import FRAME, SEEN_U, SEEN_V, STATE, TIME, Committed

KINDS: dict[int, ContactKind] = {
    APPEAR: "appear",
    RACKET: "racket",
    TABLE: "table",
    NET: "net",
    DROP: "drop",
    FLOOR: "floor",
    VANISH: "vanish",
}
BEGINNINGS: dict[int, Literal["bounce", "hit", "net"]] = {TABLE: "bounce", RACKET: "hit", NET: "net"}
UNKNOWN = 1e3  # as a standard deviation
LONGEST_GUESS_S = 0.8
PATH_STEP_S = 0.02
FLAT_RAD_S = 40.0  # less spin than this does not show in a stroke
CALIBRATION_PX = 1.0  # how far off the table's corners are, at best


def _vector(values: Floats) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def _spin(fit: Fit) -> Spin | None:
    top, sigma = fit.state[TOP], fit.sigma(TOP)
    if abs(top) > max(FLAT_RAD_S, 2 * sigma):
        return "top" if top > 0 else "back"
    return "flat" if abs(top) + sigma < 1.5 * FLAT_RAD_S else None


@dataclass(frozen=True)
class Link:
    """A flight, its fit, and the contacts that it placed."""

    flight: Flight | None
    fit: Fit | None
    contacts: list[Contact]


class Chain:
    def __init__(self, ball: int, first: Committed, calibration: Calibration, model: Record) -> None:
        self._ball, self._calibration, self._model = ball, calibration, model
        self._start, self.start_s = first, first.time_s
        self._sigma_m = first.sigma[:VX]
        self._anchors = [
            anchor(first.time_s, first.state, first.sigma * model["birth_doubt"] + BALL_RADIUS_M)
        ]
        self._last: Contact | None = None
        self._before: tuple[Fit, float, list[Floats]] | None = None  # the last flight: fit, start, anchors

    @property
    def held_s(self) -> float:
        """The time of the contact that waits for its flight to end, if one does."""
        if self._start.kind == APPEAR:
            return self.start_s - self._model["unseen_rise_s"]
        return self.start_s if self._start.kind == RACKET else math.inf

    def add(self, end: Committed, sightings: Floats, next_s: float) -> list[Link]:
        """Close the flight that `end` ends. The sightings up to `next_s` show how the ball went on."""
        times_s = sightings[:, TIME]
        is_own = (self._start.time_s <= times_s) & (times_s <= end.time_s)
        if end.kind == VANISH and not is_own.any() and self._last:
            return [Link(None, None, [replace(self._last, kind="vanish", seen=False)])]
        fit = self._fit(end, sightings[times_s < next_s], sightings[is_own])
        if end.kind == VANISH and self._start.kind in (APPEAR, RACKET) and (fall := self._foreseen(fit, end)):
            return self.add(fall, sightings, math.inf) + self.add(
                replace(end, time_s=fall.time_s), sightings[:0], math.inf
            )
        start_s = self._start_time_s(fit, times_s[is_own])
        end_s = fit.time_s if end.kind == TABLE else end.time_s
        if end.kind == DROP:
            *_, height_m, _, _, up_mps = fit.at(end_s)
            end_s -= float(np.clip((height_m - BALL_RADIUS_M) / up_mps, -0.1, 0.1))
        end_s = max(end_s, start_s + 1e-3)
        path_s = np.linspace(start_s, end_s, int((end_s - start_s) / PATH_STEP_S) + 2)
        path, leaving = fit.trace(path_s), fit.at(start_s + 1e-4)
        sigma_m = self._landing_sigma_m(fit) if end.kind == TABLE else fit.sigma_m(end_s)

        def contact(one: Committed, time_s: float, state: Floats, sigma_m: Floats) -> Contact:
            lags_s = (times_s - one.time_s)[np.abs(times_s - one.time_s) < self._model["same_contact_s"]]
            seen = one.kind == APPEAR or bool(len(lags_s) and lags_s.min() <= 0 <= lags_s.max())
            place, velocity = _vector(state[:3]), _vector(state[3:])
            return Contact(
                self._ball, KINDS[one.kind], time_s, place, velocity, one.probability, seen, _vector(sigma_m)
            )

        contacts = []
        if self._start.kind in (APPEAR, RACKET):  # what these are shows only in the flight that follows
            contacts.append(contact(self._start, start_s, leaving, self._sigma_m))
        links = self._risen(fit, contacts[0]) if self._start.kind == APPEAR else []
        contacts = [] if links else contacts
        self._last = last = contact(end, end_s, path[-1], sigma_m)
        contacts += [last] * (end.kind != RACKET)
        seen = sightings[is_own, FRAME : SEEN_V + 1]
        seen[:, SEEN_U:] = self._calibration.distort(seen[:, SEEN_U:])
        lands = end.kind == TABLE and end.probability >= 0.5
        flight = Flight(
            self._ball,
            "bounce" if links else BEGINNINGS.get(self._start.kind, "unknown"),
            seen,
            np.column_stack([path_s, path[:, :3]]),
            _vector(leaving[3:]),
            None if self._start.kind == TABLE else _spin(fit),
            Bounce(self._ball, end_s, *last.place_m[:2], last.sigma_m[:2], last.seen) if lands else None,
            end.kind == NET,
            last.place_m[:2] if end.kind == DROP else None,
        )
        # A hit or a touch of the net can be anywhere in the gap between two frames.
        slack_m = 0.0 if end.kind == TABLE else math.hypot(*last.velocity_mps) * self._model["interval_s"]
        self._before, self._sigma_m = (
            (fit, self._start.time_s, self._anchors),
            sigma_m + slack_m + BALL_RADIUS_M,
        )
        self._anchors = [anchor(end_s, path[-1], np.r_[self._sigma_m, [UNKNOWN] * 3])]
        self._start, self.start_s = end, end_s
        return [*links, Link(flight, fit, contacts)]

    def _foreseen(self, fit: Fit, end: Committed) -> Committed | None:
        """Where a ball that is lost in the air comes down, and how sure that is."""
        times_s = end.time_s + np.arange(0, LONGEST_GUESS_S, PATH_STEP_S / 4)
        path = fit.trace(times_s)
        index = int(np.argmax(path[:, 2] < BALL_RADIUS_M))
        if not index or len(fit.residuals) < 3:
            return None
        sigma_m = fit.sigma_m(times_s[index])
        # An error in height moves a landing along the flight.
        spread_m = np.hypot(sigma_m[:2], sigma_m[2] * path[index, 3:5] / path[index, 5])
        limits_m, place_m = np.array([HALF_LENGTH_M, HALF_WIDTH_M]), np.abs(path[index, :2])
        lands = float(np.prod(ndtr((limits_m - place_m) / spread_m) - ndtr((-limits_m - place_m) / spread_m)))
        state = np.r_[path[index], end.state[WX:]]
        probability = max(lands, 1 - lands) * self._start.probability * 0.9
        return Committed(
            TABLE if lands > 0.5 else DROP,
            float(times_s[index]),
            state,
            np.r_[sigma_m, end.sigma[VX:] + 1],
            probability,
        )

    def _risen(self, fit: Fit, first: Contact) -> list[Link]:
        """The bounce from which a ball has just come up when it is first seen, if it probably has."""
        height_m, up_mps = first.place_m[2] - BALL_RADIUS_M, first.velocity_mps[2]
        impact_mps = math.sqrt(max(up_mps**2 + 2 * GRAVITY_MPS2 * height_m, 0.0))
        since_s = max(impact_mps - up_mps, 0.0) / GRAVITY_MPS2
        # The longer ago, the likelier that a racket or a hand sent it up instead.
        probability = first.probability * math.exp(-since_s / self._model["unseen_rise_s"])
        x_m, y_m, _, along, across, _ = fit.at(first.time_s - since_s).tolist()
        if probability < 0.5 or up_mps <= 0 or inside_by_m(x_m, y_m) < 0 or abs(height_m) > 0.3:
            return []
        time_s, velocity = first.time_s - since_s, (along, across, -impact_mps)
        sigma_m = _vector(fit.sigma_m(time_s))
        path = np.array([time_s, x_m, y_m, BALL_RADIUS_M]) - np.outer([PATH_STEP_S, 0], [1, *velocity])
        start = replace(
            first, time_s=path[0, 0], place_m=_vector(path[0, 1:]), velocity_mps=velocity, seen=False
        )
        landing = Contact(
            self._ball, "table", time_s, _vector(path[1, 1:]), velocity, probability, False, sigma_m
        )
        bounce = Bounce(self._ball, time_s, x_m, y_m, sigma_m[:2], seen=False)
        return [
            Link(
                Flight(self._ball, "unknown", np.empty((0, 4)), path, velocity, None, bounce),
                None,
                [start, landing],
            )
        ]

    def _fit(self, end: Committed, sightings: Floats, own: Floats) -> Fit:
        since_s, anchors = self._start.time_s, self._anchors
        if end.kind == TABLE:
            fit = Fit.unsolved(end.time_s, end.state, bounces=True)
        elif self._start.kind == TABLE and self._before:  # both sides of the bounce, now that both are known
            fit, since_s, anchors = self._before
        elif len(own):
            fit = Fit.unsolved(own[-1, TIME], own[-1, STATE:])
        else:
            return Fit.unsolved(end.time_s, end.state)
        until_s = math.inf if end.kind in (TABLE, DROP) else end.time_s
        rows = sightings[(since_s <= sightings[:, TIME]) & (sightings[:, TIME] <= until_s)]
        is_dead = FLOOR in (self._start.kind, end.kind) and end.kind != TABLE
        if is_dead or len(rows) < 2:
            return fit
        # The filter's own account of the end holds all that came before. It settles a fit that sees little.
        filtered = anchor(end.time_s - 1e-3, end.state, end.sigma * self._model["filter_doubt"])
        if end.kind == TABLE:
            filtered[0], filtered[1:4] = end.time_s - 0.02, end.state[:VX] - 0.02 * end.state[VX:WX]
        if end.kind == VANISH:
            filtered = anchor(rows[-1, TIME], rows[-1, STATE:], np.array([0.5, 0.5, 0.5, 2, 2, 2]))
        return fit.solved(rows, [*anchors, filtered], self._calibration.camera, self._model["timing_noise_s"])

    def _start_time_s(self, fit: Fit, seen_s: Floats) -> float:
        """A hit was when the flights on its two sides pass nearest each other."""
        if (
            self._start.kind == TABLE
            and self._before
            and fit.bounces
            and self._before[0].time_s > fit.time_s - 0.03
        ):
            return fit.time_s
        if self._start.kind != RACKET or not (self._before and len(seen_s)):
            return self.start_s
        reach_s = self._model["interval_s"]
        times_s = np.linspace(self.start_s - reach_s, min(self.start_s + reach_s, seen_s[0]), 12)
        apart_m = np.linalg.norm((fit.trace(times_s) - self._before[0].trace(times_s))[:, :3], axis=1)
        return float(times_s[apart_m.argmin()])

    def _landing_sigma_m(self, fit: Fit) -> Floats:
        edges_m = self._calibration.camera.plane_sigma_m(fit.state[X : Z + 1], CALIBRATION_PX)
        return np.hypot(edges_m, [fit.sigma(X), fit.sigma(Y), 0])
