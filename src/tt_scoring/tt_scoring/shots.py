"""Recognises feeds, waits until each one's fate is known, and calls them in order."""

import math
from bisect import insort

import numpy as np

from tt_core.events import Bounce, Flight, Progress, Shot
from tt_core.table import HALF_LENGTH_M, inside_by_m
from tt_scoring.returns import CERTAIN, LATEST_HIT_S, LATEST_SEQUEL_S, Feed, Return, best_return, starts_on
from tt_scoring.verdict import call

LAUNCHER_X_M = 1.5
MEMORY_S = 6.0
SAME_FEED_S = 0.3
SLOWEST_REFEED_MPS = 3.0  # slower, a ball that was already in play is only rebounding


def _left_launcher_s(feed: Flight) -> float:
    """The first sighting, or earlier where the launcher is out of sight."""
    seen_s = feed.sightings[0, 1] if len(feed.sightings) else feed.start_s
    time_s, x_m = feed.path[np.argmax((feed.path[:, 3] > 0) & (feed.path[:, 0] > seen_s - 0.02)), :2]
    return float(time_s - max(LAUNCHER_X_M - x_m, 0.0) / max(-feed.velocity_mps[0], 2.0))


def _lost_landing(feed: Flight) -> Bounce | None:
    """Roughly where a feed landed that vanished, as behind the player, while it still could."""
    _, x_m, y_m, z_m = feed.path[-1].tolist()
    if (
        feed.bounce
        or len(feed.sightings) < 6
        or feed.path[0, 1] < 0.8
        or x_m > 0.1
        or z_m < -0.05
        or inside_by_m(x_m, y_m) < 0
    ):
        return None
    return Bounce(feed.ball, feed.end_s + max(x_m + 0.7, 0) / 5, min(x_m, -0.8), y_m, (0.5, 0.2), seen=False)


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
        self._feeds: list[Feed] = []
        self._flights: list[Flight] = []  # recent ones that no call has used
        self._launched: dict[int, float] = {}  # ball: when it left; it has yet to reach the player's half
        self._played: dict[int, float] = {}  # ball: when it landed there
        self._returns: dict[int, Return | None] = {}  # each feed's best so far, by id

    def update(self, progress: Progress) -> list[Shot]:
        if flights := [flight for flight in progress.flights if flight.solved]:
            self._forget_before(min([progress.time_s - MEMORY_S, *(feed.time_s for feed in self._feeds)]))
            self._flights += flights
            for flight in flights:
                self._follow(flight)
            self._returns.clear()
        shots = []
        while self._feeds:
            feed, played = self._feeds[0], self._return_of(self._feeds[0])
            if not _is_decided(played) and progress.settled_s <= _open_until_s(feed, played):
                break
            self._feeds.pop(0)
            shots += [call(feed, played)] if played or not feed.presumed else []
            used = {id(flight) for flight in (played.flights if played else [])}
            self._flights = [flight for flight in self._flights if id(flight) not in used]
            self._returns.clear()
        return shots

    def finish(self, end_s: float) -> list[Shot]:
        """Nothing is seen after `end_s`. Shots undecided by then are void."""
        self._feeds = [
            feed
            for feed in self._feeds
            if _was_seen_out(played := self._return_of(feed), feed) or _open_until_s(feed, played) < end_s
        ]
        return self.update(Progress(end_s, math.inf))

    def _return_of(self, feed: Feed) -> Return | None:
        if id(feed) not in self._returns:
            # A feed can inherit the number of a return that flew past the launcher just before.
            fed_s = {other.bounce.ball: other.time_s for other in self._feeds if other is not feed}
            free = [flight for flight in self._flights if flight.start_s < fed_s.get(flight.ball, math.inf)]
            feed.next_bounce_s = min(
                (
                    one.bounce.time_s
                    for one in self._feeds
                    if one.bounce.time_s > feed.bounce.time_s + SAME_FEED_S
                ),
                default=math.inf,
            )
            others = [other for other in self._feeds if other is not feed]
            free = [f for f in free if starts_on(feed, f) or not any(starts_on(other, f) for other in others)]
            self._returns[id(feed)] = best_return(feed, free)
        return self._returns[id(feed)]

    def _forget_before(self, time_s: float) -> None:
        self._flights = [flight for flight in self._flights if flight.end_s > time_s]
        self._launched, self._played = (
            {b: t for b, t in balls.items() if t > time_s} for balls in (self._launched, self._played)
        )

    def _follow(self, flight: Flight) -> None:
        for feed in self._feeds:
            since_s = feed.onward[-1].end_s if feed.onward else feed.bounce.time_s
            if (
                flight.ball == feed.bounce.ball
                and flight.begins == "bounce"
                and abs(flight.start_s - since_s) < 0.05
            ):
                feed.onward.append(flight)
                return
        fresh = flight.begins != "bounce" and -flight.velocity_mps[0] > SLOWEST_REFEED_MPS
        if flight.is_feed and (fresh or flight.ball not in self._played):
            if flight.ball not in self._launched or (fresh and flight.path[0, 1] > LAUNCHER_X_M - 0.5):
                self._launched[flight.ball] = _left_launcher_s(flight)
        elif flight.begins == "hit" or (flight.begins == "unknown" and not fresh):
            self._launched.pop(flight.ball, None)
        if flight.ball in self._launched and (bounce := flight.bounce) and bounce.x_m < 0:
            launched_s = self._launched.pop(flight.ball)
            self._feeds = [
                feed
                for feed in self._feeds
                if not feed.presumed or abs(feed.time_s - launched_s) > SAME_FEED_S
            ]
            if twin := next((feed for feed in self._feeds if feed.bounce.is_same(bounce)), None):
                twin.bounce = bounce if bounce.seen else twin.bounce
            else:
                insort(self._feeds, Feed(launched_s, bounce), key=lambda feed: feed.bounce.time_s)
            self._played[flight.ball] = bounce.time_s
        elif flight.is_feed and flight.ball in self._launched and (guess := _lost_landing(flight)):
            landed_s = [*self._played.values(), *(feed.bounce.time_s for feed in self._feeds)]
            if all(abs(guess.time_s - time_s) > SAME_FEED_S for time_s in landed_s):
                feed = Feed(self._launched[flight.ball], guess, presumed=True)
                insort(self._feeds, feed, key=lambda feed: feed.bounce.time_s)
