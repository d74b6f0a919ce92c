"""Tells slow motion stored at an ordinary frame rate: only at its true pace do balls fly over the net."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Detections, Flight
from tt_core.table import HALF_LENGTH_M
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

FACTORS = (2, 4, 8)
# Topspin adds to gravity and backspin takes from it, but half speed leaves only a quarter.
USUAL_FALL_MPS2 = (5.5, 22.0)
SURE_SIGHTINGS = 14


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


def best_factor(
    detections: list[Detections], table: Calibration, settings: TrackerSettings, as_is: int
) -> int:
    """How many times slower than life the detections are, given the `evidence` for their own pace."""
    found = {1: 2 * as_is + SURE_SIGHTINGS}
    for factor in FACTORS:
        tracker = Tracker(table, settings, every_frame=False)
        faster = (replace(one, time_s=one.time_s / factor, clicks_s=()) for one in detections)
        flights = [flight for one in faster for flight in tracker.update(one).flights]
        found[factor] = evidence([*flights, *tracker.finish().flights])
    return max(found, key=lambda factor: found[factor])
