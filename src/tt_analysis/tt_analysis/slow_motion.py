"""Notices slow motion that is stored at an ordinary frame rate, and gives its detections their real times."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile

import numpy as np

from tt_analysis import pace
from tt_analysis.arcs import TIME, ArcFinder
from tt_core.calibration import Calibration
from tt_core.events import Detections, Flight
from tt_core.table import HALF_LENGTH_M, Floats
from tt_sessions.session import Session
from tt_sessions.timeline import Event
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

# Topspin adds to gravity and backspin takes from it, but half speed leaves only a quarter.
USUAL_FALL_MPS2 = (5.5, 22.0)
SURE_SIGHTINGS = 14
SUSPECT_NATS, LIFE_NATS = 20.0, 6.0
ARCS_AT_ONCE = 4
MOST_HELD = 6000  # frames


def evidence(flights: Iterable[Flight]) -> int:
    """The sightings that belong to flights which cross the net, fall as real balls do, and land."""
    total = 0
    for flight in flights:
        crosses = flight.at_net() is not None and np.ptp(flight.path[:, 1]) > HALF_LENGTH_M
        if crosses and flight.bounce and flight.bounce.seen and len(flight.sightings) > SURE_SIGHTINGS / 2:
            (t0, z0), (t1, z1), (t2, z2) = flight.path[[0, len(flight.path) // 2, -1]][:, [0, 3]]
            fall = -2 * ((z2 - z1) / (t2 - t1) - (z1 - z0) / (t1 - t0)) / (t2 - t0)
            total += len(flight.sightings) * bool(USUAL_FALL_MPS2[0] < fall < USUAL_FALL_MPS2[1])
    return total


def _steady_factor(
    detections: list[Detections], table: Calibration, settings: TrackerSettings, factors: Iterable[int]
) -> int:
    """One of `factors`, or 1. The tracker judges: only at their true pace do balls cross the net and land."""

    def evidence_at(factor: int) -> int:
        tracker = Tracker(table, settings, every_frame=False)
        faster = (replace(one, time_s=one.time_s / factor, clicks_s=()) for one in detections)
        flights = [flight for one in faster for flight in tracker.update(one).flights]
        return evidence([*flights, *tracker.finish().flights])

    found = {1: 2 * evidence_at(1) + SURE_SIGHTINGS} | {factor: evidence_at(factor) for factor in factors}
    return max(found, key=lambda factor: found[factor])


class _Watch:
    """Holds events back until a later ball has been seen to fall at life speed."""

    def __init__(self, table: Calibration, settings: TrackerSettings) -> None:
        self.held: deque[Event] = deque()
        self.released_s = self.now_s = 0.0
        self.arcs: list[Floats] = []  # since the last event that was released
        self.is_slow = False  # in part at least, as the arcs show
        self.factor = 1  # throughout, where they show nothing
        self._finder, self._settings = ArcFinder(table), settings
        self._weighed = 0  # of the arcs
        self._life_s = 0.0
        # Page's test, for life speed against any other and for each other against life speed.
        self._leads = np.zeros(len(pace.FACTORS))
        self._suspect_nats = SUSPECT_NATS

    def add(self, event: Event) -> None:
        self.held.append(event)
        if isinstance(event, Calibration):
            self._finder = ArcFinder(event)
        elif isinstance(event, Detections):
            self.now_s = event.time_s
            self.arcs += list(self._finder.update(event))
            if len(self.arcs) >= self._weighed + ARCS_AT_ONCE and not self.is_slow:
                self._weigh()
        if len(self.held) == MOST_HELD and not self.released_s:
            self.ask_tracker()

    def ask_tracker(self) -> None:
        """A short clip has too few arcs to tell its pace, and so has a view along the table."""
        if not (self._life_s or self.is_slow):
            self.factor = self._factor_among(pace.FACTORS[1:])

    def release(self) -> Iterator[Event]:
        while self.held and not self.is_slow and self.factor == 1:
            event = self.held[0]
            if isinstance(event, Detections):
                if event.time_s > self._life_s - pace.LONGEST_RAMP_S and len(self.held) < MOST_HELD:
                    break
                self.released_s = event.time_s
            yield self.held.popleft()

    def _factor_among(self, factors: Iterable[int]) -> int:
        since = [one for one in self.held if isinstance(one, Detections) and one.time_s > self._life_s]
        return _steady_factor(since, self._finder.table, self._settings, factors)

    def _weigh(self) -> None:
        new = np.array(self.arcs[self._weighed :])
        nats = pace.steady_nats(new).sum(0)
        self._leads = np.maximum(self._leads + np.r_[nats[0] - nats[1:].max(), nats[1:] - nats[0]], 0)
        if self._leads[0] > LIFE_NATS:
            self._life_s, self._suspect_nats = new[0, 0, TIME], SUSPECT_NATS
            self._leads[:] = 0
        elif self._leads.max() > self._suspect_nats:
            self._suspect_nats *= 1.5
            self.is_slow = self._factor_among([pace.FACTORS[self._leads.argmax()]]) > 1
        self.arcs = [arc for arc in self.arcs if arc[0, TIME] >= self.released_s]
        self._weighed = len(self.arcs)


def in_real_time(
    detect: Callable[[], Iterable[Event]], table: Calibration, session: Session, settings: TrackerSettings
) -> Iterator[Event]:
    """A video's events. `detect` reads it from its start by the session's clock, which is set here.

    Slow motion is read twice, since the detector also needs to know the real times.
    """
    if session.slow_motion > 1:  # an earlier reading has set the clock
        yield from detect()
        return
    watch = _Watch(table, settings)
    for event in detect():
        watch.add(event)
        yield from watch.release()
        if watch.factor > 1:
            break
    if not watch.released_s and len(watch.held) < MOST_HELD:
        watch.ask_tracker()
    session.slow_motion = watch.factor
    if watch.is_slow:
        session.slow_motion, session.pace = pace.estimate(np.array(watch.arcs), watch.released_s, watch.now_s)
    if session.slow_motion == 1:
        yield from watch.held
        return
    what = "Part of this is" if session.pace else "This is"
    session.notes.append(
        f"{what} slow motion, {session.slow_motion} times slower than life; times and speeds are real ones."
    )
    first = next(one.frame for one in watch.held if isinstance(one, Detections))
    again = detect()
    if watch.released_s:
        again = dropwhile(lambda one: not isinstance(one, Detections) or one.frame < first, again)
    yield from again
