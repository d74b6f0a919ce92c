"""Waits until each feed's fate is known, and calls the shots in order."""

from tt_core.calls import Shot
from tt_core.events import Flight, TrackerUpdate
from tt_core.table import HALF_LENGTH_M
from tt_scoring.feeds import Feed, Feeds
from tt_scoring.returns import CERTAIN, LATEST_HIT_S, LATEST_SEQUEL_S, Return, best_return
from tt_scoring.verdict import call

MEMORY_S = 6.0


def _is_decided(played: Return | None) -> bool:
    """Whether what is surely the return has landed, or has dropped well below the table."""
    if played is None or played.merit < CERTAIN:
        return False
    last = played.flights[-1]
    return bool(played.landing or (last.path[-1, 3] < -0.3 and not last.ends_at_net))


def _open_until_s(feed: Feed, played: Return | None) -> float:
    """A flight that starts after this cannot change the call."""
    if played and played.merit >= CERTAIN:
        return played.flights[-1].end_s + LATEST_SEQUEL_S
    return max(
        feed.gone_s or feed.bounce.time_s + LATEST_HIT_S,
        played.flights[-1].end_s + LATEST_SEQUEL_S if played else 0,
    )


def _was_seen_out(played: Return | None, feed: Feed) -> bool:
    """Whether the ball was seen to be beyond saving."""
    if played is None:
        return feed.gone_s is not None or any(flight.path[-1, 3] < -0.15 for flight in feed.onward)
    last = played.flights[-1]
    return bool(
        played.landing
        or last.ends_at_net
        or last.path[-1, 3] < -0.15
        or last.path[-1, 1] > HALF_LENGTH_M + 0.3
    )


class ShotCaller:
    def __init__(self) -> None:
        self._feeds = Feeds()
        self._flights: list[Flight] = []  # recent ones that no call has used
        self._played: Return | None = None  # the first waiting feed's best return so far

    def update(self, progress: TrackerUpdate) -> list[Shot]:
        feeds = self._feeds
        if flights := [flight for flight in progress.flights if flight.solved]:
            oldest_s = min([progress.time_s - MEMORY_S, *(feed.time_s for feed in feeds.waiting)])
            feeds.forget_before(oldest_s)
            self._flights = [flight for flight in self._flights if flight.end_s > oldest_s] + flights
            for flight in flights:
                feeds.update(flight)
            self._find_return()
        shots = []
        while feeds.waiting and (
            _is_decided(self._played) or progress.settled_s > _open_until_s(feeds.waiting[0], self._played)
        ):
            shots += self._call_first()
        return shots

    def finish(self, end_s: float) -> list[Shot]:
        """Nothing is seen after `end_s`. Shots undecided by then are void."""
        shots = []
        while self._feeds.waiting:
            feed, played = self._feeds.waiting[0], self._played
            called = self._call_first()
            shots += called if _was_seen_out(played, feed) or _open_until_s(feed, played) < end_s else []
        return shots

    def _find_return(self) -> None:
        waiting = self._feeds.waiting
        self._played = best_return(waiting[0], self._flights, waiting[1:]) if waiting else None

    def _call_first(self) -> list[Shot]:
        feed, played = self._feeds.waiting.pop(0), self._played
        used = {id(flight) for flight in (played.flights if played else [])}
        self._flights = [flight for flight in self._flights if id(flight) not in used]
        self._find_return()
        return [call(feed, played)] if played or feed.was_seen_to_arrive else []
