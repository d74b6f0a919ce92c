"""Recognises feeds among the flights, and follows each past its bounce."""

from bisect import insort
from dataclasses import dataclass, field

import numpy as np

from tt_core.events import Bounce, Flight
from tt_core.table import inside_by_m

LAUNCHER_X_M = 1.5
SAME_FEED_S = 0.3
SLOWEST_REFEED_MPS = 3.0  # slower, a ball that was already in play is only rebounding
OUT_OF_REACH_M, TOO_LOW_M = 2.6, -0.4


@dataclass
class Feed:
    """One that landed on the player's half."""

    time_s: float  # when it left the launcher
    bounce: Bounce
    onward: list[Flight] = field(default_factory=list)  # after that bounce
    presumed: bool = False  # lost before it landed, so that it counts only if it is clearly returned

    @property
    def was_seen_to_arrive(self) -> bool:
        """If not, that no return was seen is no sign of a miss."""
        return self.bounce.seen or (
            not self.presumed and any(len(flight.sightings) for flight in self.onward)
        )

    @property
    def gone_s(self) -> float | None:
        """When it was seen to be past hitting."""
        for flight in self.onward[-1:]:
            if flight.path[-1, 1] < -OUT_OF_REACH_M or flight.path[-1, 3] < TOO_LOW_M:
                return flight.end_s
        return None

    def goes_on_as(self, flight: Flight) -> bool:
        if flight.ball != self.bounce.ball:
            return False
        if flight.begins == "bounce":
            return abs(flight.start_s - (self.onward[-1].end_s if self.onward else self.bounce.time_s)) < 0.05
        reappears = not self.bounce.seen and -0.1 < flight.start_s - self.bounce.time_s < 0.3
        return reappears and flight.begins == "unknown" and flight.velocity_mps[0] < 0 and not flight.bounce


def _left_launcher_s(feed: Flight) -> float:
    """The first sighting, or earlier where the launcher is out of sight."""
    seen_s = feed.sightings[0, 1] if len(feed.sightings) else feed.start_s
    time_s, x_m = feed.path[np.argmax((feed.path[:, 3] > 0) & (feed.path[:, 0] > seen_s - 0.02)), :2]
    return float(time_s - max(LAUNCHER_X_M - x_m, 0.0) / max(-feed.velocity_mps[0], 2.0))


def _lost_landing(feed: Flight) -> Bounce | None:
    """Roughly where a feed landed that vanished, as behind the player, while it still could."""
    _, x_m, y_m, z_m = feed.path[-1].tolist()
    if (
        (feed.bounce and feed.bounce.seen)
        or len(feed.sightings) < 6
        or feed.path[0, 1] < 0.8
        or x_m > 0.2
        or z_m < -0.05
        or inside_by_m(x_m, y_m) < 0
    ):
        return None
    return Bounce(feed.ball, feed.end_s + max(x_m + 0.7, 0) / 5, min(x_m, -0.8), y_m, (0.5, 0.2), seen=False)


class Feeds:
    def __init__(self) -> None:
        self.waiting: list[Feed] = []  # for their calls, in the order they landed
        self._launched: dict[int, float] = {}  # ball: when it left; it has yet to reach the player's half
        self._played: dict[int, float] = {}  # ball: when it landed there

    def forget_before(self, time_s: float) -> None:
        self._launched, self._played = (
            {b: t for b, t in balls.items() if t > time_s} for balls in (self._launched, self._played)
        )

    def update(self, flight: Flight) -> None:
        for feed in self.waiting:
            if feed.goes_on_as(flight):
                feed.onward.append(flight)
                return
        fresh = flight.begins != "bounce" and -flight.velocity_mps[0] > SLOWEST_REFEED_MPS
        if flight.is_feed and (fresh or flight.ball not in self._played):
            if flight.ball not in self._launched or (fresh and flight.path[0, 1] > LAUNCHER_X_M - 0.5):
                self._launched[flight.ball] = _left_launcher_s(flight)
        elif flight.begins == "hit" or (flight.begins == "unknown" and not fresh):
            self._launched.pop(flight.ball, None)
        if flight.ball in self._launched and (bounce := flight.bounce) and bounce.x_m < 0:
            self._land(self._launched.pop(flight.ball), bounce)
        elif flight.is_feed and flight.ball in self._launched and (guess := _lost_landing(flight)):
            landed_s = [*self._played.values(), *(feed.bounce.time_s for feed in self.waiting)]
            if all(abs(guess.time_s - time_s) > SAME_FEED_S for time_s in landed_s):
                self._add(Feed(self._launched[flight.ball], guess, presumed=True))

    def _land(self, launched_s: float, bounce: Bounce) -> None:
        self.waiting = [
            feed for feed in self.waiting if not feed.presumed or abs(feed.time_s - launched_s) > SAME_FEED_S
        ]
        if twin := next((feed for feed in self.waiting if feed.bounce.is_same(bounce)), None):
            twin.bounce = bounce if bounce.seen else twin.bounce
        else:
            self._add(Feed(launched_s, bounce))
        self._played[bounce.ball] = bounce.time_s

    def _add(self, feed: Feed) -> None:
        insort(self.waiting, feed, key=lambda one: one.bounce.time_s)
