"""One ball as a chain of committed contacts. Each flight between two is fitted whole, which places both."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from tt_core.calibration import Calibration
from tt_core.events import Bounce, Contact, ContactKind, Flight
from tt_core.table import BALL_RADIUS_M, Floats, vector
from tt_tracker import unseen
from tt_tracker.fit import Fit, anchor
from tt_tracker.hypothesis import APPEAR, DROP, FLOOR, NET, RACKET, TABLE, VANISH, VX, VZ, WX, Record, Z
from tt_tracker.search import Committed
from tt_tracker.sightings import FRAME, SEEN_U, SEEN_V, STATE, TIME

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
PATH_STEP_S = 0.02
FEWEST_SIGHTINGS = 3  # that say anything about a flight by themselves
LONE_HIT_SHARE = 0.05  # of the hits that are real, for each sighting of fewer than those
MISFIT = 11.0  # chi-squared over what the sightings allow, past which a fit's start is doubted


@dataclass(frozen=True)
class Link:
    """A flight, the contacts that it placed, and how well it fits."""

    flight: Flight | None
    contacts: list[Contact]
    residuals: Floats | None = None


class Earlier(NamedTuple):
    """The flight before the present one."""

    fit: Fit
    start_s: float
    start_anchor: Floats
    end: Contact


class Chain:
    def __init__(self, ball: int, first: Committed, calibration: Calibration, model: Record) -> None:
        self._ball, self._calibration, self._model = ball, calibration, model
        self._start = first
        self._anchor = anchor(first.time_s, first.state, first.sigma * model["birth_doubt"])
        self._earlier: Earlier | None = None

    @property
    def held_s(self) -> float:
        """The earliest time of a contact that waits for its flight to end, if one does."""
        if self._start.kind == APPEAR:
            return float(self._start.time_s - self._model["unseen_rise_s"])
        return self._start.time_s - self._model["interval_s"] if self._start.kind == RACKET else math.inf

    def add(self, end: Committed, sightings: Floats, next_s: float) -> list[Link]:
        """Close the flight that `end` ends. The sightings up to `next_s` show how the ball went on."""
        start, times_s = self._start, sightings[:, TIME]
        own = sightings[(start.time_s <= times_s) & (times_s <= end.time_s)]
        later = sightings[(end.time_s < times_s) & (times_s < next_s)]
        if end.kind == VANISH and not len(own) and self._earlier:
            return [Link(None, [replace(self._earlier.end, kind="vanish", seen=False)])]
        if end.kind == NET and (end := self._checked_touch(end, own, later)).probability < 0.5:
            return []
        fit = self._fit(end, sightings, own, later)
        is_lost_in_air = (
            end.kind == VANISH and start.kind in (APPEAR, RACKET) and len(own) >= FEWEST_SIGHTINGS
        )
        if is_lost_in_air and (fall := unseen.fall(fit, end, self._model)):
            fall = replace(fall, probability=fall.probability * start.probability)
            return self.add(fall, sightings, math.inf) + self.add(end, sightings[:0], math.inf)
        if end.kind == VANISH and start.kind == RACKET and len(own) < FEWEST_SIGHTINGS:
            # Some hit can explain any one or two stray detections.
            self._start = replace(start, probability=start.probability * LONE_HIT_SHARE * max(len(own), 1))
        links = []
        if start.kind == APPEAR and (rise := unseen.rise(fit, start, self._model)):
            links, self._start = [self._glimpse(rise)], rise
        return [*links, self._close(end, fit, own, times_s)]

    def _close(self, end: Committed, fit: Fit, own: Floats, seen_s: Floats) -> Link:
        start, start_s = self._start, self._start_time_s(fit, own[:, TIME])
        end_s = max(self._end_time_s(fit, end), start_s + 1e-3)
        path_s = np.linspace(start_s, end_s, int((end_s - start_s) / PATH_STEP_S) + 2)
        path, leaving = fit.trace(path_s), fit.at(start_s + 1e-4)
        sigma_m = fit.crossing_sigma_m(end_s) if end.kind == DROP else fit.sigma_m(end_s)
        if end.kind == TABLE:
            sigma_m = np.hypot(sigma_m, self._calibration.camera.plane_sigma_m(path[-1, :VX], 1.0))
        last = self._contact(end, end_s, path[-1], sigma_m, seen_s)
        contacts = [] if end.kind == RACKET else [last]
        if start.kind in (APPEAR, RACKET):  # what these are shows only in the flight that follows
            contacts.insert(0, self._contact(start, start_s, leaving, self._anchor[-WX:-VX], seen_s))
        sightings = own[:, FRAME : SEEN_V + 1].copy()
        sightings[:, SEEN_U:] = self._calibration.distort(sightings[:, SEEN_U:])
        flight = Flight(
            self._ball,
            BEGINNINGS.get(start.kind, "unknown"),
            sightings,
            np.column_stack([path_s, path[:, :VX]]),
            vector(leaving[VX:]),
            None if start.kind == TABLE else fit.spin,
            Bounce.of(last),
            end.kind == NET,
        )
        # A hit or a touch of the net can be anywhere in the gap between two frames.
        slack_m = 0.0 if end.kind == TABLE else math.hypot(*last.velocity_mps) * self._model["interval_s"]
        self._earlier = Earlier(fit, start.time_s, self._anchor, last)
        self._anchor = anchor(end_s, path[-1], np.r_[sigma_m + slack_m, [math.inf] * 3])
        self._start = end
        return Link(flight, contacts, fit.residuals)

    def _contact(
        self, one: Committed, time_s: float, state: Floats, sigma_m: Floats, seen_s: Floats
    ) -> Contact:
        """It is seen if the ball was, shortly before and shortly after."""
        lags_s = (seen_s - one.time_s)[np.abs(seen_s - one.time_s) < self._model["same_contact_s"]]
        seen = bool(len(lags_s) and lags_s.min() <= 0 <= lags_s.max())
        place_m, velocity_mps = vector(state[:VX]), vector(state[VX:WX])
        return Contact(
            self._ball,
            KINDS[one.kind],
            time_s,
            place_m,
            velocity_mps,
            one.probability,
            seen,
            vector(sigma_m),
        )

    def _glimpse(self, rise: Committed) -> Link:
        """The moment of flight before a bounce that is known only from the flight after it."""
        landing = self._contact(rise, rise.time_s, rise.state, rise.sigma[:VX], np.empty(0))
        path = np.array([rise.time_s, *landing.place_m]) - np.outer(
            [PATH_STEP_S, 0], [1, *landing.velocity_mps]
        )
        first = replace(
            landing,
            kind="appear",
            time_s=path[0, 0],
            place_m=vector(path[0, 1:]),
            probability=self._start.probability,
        )
        flight = Flight(
            self._ball, "unknown", np.empty((0, 4)), path, first.velocity_mps, None, Bounce.of(landing)
        )
        return Link(flight, [first, landing])

    def _solved(self, fit: Fit, rows: Floats, *anchors: Floats) -> Fit:
        return fit.solved(rows, anchors, self._calibration.camera, self._model["timing_noise_s"])

    def _fit(self, end: Committed, sightings: Floats, own: Floats, later: Floats) -> Fit:
        rows, start_anchor = np.vstack([own, later]) if end.kind in (TABLE, DROP) else own, self._anchor
        if end.kind == TABLE:
            fit = Fit.unsolved(end.time_s, end.state, bounces=True)
        elif self._start.kind == TABLE and self._earlier:  # both sides of the bounce, now that both are known
            fit, since_s, start_anchor, _ = self._earlier
            rows = np.vstack(
                [sightings[(since_s <= sightings[:, TIME]) & (sightings[:, TIME] < self._start.time_s)], rows]
            )
        elif len(own):
            fit = Fit.unsolved(own[-1, TIME], own[-1, STATE:])
        else:
            return Fit.unsolved(end.time_s, end.state)
        if len(rows) < 2 or (FLOOR in (self._start.kind, end.kind) and end.kind != TABLE):
            return fit
        if end.kind == VANISH:
            return self._solved(fit, rows, start_anchor, anchor(rows[-1, TIME], rows[-1, STATE:], end.sigma))
        # The filter's own account of the end holds all that came before. It settles a fit that sees little.
        arriving = end.state.copy()
        arriving[:VX] -= PATH_STEP_S * end.state[VX:WX]
        filtered = anchor(end.time_s - PATH_STEP_S, arriving, end.sigma * self._model["filter_doubt"])
        anchored = self._solved(fit, rows, start_anchor, filtered)
        if anchored.cost < 2 * len(rows) + MISFIT:
            return anchored
        # The flight before may have been put at the wrong depth, and this one must not follow it there.
        freed = self._solved(fit, rows, filtered)
        return freed if freed.cost + MISFIT < anchored.cost else anchored

    def _checked_touch(self, touch: Committed, before: Floats, after: Floats) -> Committed:
        """The filter can take a ball's swerve for a graze of the net. A touch must beat one whole flight."""
        if min(len(before), len(after)) < FEWEST_SIGHTINGS:
            return touch
        first, second = (Fit.unsolved(rows[-1, TIME], rows[-1, STATE:]) for rows in (before, after))
        whole = self._solved(first, np.vstack([before, after]), self._anchor)
        at_net = anchor(
            touch.time_s, touch.state, np.r_[touch.sigma[:VX] * self._model["filter_doubt"], [math.inf] * 3]
        )
        apart = self._solved(first, before, self._anchor).cost + self._solved(second, after, at_net).cost
        nats = (whole.cost - apart) / 2 - self._model["touch_nats"]
        return replace(touch, probability=min(touch.probability, float(expit(nats)) + 1e-9))

    def _start_time_s(self, fit: Fit, seen_s: Floats) -> float:
        earlier, start = self._earlier, self._start
        if not earlier:
            return start.time_s
        if start.kind == TABLE and fit.bounces and abs(fit.time_s - earlier.end.time_s) < PATH_STEP_S:
            return fit.time_s  # the same bounce, fitted again
        if start.kind != RACKET or not len(seen_s):
            return earlier.end.time_s
        # A hit was when the flights on its two sides pass nearest each other.
        reach_s = self._model["interval_s"]
        times_s = np.linspace(start.time_s - reach_s, min(start.time_s + reach_s, seen_s[0]), 12)
        apart_m = np.linalg.norm((fit.trace(times_s) - earlier.fit.trace(times_s))[:, :VX], axis=1)
        return float(times_s[apart_m.argmin()])

    def _end_time_s(self, fit: Fit, end: Committed) -> float:
        if end.kind != DROP:
            return fit.time_s if end.kind == TABLE else end.time_s
        state, reach_s = fit.at(end.time_s), self._model["same_contact_s"]
        return end.time_s - float(np.clip((state[Z] - BALL_RADIUS_M) / state[VZ], -reach_s, reach_s))
