"""Follows each feed through the flights that come after it, and calls the shot."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from tt_core.events import Bounce, Failure, Flight, Outcome, Progress, Shot
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HEIGHT_M, inside_by_m

LATEST_HIT_S = 1.1  # after the feed's bounce
LATEST_SEQUEL_S = 0.5  # after a return was last seen
SLOWEST_RETURN_MPS = 0.8
LAUNCHER_X_M = 1.5
OUT_OF_REACH_M = 2.5
CLOSE_SIGMAS = 2.0


@dataclass
class Exchange:
    """A feed that landed on the player's half, and what has happened to it since."""

    feed_time_s: float
    bounce: Bounce
    onward: list[Flight] = field(default_factory=list)  # the feed after its bounce
    returned: list[Flight] = field(default_factory=list)

    @property
    def landing(self) -> Bounce | None:
        return self.returned[-1].bounce if self.returned else None

    @property
    def open_until_s(self) -> float:
        if self.returned:
            return self.returned[-1].end_s + LATEST_SEQUEL_S
        return self.bounce.time_s + LATEST_HIT_S


def _left_launcher_s(feed: Flight) -> float:
    """The first sighting, or earlier where the launcher is out of sight."""
    seen_s = feed.sightings[0, 1] if len(feed.sightings) else feed.start_s
    time_s, x_m = feed.path[np.argmax((feed.path[:, 3] > 0) & (feed.path[:, 0] > seen_s - 0.02)), :2].tolist()
    return float(time_s - max(LAUNCHER_X_M - x_m, 0.0) / max(-feed.velocity_mps[0], 2.0))


def _failure(outcome: Outcome, flights: list[Flight]) -> Failure | None:
    if outcome == "valid":
        return None
    if any(flight.ends_at_net for flight in flights):
        return "net"
    if outcome == "incorrect_landing":
        return "short"
    if (drop := flights[-1].drop_m) is None:
        return None
    return "long" if drop[0] - HALF_LENGTH_M > abs(drop[1]) - HALF_WIDTH_M else "wide"


def _near_a_line(place_m: tuple[float, float], sigma_m: tuple[float, float]) -> bool:
    x, y = abs(place_m[0]), abs(place_m[1])
    reach_x, reach_y = (CLOSE_SIGMAS * sigma for sigma in sigma_m)
    return (
        inside_by_m(x + reach_x, y + reach_y) < 0 < inside_by_m(max(x - reach_x, 0), max(y - reach_y, 0))
        or x < reach_x
    )


def _call(exchange: Exchange) -> Shot:
    feed, flights, landing = exchange.bounce, exchange.returned, exchange.landing
    shot = Shot(0, exchange.feed_time_s, "miss", time_s=feed.time_s, feed_landing_m=(feed.x_m, feed.y_m))
    if not flights:
        return shot
    first, last = flights[0], flights[-1]
    outcome: Outcome = "out"
    if landing:
        outcome = "valid" if landing.x_m > 0 else "incorrect_landing"
        place = landing.x_m, landing.y_m
        close = _near_a_line(place, landing.sigma_m)
        shot = replace(shot, landing_m=place, landing_sigma_m=landing.sigma_m, close_call=close)
    elif last.ends_at_net and abs(last.path[-1, 2]) < HALF_WIDTH_M:
        # Stopped by the net, it can only have dropped on the player's half, though unseen.
        outcome = "incorrect_landing"
    elif last.drop_m:
        shot = replace(shot, close_call=inside_by_m(*last.drop_m) > -0.05)
    at_net = first.at_net()
    path = np.concatenate([flight.path[:, 1:] for flight in flights])
    kept = np.unique(np.linspace(0, len(path) - 1, 14).round().astype(int))
    return replace(
        shot,
        outcome=outcome,
        time_s=last.end_s,
        speed_mps=math.hypot(*first.velocity_mps),
        net_clearance_m=None if at_net is None else float(at_net[3]) - NET_HEIGHT_M - BALL_RADIUS_M,
        spin=first.spin,
        failure=_failure(outcome, flights),
        path_m=tuple((x, y, z) for x, y, z in path[kept].round(3).tolist()),
    )


class ShotCaller:
    """Shots come out in the order of their feeds, with `round` still to be filled in."""

    def __init__(self) -> None:
        self._exchanges: list[Exchange] = []
        self._feeds: dict[int, float] = {}  # ball: when it left the launcher; yet to reach the player
        self._dead: dict[int, float] = {}  # ball: when it was last seen; has been fed

    def update(self, progress: Progress) -> list[Shot]:
        for flight in progress.flights:
            if flight.solved:
                self._follow(flight)
        shots = []
        while self._exchanges:
            exchange = self._exchanges[0]
            if not (
                exchange.landing or progress.settled_s > exchange.open_until_s or self._overtaken(exchange)
            ):
                break
            self._exchanges.pop(0)
            shots.append(_call(exchange))
        for balls in (self._feeds, self._dead):
            for ball in [ball for ball, time_s in balls.items() if time_s < progress.time_s - 5]:
                del balls[ball]
        return shots

    def finish(self, end_s: float) -> list[Shot]:
        """Nothing is seen after `end_s`. Shots undecided by then are void."""
        self._exchanges = [e for e in self._exchanges if e.landing or self._is_over(e, end_s)]
        return self.update(Progress(end_s, math.inf))

    @staticmethod
    def _is_over(exchange: Exchange, time_s: float) -> bool:
        """Whether enough was seen by `time_s` to call an out or a miss."""
        for flight in (exchange.returned or exchange.onward)[-1:]:
            _, x_m, _, z_m = flight.path[-1]
            if z_m < -0.15 or x_m > HALF_LENGTH_M + 0.3 or x_m < -OUT_OF_REACH_M:
                return True
        return exchange.open_until_s < time_s

    def _overtaken(self, exchange: Exchange) -> bool:
        return any(
            later.landing and later.landing.time_s > exchange.open_until_s for later in self._exchanges[1:]
        )

    def _follow(self, flight: Flight) -> None:
        if flight.ball in self._dead:
            self._dead[flight.ball] = flight.end_s
        if not (self._continues(flight) or self._returns(flight)):
            self._feeds_player(flight)

    def _continues(self, flight: Flight) -> bool:
        """Take a flight as more of a return under way, or of a feed after its bounce."""
        for exchange in self._exchanges:
            if exchange.landing:
                continue
            if exchange.returned:
                last = exchange.returned[-1]
                soon = -0.05 < flight.start_s - last.end_s < LATEST_SEQUEL_S
                # The rest of a flight that could not be rejoined to its start.
                onward = flight.velocity_mps[0] > 1.5 and flight.path[0, 1] > last.path[-1, 1] - 0.2
                off_net = last.ends_at_net and abs(flight.path[0, 1]) < 0.3 and not flight.is_feed
                related = flight.ball == last.ball or (flight.begins == "unknown" and (onward or off_net))
                if soon and related and last.path[-1, 3] > -0.1 and flight.begins != "hit":
                    exchange.returned.append(flight)
                    self._dead[flight.ball] = flight.end_s
                    return True
            elif (
                flight.ball == exchange.bounce.ball
                and flight.begins == "bounce"
                and flight.velocity_mps[0] < 0.5
            ):
                exchange.onward.append(flight)
                return True
        return False

    def _returns(self, flight: Flight) -> bool:
        if (
            flight.velocity_mps[0] < SLOWEST_RETURN_MPS
            or flight.begins == "net"
            or flight.path[:, 3].max() < -0.1
        ):
            return False
        start_s, x_m = flight.path[0, :2]
        # One first seen past the net was hit earlier, out of sight.
        hit_s = start_s - max(x_m + 0.8, 0.0) / flight.velocity_mps[0] * (flight.begins != "hit")
        waiting = [
            e for e in self._exchanges if not e.returned and -0.05 < hit_s - e.bounce.time_s < LATEST_HIT_S
        ]
        own = [e for e in waiting if e.bounce.ball == flight.ball]
        travels = flight.path[-1, 1] - x_m > 0.4 and flight.velocity_mps[0] > 1.5
        if not own and (not waiting or not travels or (flight.begins == "bounce")):
            return False
        exchange = min(own or waiting, key=lambda e: abs(hit_s - e.bounce.time_s - 0.3))
        exchange.returned.append(flight)
        self._dead[flight.ball] = flight.end_s
        return True

    def _feeds_player(self, flight: Flight) -> None:
        if flight.is_feed and (flight.ball not in self._dead or flight.begins == "hit"):
            self._feeds.setdefault(flight.ball, _left_launcher_s(flight))
        bounce = flight.bounce
        if flight.ball in self._feeds and bounce and bounce.x_m < 0:
            self._exchanges.append(Exchange(self._feeds.pop(flight.ball), bounce))
            self._exchanges.sort(key=lambda exchange: exchange.bounce.time_s)
            self._dead[flight.ball] = flight.end_s
