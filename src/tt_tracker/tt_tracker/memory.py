"""The last few seconds of sightings, whichever arc they belong to."""

from collections import deque

from tt_tracker.arc import Sighting

MEMORY_S = 3.5
SCRAP = 4  # an arc of no more sightings than this may be taken apart for a better flight


class Memory:
    def __init__(self) -> None:
        self._sightings: deque[Sighting] = deque()

    def add(self, sightings: list[Sighting]) -> None:
        self._sightings.extend(sightings)
        while self._sightings[0].time_s < sightings[0].time_s - MEMORY_S:
            self._sightings.popleft().arc = None  # or it and its arc would keep each other alive

    def since(self, time_s: float) -> list[Sighting]:
        found = []
        for sighting in reversed(self._sightings):
            if sighting.time_s < time_s:
                break
            found.append(sighting)
        return found[::-1]

    def unclaimed(self, start_s: float, end_s: float, with_firsts: bool = False) -> list[Sighting]:
        """Those that are loose or in a scrap of an arc.

        `with_firsts` adds each open arc's first: it may be the last of the flight before a hit.
        """

        def is_free(one: Sighting) -> bool:
            if (arc := one.arc) is None:
                return True
            weak = len(arc.sightings) <= SCRAP or (with_firsts and arc.sightings[0] is one)
            return weak and not arc.ended and not arc.sprang_from

        return [one for one in self.since(start_s) if one.time_s <= end_s and is_free(one)]
