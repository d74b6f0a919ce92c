"""Detections in; flights, each with the contacts at its ends, out."""

import math
from itertools import count

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections, TrackerUpdate
from tt_tracker import association
from tt_tracker.arc import Arc, Sighting
from tt_tracker.linker import Linker
from tt_tracker.settings import TrackerSettings
from tt_tracker.sightings import Sighter

LONGEST_GAP_S = 0.25  # between frames; a whole return fits in a longer one
SEEDING_S = 0.2  # a flight can be this old before it shows as an arc


class Tracker:
    """Association grows arcs in the picture, and the linker makes flights of them in 3D."""

    def __init__(
        self,
        calibration: Calibration,
        settings: TrackerSettings,
        first_ball: int = 1,
        every_frame: bool = True,
    ) -> None:
        """Without `every_frame`, frames with no detection are left out and gaps mean nothing."""
        self._calibration, self._settings, self._every_frame = calibration, settings, every_frame
        self._sighter = Sighter(calibration, settings.noise_balls)
        self._linker = Linker(calibration, settings.hidden_s)
        self._balls = count(first_ball)
        self._last: Detections | None = None

    def update(self, detections: Detections) -> TrackerUpdate:
        now_s, last, linker = detections.time_s, self._last, self._linker
        if self._every_frame and last and not -0.05 < now_s - last.time_s < LONGEST_GAP_S:
            ended = self.finish()
            self._last = detections
            return ended
        if last and detections.frame > last.frame and now_s > last.time_s:
            interval_s = (now_s - last.time_s) / (detections.frame - last.frame)
            linker.interval_s += 0.3 * (min(interval_s, 0.07) - linker.interval_s)
        self._last = detections
        if sightings := self._sighter.update(detections, linker.scatter):
            self._associate(sightings, now_s)
        flights = linker.review(now_s)
        waiting = [arc.first_s for arc in linker.open if arc.sightings and not arc.is_idle]
        return TrackerUpdate(now_s, min([now_s - SEEDING_S, *waiting]), flights)

    def finish(self) -> TrackerUpdate:
        """End every arc, as the input has ended or broken off."""
        now_s = self._last.time_s if self._last else 0.0
        flights = self._linker.review(math.inf)
        self._linker = Linker(self._calibration, self._settings.hidden_s)
        return TrackerUpdate(now_s, now_s, flights, interrupted=True)

    def next_ball(self) -> int:
        """A number that no ball has had, for a tracker that takes over."""
        return next(self._balls)

    def _associate(self, sightings: list[Sighting], now_s: float) -> None:
        linker, interval_s = self._linker, self._linker.interval_s
        step_s = max(2.6 * interval_s, 0.04)
        fresh, coasting = list[Arc](), list[Arc]()
        for arc in linker.open:
            unseen_s = now_s - arc.last_s
            if arc.sightings and unseen_s <= min(
                self._settings.coast_s, 2.5 * interval_s + arc.last_s - arc.first_s
            ):
                (fresh if unseen_s < step_s else coasting).append(arc)
        association.assign(fresh, sightings, self._settings.min_match)
        # A ball that has bounced starts a new arc, which its old one must not rob.
        for sighting in sightings:
            if sighting.arc is None:
                loose = [one for one in linker.memory.since(now_s - 2 * step_s) if one.arc is None]
                if three := association.seed(sighting, loose, step_s):
                    linker.open.append(Arc(next(self._balls)))
                    linker.open[-1].own(three)
        association.assign(coasting, sightings, self._settings.min_match)
        linker.memory.add(sightings)


def warm_up() -> None:
    """Compile or load the kernels now, and not on a live ball."""
    table = Calibration(size=(1280, 720), corners=((240, 240), (1040, 240), (1160, 520), (120, 520)))
    tracker = Tracker(table, TrackerSettings())
    for frame in range(12):
        u, v = table.camera.project(np.array([1 - 0.15 * frame, 0, 0.02 + 0.06 * abs(frame - 5.5)]))
        tracker.update(Detections(frame, frame / 30, np.array([[u, v, 0, 0, 1]])))
    tracker.finish()
