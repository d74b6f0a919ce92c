"""Tells slow motion stored at an ordinary frame rate by how slowly its balls fall."""

from dataclasses import replace

from tt_core.calibration import Calibration
from tt_core.events import Detections, Flight
from tt_tracker.settings import TrackerSettings
from tt_tracker.tracker import Tracker

FACTORS = (2, 4, 8)
# Topspin adds to gravity and backspin takes from it, but half speed leaves only a quarter.
USUAL_FALL_MPS2 = (5.5, 22.0)
SURE_SIGHTINGS = 14
SURE_SHARE = 0.07  # of all detections, for a clip too short for that many


def evidence(flights: tuple[Flight, ...] | list[Flight]) -> int:
    """The sightings that belong to flights which cross the table and fall as real balls do."""
    total = 0
    for flight in flights:
        if flight.bounce and flight.bounce.seen and len(flight.path) > 6 and abs(flight.velocity_mps[0]) > 2:
            (t0, z0), (t1, z1), (t2, z2) = flight.path[[0, len(flight.path) // 2, -1]][:, [0, 3]]
            fall = -2 * ((z2 - z1) / (t2 - t1) - (z1 - z0) / (t1 - t0)) / (t2 - t0)
            total += len(flight.sightings) * bool(USUAL_FALL_MPS2[0] < fall < USUAL_FALL_MPS2[1])
    return total


def best_factor(
    detections: list[Detections], table: Calibration, settings: TrackerSettings, as_is: int
) -> int:
    """How many times slower than life the detections are, given the `evidence` for their own pace."""
    if as_is > SURE_SHARE * sum(len(one.boxes) for one in detections):
        return 1
    found = {1: 2 * as_is + SURE_SIGHTINGS}
    for factor in FACTORS:
        tracker = Tracker(table, settings, every_frame=False)
        flights = [
            f for one in detections for f in tracker.update(replace(one, time_s=one.time_s / factor)).flights
        ]
        found[factor] = evidence([*flights, *tracker.finish().flights])
    return max(found, key=lambda factor: found[factor])
