"""Makes flights of arcs, by working out in 3D what happened between them.

A young arc is tried as the sequel of each arc that has just stopped. An arc that gets no sequel is
ended on whatever evidence is left.
"""

import math
from collections import deque
from itertools import combinations

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Bounce, Flight
from tt_core.table import BALL_RADIUS_M
from tt_tracker import endings, origins
from tt_tracker.arc import END_ON, Arc, Sighting, rows_of
from tt_tracker.fit import Anchor, Fit, Fitter
from tt_tracker.flights import describe, unseen_before
from tt_tracker.joints import Joiner, Joint, inliers, plausible
from tt_tracker.memory import SCRAP, Memory
from tt_tracker.nozzle import Nozzle

MATURE_S = 0.1  # an arc this long shows what it is the sequel of
LONGEST_ARC_S = 2.5
STILL_M = 0.05
BEFORE_SERVE_S = 1.0  # in which no ball has bounced on the server's half


class Linker:
    def __init__(self, calibration: Calibration, hidden_s: float) -> None:
        self._calibration, self._camera, self._hidden_s = calibration, calibration.camera, hidden_s
        self._fitter = Fitter(self._camera)
        self._joiner = Joiner(self._fitter)
        self._nozzle = Nozzle(self._fitter)
        self.open: list[Arc] = []
        self.memory = Memory()
        self.interval_s = 1 / 30  # between frames
        self.scatter = 0.5  # of sightings about their flights, over the noise that the settings expect
        self._ended: deque[Arc] = deque(maxlen=40)
        self._bounces: deque[Bounce] = deque(maxlen=12)
        self._toss: Arc | None = None
        self._flights: list[Flight] = []

    def review(self, now_s: float) -> tuple[Flight, ...]:
        """The flights that can be concluded by now."""
        young = [arc for arc in self.open if not arc.placed and self._is_mature(arc, now_s)]
        if not young and not any(self._is_due(arc, now_s) for arc in self.open):
            return ()
        with np.errstate(all="ignore"):  # a hopeless fit may fly off to infinity, and then fails its tests
            for arc in young:
                if not arc.ended:
                    self._place(arc)
            while due := [arc for arc in self.open if self._is_due(arc, now_s)]:
                self._end(min(due, key=lambda arc: arc.first_s))
        flights, self._flights = tuple(self._flights), []
        return flights

    @staticmethod
    def _is_mature(arc: Arc, now_s: float) -> bool:
        needed_s = MATURE_S * (0.65 if len(arc.sightings) >= 5 else 1.0)
        return arc.last_s - arc.first_s >= needed_s or now_s - arc.last_s >= MATURE_S

    def _is_due(self, arc: Arc, now_s: float) -> bool:
        deadline_s = arc.last_s + self._hidden_s
        if now_s <= deadline_s:
            return arc.last_s - arc.first_s > LONGEST_ARC_S
        return not any(
            not other.placed and other.sightings and arc.last_s < other.first_s < deadline_s
            for other in self.open
        )

    def _place(self, arc: Arc) -> None:
        """Try a young arc as the sequel of each that stopped just before it."""
        arc.placed = True
        # From an end, a ball that rises toward the camera stands almost still in the picture.
        if len(arc.sightings) < 3 or (arc.extent_m < STILL_M / 2 and arc.rows[0, END_ON] < 0.6):
            return
        options: list[tuple[Joint, Arc]] = []
        fed = self._nozzle.anchor(arc)
        for before in list(self.open):
            self._drop_strays(before, arc)
            follows = -0.045 < arc.first_s - before.last_s < self._hidden_s and before.first_s < arc.first_s
            if (
                before.ended
                or not follows
                or (fed and before.first_s < fed.time_s - 0.05)
                or min(len(before.sightings), len(arc.sightings)) < 2
                or before.extent_m < STILL_M
            ):
                continue
            if meeting := self._joiner.may_meet(before, arc):
                self._trace_back(before)
                if not before.ended and (kink := self._joiner.kink(before)):
                    before = self._bounce(before, None, kink)
                before = self._past_cord(before)
                if not before.ended and min(len(before.sightings), len(arc.sightings)) >= 2:
                    joint = self._joiner.join(before, arc, *meeting)
                    options += [(joint, before)] if joint else []
        options = [(joint, before) for joint, before in options if not (before.ended or arc.ended)]
        if not options:
            return
        joint, before = min(options, key=lambda one: one[0].cost - min(len(one[1].sightings), 10))
        if joint.fit.bounces:
            self._bounce(before, arc, joint)
        else:
            between = self._spare(joint.fit, before.last_s, arc.first_s)
            before.own(inliers(joint.fit, joint.sightings) + between)
            self.open.remove(arc)
            arc.ended = True

    def _drop_strays(self, before: Arc, arc: Arc) -> None:
        """An arc whose ball has bounced coasts on, and may pick up something else after its sequel starts."""
        earlier = [one for one in before.sightings if one.time_s < arc.first_s + 0.02]
        strays = before.sightings[len(earlier) :]
        if (
            before is not arc
            and len(earlier) > 3
            and 0 < len(strays) <= 2
            and strays[0].time_s - earlier[-1].time_s > 2.5 * self.interval_s
        ):
            before.own(earlier)

    def _past_cord(self, arc: Arc) -> Arc:
        """The part of an arc after it clipped the net, if it did; else the arc itself."""
        if arc.ended or not (onward := self._joiner.cord(arc)):
            return arc
        rest = self._split(arc, onward)
        self._trace_back(rest)
        return rest

    def _split(self, arc: Arc, onward: list[Sighting]) -> Arc:
        self.open.append(Arc(arc.ball, placed=True))
        self.open[-1].own(onward)
        return self.open[-1]

    def _spare(self, fit: Fit, start_s: float, end_s: float) -> list[Sighting]:
        """Sightings in a span that lie on a flight and belong to nothing better."""
        return self._joiner.on_path(fit, self.memory.unclaimed(start_s, end_s))

    def _trace_back(self, arc: Arc) -> None:
        """Find what starts an arc that is no sequel: a barely seen bounce, or another contact."""
        if arc.traced or arc.sprang_from:
            return
        arc.traced = True
        if anchor := self._nozzle.anchor(arc):
            arc.anchor = anchor
            return
        found = self._find_parent(arc)
        others = [one for one in self.memory.unclaimed(arc.first_s - 0.25, arc.last_s) if one.arc is not arc]
        joint = self._joiner.stub(arc, others, later=False)
        early = [one for one in joint.sightings if one.time_s <= joint.fit.time_s] if joint else []
        # Two sightings do not outweigh a ball that was there to be hit.
        if joint and len(early) > 2 * bool(found and found[0].sprang_from):
            before = Arc(arc.ball, placed=True, traced=True)
            before.own(early)
            self.open.append(before)
            origins.adopt(before, self._find_parent(before) or found)
            self._bounce(before, arc, joint)
        else:
            origins.adopt(arc, found)

    def _find_parent(self, arc: Arc) -> tuple[Arc, Anchor] | None:
        for other in list(self.open):
            if not other.ended and other is not arc and origins.may_precede(other, arc):
                self._end(other)
        return origins.best_parent(arc, self._ended, self._fitter)

    def _bounce(self, before: Arc, after: Arc | None, joint: Joint) -> Arc:
        """End `before` at the joint's bounce. Returns `after`, or a new arc, started from it."""
        spare = self._spare(joint.fit, joint.sightings[0].time_s - 0.1, joint.sightings[-1].time_s)
        sightings = sorted(
            dict.fromkeys(inliers(joint.fit, joint.sightings) + spare), key=lambda one: one.time_s
        )
        fit = self._fitter.refine(joint.fit, rows_of(sightings), before.anchor)
        if len(sightings) >= 12:
            self.scatter += 0.2 * (fit.scatter * sightings[0].trust - self.scatter)
        bounce = endings.seen_bounce(before.ball, fit, self._camera)
        after = self._spring(after, fit, bounce)
        falling = max(sum(one.time_s <= fit.time_s for one in sightings), 1)  # a flight needs a start
        before.own(sightings[:falling])
        after.own(sightings[falling:])
        after.lead_in = before.rows
        self._close(before, fit, bounce)
        return after

    def _spring(self, arc: Arc | None, fit: Fit, bounce: Bounce) -> Arc:
        """Start an arc, or a new one, from a bounce."""
        if arc is None:
            arc = Arc(bounce.ball, placed=True)
            self.open.append(arc)
        arc.ball, arc.sprang_from, arc.parent = bounce.ball, fit, None
        leaving = fit.velocity_at(bounce.time_s + 1e-4)
        place = bounce.x_m, bounce.y_m, BALL_RADIUS_M, 0.03 + math.hypot(*bounce.sigma_m)
        sigma_mps = (0.3 + 0.1 * math.hypot(*leaving)) * (1 if bounce.seen else 2)
        arc.anchor = Anchor(bounce.time_s, *place, *leaving, sigma_mps)
        return arc

    def _end(self, arc: Arc) -> None:
        """End an arc that has no sequel."""
        arc.ended = True
        if not arc.sprang_from and (len(arc.sightings) < 3 or arc.extent_m < STILL_M):
            self._close(arc, None, None)
            return
        self._trace_back(arc)
        if onward := self._joiner.cord(arc):
            self._split(arc, onward)
        others = [
            one for one in self.memory.unclaimed(arc.last_s, math.inf, with_firsts=True) if one.arc is not arc
        ]
        if joint := self._joiner.kink(arc) or self._joiner.stub(arc, others, later=True):
            self._bounce(arc, None, joint)
            return
        if onward := self._joiner.tail(arc):
            self._split(arc, onward)
            self._close(arc, None, None)
            return
        fit, bounce = self._solve(arc), None
        if fit and arc.sightings:
            returned = any(endings.comes_back(arc, fit, other, self._camera) for other in self.open)
            doubtful = returned or (len(arc.sightings) < 4 and not (fit.bounces or arc.anchor))
            arc.net_s = None if doubtful else endings.net_contact_s(arc, fit, self.interval_s)
            if arc.net_s is None:
                bounce = endings.hidden_bounce(arc, fit, self.interval_s, returned)
        if fit and bounce:
            self._spring(None, fit.bouncing_at(bounce, fit.velocity_at(bounce.time_s)), bounce)
        self._close(arc, fit, bounce)
        if arc.sprang_from and not (bounce or arc.net_s):
            self._dart(arc)

    def _dart(self, parent: Arc) -> None:
        """A hard hit into the net is over in two frames, which is too few to start an arc."""
        loose = [
            one
            for one in self.memory.since(parent.last_s - 0.08)
            if one.time_s < parent.last_s + 0.3 and one.is_spare
        ]
        for pair in combinations(loose[:8], 2):
            if not origins.is_dart(*pair, self.interval_s):
                continue
            arc = Arc(parent.ball, list(pair), rows_of(list(pair)), placed=True, traced=True)
            if found := origins.best_parent(arc, [parent], self._fitter):
                fit = self._fitter.free(arc.rows, found[1])
                if plausible(fit) and (net_s := endings.net_contact_s(arc, fit, self.interval_s)):
                    arc.own(list(pair))
                    arc.net_s = net_s
                    origins.adopt(arc, found)
                    self.open.append(arc)
                    self._close(arc, fit, None)
                    return

    def _solve(self, arc: Arc) -> Fit | None:
        """The flight of an arc that ends in no seen bounce."""
        if bounce := arc.sprang_from:
            rows = np.concatenate([arc.lead_in, arc.rows])
            fit = self._fitter.refine(bounce, rows, None) if len(rows) > bounce.count else bounce
            arc.own(arc.sightings + self._spare(fit, arc.last_s, arc.last_s + 0.1))
            return fit
        if len(arc.sightings) < 4 - bool(arc.anchor) or not plausible(fit := self._joiner.alone(arc)):
            return None
        arc.own(inliers(fit, arc.sightings) + self._spare(fit, arc.first_s - 0.1, arc.last_s + 0.1))
        return self._fitter.refine(fit, arc.rows, arc.anchor)

    def _close(self, arc: Arc, fit: Fit | None, bounce: Bounce | None) -> None:
        arc.ended, arc.fit = True, fit
        self.open.remove(arc)
        if fit and bounce and (serve := self._hidden_serve(arc, fit, bounce)):
            self._flights.append(unseen_before(serve, fit))
            self._spring(arc, fit, serve)
        if origins.is_toss(arc):
            self._toss = arc
        if fit and bounce and bounce.seen:
            self._nozzle.learn(arc, fit)
        if bounce:
            self._bounces.append(bounce)
        elif fit:
            self._ended.append(arc)
        if fit or (len(arc.sightings) > SCRAP and arc.extent_m > STILL_M):
            self._flights.append(describe(arc, bounce, self._calibration))

    def _hidden_serve(self, arc: Arc, fit: Fit, landing: Bounce) -> Bounce | None:
        """A server often hides the first bounce. A return, unlike a serve, follows one on its own half."""
        if arc.sprang_from or not fit.bounces or (arc.parent and arc.parent.sprang_from):
            return None
        start = endings.hidden_start(arc, fit)
        if start is None or start.x_m * landing.x_m > 0:
            return None
        tosses = [self._toss, *filter(origins.is_toss, self.open)]
        if not any(
            toss and -0.1 < start.time_s - toss.last_s < 0.7 for toss in tosses
        ) and arc.first_s - start.time_s > self.interval_s * (2 if arc.parent else 1):
            return None
        recent = (one for one in self._bounces if start.time_s - one.time_s < BEFORE_SERVE_S)
        return None if any(one.x_m * start.x_m > 0 for one in recent) else start
