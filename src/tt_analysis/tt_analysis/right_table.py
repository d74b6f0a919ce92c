"""Lets the balls overrule the finder: a table on which no flight makes sense gives way to one in play."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from tt_analysis.slow_motion import SURE_SIGHTINGS, evidence
from tt_core.calibration import Calibration
from tt_core.events import TrackerUpdate
from tt_sessions.timeline import Event

Tracked = Iterator[Event | TrackerUpdate]
PATIENCE_S = 20.0  # without a flight, after which another table is looked for


def _until_play(tracked: Tracked, read: list[Event | TrackerUpdate] | None = None) -> bool:
    """Whether there is play. What is kept in `read` goes no further than `PATIENCE_S`."""
    sightings = 0
    for event in tracked:
        if read is not None:
            read.append(event)
        if isinstance(event, TrackerUpdate):
            sightings += evidence(event.flights)
            if sightings >= SURE_SIGHTINGS or (read is not None and event.time_s > PATIENCE_S):
                break
    return sightings >= SURE_SIGHTINGS


def table_in_play(
    found: Calibration,
    tracked: Tracked,
    track: Callable[[Calibration], Tracked],
    rivals: Iterable[Calibration],
) -> tuple[Calibration, Tracked]:
    """The table to analyse, with its events. `tracked` has those of `found`, and `track` reads afresh.

    A break in play must not hand the session to the neighbours, so one flight anywhere keeps `found`.
    """
    read: list[Event | TrackerUpdate] = []
    if _until_play(tracked, read) or (rival := next(iter(rivals), None)) is None:
        return found, chain(read, tracked)
    table = rival if not _until_play(tracked) and _until_play(track(rival)) else found
    return table, track(table)
