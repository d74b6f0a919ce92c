"""Detections in; flights, each with the contacts at its ends, out.

Association grows arcs in the picture. A young arc is tried as the sequel of each arc that just
stopped, in 3D. An arc that gets no sequel is ended on whatever evidence is left.
"""

import math
from collections import deque
from dataclasses import replace
from itertools import count

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Bounce, Detections, Flight, Progress
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M
from tt_tracker import association, endings, origins
from tt_tracker.arc import PX_PER_M, Arc, Sighting, U, V, rows_of
from tt_tracker.fit import VALUES, VX, VZ, Anchor, Fit, Fitter, T, X, Y, Z
from tt_tracker.flights import describe
from tt_tracker.joints import Joiner, Joint, inliers, plausible
from tt_tracker.settings import TrackerSettings
from tt_tracker.sightings import Sighter

MATURE_S = 0.1  # an arc this long shows what it is the sequel of
LONGEST_ARC_S = 2.5
LONGEST_GAP_S = 0.25  # between frames; a whole return fits in a longer one
MEMORY_S = 3.5
STILL_M = 0.06
SCRAP = 4  # an arc of no more sightings than this may be taken apart for a better flight


class Tracker:
    def __init__(
        self,
        calibration: Calibration,
        settings: TrackerSettings,
        first_ball: int = 1,
        every_frame: bool = True,
    ) -> None:
        """Without `every_frame`, frames with no detection are left out and gaps mean nothing."""
        self._every_frame = every_frame
        self._calibration, self._settings = calibration, settings
        self._camera = calibration.camera
        self._sighter = Sighter(calibration, settings.noise_balls)
        self._fitter = Fitter(self._camera)
        self._joiner = Joiner(self._fitter)
        self._balls = count(first_ball)
        self._open: list[Arc] = []
        self._ended: deque[Arc] = deque(maxlen=40)
        self._recent: deque[Sighting] = deque()
        self._flights: list[Flight] = []
        self._last: Detections | None = None
        self._interval_s = 1 / 30

    def update(self, detections: Detections) -> Progress:
        if (
            self._every_frame
            and self._last
            and not -0.05 < detections.time_s - self._last.time_s < LONGEST_GAP_S
        ):
            ended = self.finish()
            self._last = detections
            return ended
        now_s = detections.time_s
        if self._last and detections.frame > self._last.frame and now_s > self._last.time_s:
            interval_s = (now_s - self._last.time_s) / (detections.frame - self._last.frame)
            self._interval_s += 0.3 * (min(interval_s, 0.07) - self._interval_s)
        self._last = detections
        self._review(now_s)
        while self._recent and self._recent[0].time_s < now_s - MEMORY_S:
            self._recent.popleft()
        if sightings := self._sighter.update(detections):
            self._associate(sightings, now_s)
            self._review(now_s)
        waiting = [arc.first_s for arc in self._open if arc.sightings]
        return self._progress(now_s, min([now_s - 0.2, *waiting]))

    def finish(self) -> Progress:
        """End every arc, as the input has ended or broken off."""
        now_s = self._last.time_s if self._last else 0.0
        self._review(math.inf)
        self._ended.clear()
        self._recent.clear()
        return replace(self._progress(now_s, now_s), interrupted=True)

    def next_ball(self) -> int:
        """A number that no ball has had, for a tracker that takes over."""
        return next(self._balls)

    def _progress(self, time_s: float, settled_s: float) -> Progress:
        flights, self._flights = tuple(self._flights), []
        return Progress(time_s, settled_s, flights)

    def _associate(self, sightings: list[Sighting], now_s: float) -> None:
        live = []
        for arc in self._open:
            patience_s = min(self._settings.coast_s, 2.5 * self._interval_s + arc.last_s - arc.first_s)
            if arc.sightings and now_s - arc.last_s <= patience_s:
                x_m = self._camera.likely_place(arc.rows[-1, U : V + 1])[0]
                live.append((arc, min(abs(x_m) / HALF_LENGTH_M, 1.0)))
        association.assign(live, sightings, self._settings.min_match)
        step_s = max(2.6 * self._interval_s, 0.04)
        for sighting in sightings:
            if sighting.arc is None:
                loose = [one for one in self._since(now_s - 2 * step_s) if one.arc is None]
                if three := association.seed(sighting, loose, step_s):
                    self._open.append(Arc(next(self._balls)))
                    self._open[-1].own(three)
        self._recent.extend(sightings)

    def _since(self, time_s: float) -> list[Sighting]:
        found = []
        for sighting in reversed(self._recent):
            if sighting.time_s < time_s:
                break
            found.append(sighting)
        return found[::-1]

    @np.errstate(all="ignore")  # a hopeless fit may fly off to infinity, and then fails its tests
    def _review(self, now_s: float) -> None:
        for arc in list(self._open):
            grown = arc.last_s - arc.first_s >= MATURE_S or now_s - arc.last_s > MATURE_S
            if grown and not arc.placed and not arc.ended:
                self._place(arc)
        while due := [arc for arc in self._open if self._is_due(arc, now_s)]:
            self._end(min(due, key=lambda arc: arc.first_s))

    def _is_due(self, arc: Arc, now_s: float) -> bool:
        if arc.last_s - arc.first_s > LONGEST_ARC_S:
            return True
        deadline_s = arc.last_s + self._settings.hidden_s
        return now_s > deadline_s and not any(
            not other.placed and other.sightings and arc.last_s < other.first_s < deadline_s
            for other in self._open
        )

    def _place(self, arc: Arc) -> None:
        """Try a young arc as the sequel of each that stopped just before it."""
        arc.placed = True
        if len(arc.sightings) < 3 or arc.extent_m < STILL_M / 2:
            return
        options: list[tuple[Joint, Arc]] = []
        for before in list(self._open):
            gap_s = arc.first_s - before.last_s
            follows = -0.035 < gap_s < self._settings.hidden_s and before.first_s < arc.first_s
            if before.ended or not follows or len(before.sightings) < 2 or before.extent_m < STILL_M:
                continue
            if meeting := self._joiner.may_meet(before, arc):
                self._trace_back(before)
                if not before.ended and (kink := self._joiner.kink(before)):
                    before = self._bounce(before, None, kink)
                if not before.ended and len(before.sightings) >= 2 and len(arc.sightings) >= 2:
                    joint = self._joiner.join(before, arc, *meeting)
                    options += [(joint, before)] if joint else []
        options = [(joint, before) for joint, before in options if not before.ended]
        if not options:
            return
        joint, before = min(options, key=lambda one: one[0].cost - min(len(one[1].sightings), 10))
        if joint.fit.bounces:
            self._bounce(before, arc, joint)
        else:
            before.own(
                inliers(joint.fit, joint.sightings) + self._spare(joint.fit, before.last_s, arc.first_s)
            )
            self._open.remove(arc)
            arc.ended = True

    def _spare(self, fit: Fit, start_s: float, end_s: float) -> list[Sighting]:
        """Sightings in a span that lie on a flight and belong to nothing better."""
        return self._joiner.on_path(fit, [one for one in self._unclaimed(start_s) if one.time_s <= end_s])

    def _unclaimed(self, since_s: float) -> list[Sighting]:
        return [
            sighting
            for sighting in self._since(since_s)
            if (arc := sighting.arc) is None
            or (len(arc.sightings) <= SCRAP and not arc.ended and not arc.sprang_from)
        ]

    def _trace_back(self, arc: Arc) -> None:
        """Find what starts an arc that is no sequel: a barely seen bounce, or another contact."""
        if arc.traced or arc.sprang_from:
            return
        arc.traced = True
        found = self._find_parent(arc)
        others = [one for one in self._unclaimed(arc.first_s - 0.25) if one.arc is not arc]
        joint = self._joiner.stub(arc, others, later=False)
        early = [one for one in joint.sightings if one.time_s <= joint.fit.time_s] if joint else []
        # One sighting does not outweigh a ball that was there to be hit.
        if joint and len(early) > bool(found and found[0].sprang_from):
            before = Arc(arc.ball, placed=True, traced=True)
            before.own(early)
            self._open.append(before)
            self._adopt(before, self._find_parent(before) or found)
            self._bounce(before, arc, joint)
        else:
            self._adopt(arc, found)

    def _adopt(self, arc: Arc, found: tuple[Arc, Anchor] | None) -> None:
        if found and found[1].time_s < arc.first_s + 0.02:
            parent, arc.anchor = found
            arc.parent, arc.ball = parent, parent.ball
            parent.has_child, parent.parent = arc.extent_m > 0.3 or parent.net_s is not None, None

    def _find_parent(self, arc: Arc) -> tuple[Arc, Anchor] | None:
        for other in list(self._open):
            stopped = other.last_s < arc.first_s + 0.02 and other.first_s < arc.first_s
            if stopped and not other.ended and other.sightings and arc.sightings:
                apart_px = math.dist(other.rows[-1, U : V + 1], arc.rows[0, U : V + 1])
                if apart_px < (0.3 + 6 * (arc.first_s - other.last_s)) * arc.rows[0, PX_PER_M]:
                    self._end(other)
        # A ball that has just bounced may have been hit before it was seen again.
        for other in list(self._open):
            if (
                not other.ended
                and other is not arc
                and other.sprang_from
                and other.last_s < arc.first_s
                and len(other.sightings) < 3
            ):
                self._end(other)
        if len(arc.sightings) < 2:
            return None
        meetings = [
            (found, parent)
            for parent in self._ended
            if not parent.has_child and (found := origins.meeting(parent, arc, self._camera))
        ]
        meetings.sort(key=lambda one: one[0][0] - 0.2 * bool(one[1].sprang_from))
        for (_, anchor), parent in meetings[:2]:
            anchored = self._fitter.free(arc.rows, anchor)
            if not anchored.strays and anchored.cost < self._fitter.free(arc.rows).cost + 10:
                return parent, anchor
        return None

    def _bounce(self, before: Arc, after: Arc | None, joint: Joint) -> Arc:
        """End `before` at the joint's bounce. Returns `after`, or a new arc, started from it."""
        last_s = joint.sightings[-1].time_s
        spare = self._spare(joint.fit, joint.sightings[0].time_s - 0.1, last_s)
        sightings = list(dict.fromkeys(inliers(joint.fit, joint.sightings) + spare))
        sightings.sort(key=lambda one: one.time_s)
        fit = self._fitter.refine(joint.fit, rows_of(sightings), before.anchor)
        if after is None:
            after = Arc(before.ball, placed=True)
            self._open.append(after)
        before.own([one for one in sightings if one.time_s <= fit.time_s])
        after.own([one for one in sightings if one.time_s > fit.time_s])
        bounce = endings.seen_bounce(before.ball, fit, self._camera)
        self._spring(after, fit, bounce)
        after.lead_in = before.rows
        self._close(before, fit, bounce)
        return after

    @staticmethod
    def _spring(arc: Arc, fit: Fit, bounce: Bounce) -> None:
        arc.ball, arc.sprang_from, arc.parent = bounce.ball, fit, None
        sigma_m = 0.03 + math.hypot(*bounce.sigma_m)
        arc.anchor = Anchor(bounce.time_s, bounce.x_m, bounce.y_m, BALL_RADIUS_M, sigma_m)

    def _end(self, arc: Arc) -> None:
        """End an arc that has no sequel."""
        arc.ended = True
        if not arc.sprang_from and (len(arc.sightings) < 3 or arc.extent_m < STILL_M):
            self._close(arc, None, None)
            return
        self._trace_back(arc)
        others = [one for one in self._since(arc.last_s) if one.arc is not arc and self._is_takeable(one)]
        if joint := self._joiner.kink(arc) or self._joiner.stub(arc, others, later=True):
            self._bounce(arc, None, joint)
            return
        fit = self._solve(arc)
        bounce = None
        if fit and arc.sightings:
            arc.net_s = endings.net_contact_s(arc, fit, self._interval_s)
            if arc.net_s is None and not fit.bounces:
                bounce = endings.hidden_bounce(arc, fit, self._interval_s)
        if fit and bounce:
            state = fit.state.copy()
            state[T : Z + 1] = bounce.time_s, bounce.x_m, bounce.y_m, BALL_RADIUS_M
            state[VX : VZ + 1] = fit.velocity_at(bounce.time_s)
            spread = np.zeros((VALUES, VALUES))
            spread[[X, Y], [X, Y]] = np.square(bounce.sigma_m)
            self._open.append(Arc(arc.ball, placed=True))
            self._spring(self._open[-1], Fit(state, True, fit.errors, fit.count, spread), bounce)
        self._close(arc, fit, bounce)

    @staticmethod
    def _is_takeable(sighting: Sighting) -> bool:
        """The first sightings of an arc may really be the last of the flight before a hit."""
        arc = sighting.arc
        if arc is None:
            return True
        return (
            not arc.ended
            and not arc.sprang_from
            and (len(arc.sightings) <= SCRAP or arc.sightings[0] is sighting)
        )

    def _solve(self, arc: Arc) -> Fit | None:
        """The flight of an arc that ends in no seen bounce."""
        if bounce := arc.sprang_from:
            rows = np.concatenate([arc.lead_in, arc.rows])
            fit = self._fitter.refine(bounce, rows, None) if len(rows) > bounce.count else bounce
            spare = self._spare(fit, arc.last_s, arc.last_s + 0.1)
            arc.own(arc.sightings + spare)
            # A long arc may come down on the table again, which only a free fit can tell.
            if arc.last_s - bounce.time_s < 0.3 or len(arc.sightings) < 5:
                return fit
            free = self._fitter.free(arc.rows, arc.anchor)
            return fit if fit.velocity_at(arc.last_s)[2] > -1 or not plausible(free) else free
        fit = self._fitter.free(arc.rows, arc.anchor)
        if not plausible(fit) or len(arc.sightings) < 4 - bool(arc.anchor):
            return None
        arc.own(inliers(fit, arc.sightings) + self._spare(fit, arc.first_s - 0.1, arc.last_s + 0.1))
        return self._fitter.refine(fit, arc.rows, arc.anchor)

    def _close(self, arc: Arc, fit: Fit | None, bounce: Bounce | None) -> None:
        arc.ended, arc.fit = True, fit
        self._open.remove(arc)
        if bounce is None and fit is not None:
            self._ended.append(arc)
        if fit is not None or (len(arc.sightings) > SCRAP and arc.extent_m > STILL_M):
            self._flights.append(describe(arc, bounce, self._calibration))


def warm_up() -> None:
    """Compile or load the kernels now, and not on a live ball."""
    table = Calibration(size=(1280, 720), corners=((240, 240), (1040, 240), (1160, 520), (120, 520)))
    tracker = Tracker(table, TrackerSettings())
    for frame in range(12):
        u, v = table.camera.project(np.array([1 - 0.15 * frame, 0, 0.02 + 0.06 * abs(frame - 5.5)]))
        tracker.update(Detections(frame, frame / 30, np.array([[u, v, 0, 0, 1]])))
    tracker.finish()
