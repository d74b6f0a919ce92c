"""One drill from start to end: when to throw what, and what the camera made of each ball."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from statistics import median

import numpy as np

from tt_core.calls import Phase, Shot
from tt_core.events import Flight
from tt_drills.aim import Aim
from tt_drills.coach import Coach
from tt_drills.drills import Drill, Feed
from tt_drills.effects import effects_of, unaimable
from tt_launcher_driver.controls import Control, Setting
from tt_launcher_driver.launcher import Throw

APPEARS_WITHIN_S = 2.2  # of the launcher's reply
CALLED_WITHIN_S = 5.0
FAILURES_IN_A_ROW = 3
BREAKS_IN_A_ROW = 8  # of the pictures, each with a ball in play
FEWEST_AIMING_BALLS, MOST_AIMING_BALLS = 10, 20
AIMED_M = 0.08
AIMING_FEEDS = (
    Feed(),
    Feed(side=0.3, depth=0.9),
    Feed(side=-0.4, depth=1.05, speed=7.0, spin=70),
    Feed(side=0.4, depth=0.65, speed=5.2, spin=-50),
    Feed(side=-0.35, depth=0.7, speed=5.4),
    Feed(side=0.35, depth=1.05, speed=7.5, spin=110),
)
CAUSES = {
    "empty": "the launcher reports no ball: fill it",
    "unseen": "no ball appeared: the launcher may be empty or jammed, or out of the camera's view",
    "net": "the feeds hit the net: the launcher may have moved, so run the aim drill",
    "astray": "the feeds miss the player's half: the launcher may have moved, so run the aim drill",
}


@dataclass
class Ball:
    setting: Setting
    place_m: tuple[float, float]
    feed: int | None  # its index in the drill; None while aiming
    asked_s: float
    left_s: float = math.inf  # at the latest
    flight: Flight | None = None

    @property
    def landed(self) -> bool:
        return bool(self.flight and self.flight.bounce and self.flight.bounce.x_m < 0)


class DrillRun:
    """Call `next_throw` as time passes, and tell it the rest. It is over when `ending` is set."""

    def __init__(
        self,
        drill: Drill | None,
        count: int,
        controls: Sequence[Control],
        aim: Aim,
        aimed: bool,
        left_handed: bool,
        rng: np.random.Generator,
    ) -> None:
        """With no `drill` it only learns the aim."""
        self.drill, self.count, self.aim, self.aimed = drill, count if drill else 0, aim, aimed
        self._controls, self._left_handed = controls, left_handed
        self._coach = Coach(drill, rng) if drill else None
        self._aiming_feeds = cycle(AIMING_FEEDS)
        self._balls: list[Ball] = []  # whose fate is open
        self._again: list[int] = []
        self._asked_s = -math.inf
        self._failures = self._breaks = self._aiming_balls = 0
        self.misses_m: list[float] = []  # how far each feed landed from its target
        self.last_target_m = (0.0, 0.0)
        self.paused = False
        self._calls: dict[int, Shot] = {}  # the scoring's latest word on each shot, by id
        self.ending: tuple[bool, str] | None = None  # whether it succeeded, and in what words
        if problem := unaimable(controls):
            self.ending = False, problem
        elif aimed:
            self._check_reach()

    @property
    def phase(self) -> Phase:
        if self.ending:
            return "idle"
        if self.aimed:
            return "paused" if self.paused else "running"
        # The scoring passes over a ball only if the phase was `aiming` when it was fed.
        return "paused" if self.paused and not self._balls else "aiming"

    @property
    def shots(self) -> int:
        return min(len(self._calls), self.count)

    @property
    def valid(self) -> int:
        return sum(shot.outcome == "valid" for shot in self._game())

    @property
    def on_target(self) -> int:
        return sum(self._is_on_target(shot) for shot in self._game())

    @property
    def summary(self) -> str:
        targeted = bool(self.drill and self.drill.target)
        return f"{self.valid} of {self.shots} valid" + f", {self.on_target} on target" * targeted

    def next_throw(self, now_s: float) -> Setting | None:
        self.expire(now_s)
        if self.ending or self.paused or any(ball.left_s == math.inf for ball in self._balls):
            return None
        if not self.aimed:
            return None if self._balls or now_s - self._asked_s < 1.5 else self._aiming_throw(now_s)
        assert self._coach is not None
        # Balls still in doubt count as failures here, so that no more than three are ever wasted.
        doubtful = sum(not ball.landed for ball in self._balls)
        due = now_s - self._asked_s >= 60 / self._coach.per_minute
        if (
            not due
            or self.shots + len(self._balls) >= self.count
            or self._failures + doubtful >= FAILURES_IN_A_ROW
        ):
            return None
        index = self._again.pop(0) if self._again else self._coach.choose()
        return self._throw(self._coach.scattered(index), index, now_s)

    def expire(self, now_s: float) -> None:
        """Give up on balls that are overdue."""
        for ball in list(self._balls):
            if ball.flight is None and now_s > ball.left_s + APPEARS_WITHIN_S:
                self._failed(ball, "unseen")
            elif ball.landed and now_s > ball.left_s + CALLED_WITHIN_S:
                self._forget(ball)  # a void shot
            # One that clips the net or bounces early may yet reach the player, and be called.
            elif ball.flight and not ball.landed and now_s > ball.left_s + APPEARS_WITHIN_S + 1:
                self._failed(ball, "net" if ball.flight.ends_at_net else "astray")

    def interrupt(self) -> None:
        """Some play went unseen. That is no fault of the launcher's, so its balls are simply fed again."""
        lost = [ball for ball in self._balls if ball.left_s < math.inf]
        for ball in lost:
            self._take_back(ball)
        self._breaks += bool(lost)
        if self._breaks >= BREAKS_IN_A_ROW and not self.ending:
            self.ending = False, "the pictures keep breaking off: check the camera, or lower its size or rate"

    def threw(self, result: Throw, now_s: float) -> None:
        for ball in [ball for ball in self._balls if ball.left_s == math.inf]:
            ball.left_s = now_s
            if result == "empty" and ball.flight is None:
                self._failed(ball, "empty")
            elif result == "refused":
                self._take_back(ball)

    def saw(self, flight: Flight) -> None:
        if (
            not flight.is_feed
            or flight.begins == "bounce"
            or len(flight.sightings) < 4
            or flight.path[0, 1] < 0.3
        ):
            return
        first_s = flight.sightings[0, 1]
        ball = next(
            (b for b in self._balls if b.flight is None and b.asked_s < first_s < b.left_s + 0.8), None
        )
        if ball is None:
            return
        ball.flight = flight
        self.aim.learn(effects_of(self._controls, ball.setting), flight)
        bounce = flight.bounce
        self.misses_m.append(math.dist(ball.place_m, (bounce.x_m, bounce.y_m)) if bounce else math.inf)
        if ball.landed or ball.feed is None:
            self._failures = 0
        if ball.feed is None:
            self._breaks = 0
            self._balls.remove(ball)

    def called(self, shot: Shot) -> None:
        """A new call or a changed one, also after the end."""
        if self.drill is None or self._coach is None or not self.aimed:
            return
        fed_s = shot.feed_time_s or 0.0
        ball = next(
            (b for b in self._balls if b.feed is not None and b.asked_s - 0.2 < fed_s < b.left_s + 0.3), None
        )
        if ball and ball.feed is not None and shot.id not in self._calls:
            self._balls.remove(ball)
            self._failures = self._breaks = 0
            success = self._is_on_target(shot) if self.drill.target else shot.outcome == "valid"
            self._coach.note(ball.feed, success)
        self._calls[shot.id] = shot
        if self.shots == self.count and not self.ending:
            self.ending = True, self.summary

    def removed(self, call_id: int) -> None:
        self._calls.pop(call_id, None)

    def _game(self) -> list[Shot]:
        """Any shots beyond the count belong to the next game."""
        return sorted(self._calls.values(), key=lambda shot: shot.feed_time_s or 0.0)[: self.count]

    def _is_on_target(self, shot: Shot) -> bool:
        target = self.drill and self.drill.target
        if not (target and shot.landing_m and shot.outcome == "valid"):
            return False
        return math.dist(shot.landing_m, target.place_m(1, self._left_handed)) <= target.radius_m

    def _throw(self, feed: Feed, index: int | None, now_s: float) -> Setting:
        place_m = feed.place_m(-1, self._left_handed)
        setting, _ = self.aim.solve(self._controls, place_m, feed.speed, feed.spin)
        self._balls.append(Ball(setting, place_m, index, now_s))
        self._asked_s, self.last_target_m = now_s, place_m
        return setting

    def _aiming_throw(self, now_s: float) -> Setting | None:
        good = len(self.misses_m) >= FEWEST_AIMING_BALLS and median(self.misses_m[-5:]) < AIMED_M
        if not good and self._aiming_balls < MOST_AIMING_BALLS:
            self._aiming_balls += 1
            return self._throw(next(self._aiming_feeds), None, now_s)
        if not good and median(self.misses_m[-5:] or [math.inf]) > 3 * AIMED_M:
            self.ending = (
                False,
                "the aim could not be learnt: point the launcher down the table, and check its side",
            )
            return None
        self.aimed, self._asked_s = True, now_s
        self._check_reach()
        if self.drill is None:
            self.ending = True, f"aim learnt from {self._aiming_balls} balls"
        return None

    def _check_reach(self) -> None:
        for number, feed in enumerate(self.drill.feeds if self.drill else [], 1):
            if not self.aim.solve(self._controls, feed.place_m(-1, self._left_handed), feed.speed, feed.spin)[
                1
            ]:
                self.ending = False, f"feed {number} is out of this launcher's reach at that speed and spin"
                return

    def _forget(self, ball: Ball) -> None:
        self._balls.remove(ball)
        self._again += [] if ball.feed is None else [ball.feed]

    def _take_back(self, ball: Ball) -> None:
        self._forget(ball)
        self._aiming_balls -= ball.feed is None

    def _failed(self, ball: Ball, cause: str) -> None:
        self._forget(ball)
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW and not self.ending:
            self.ending = False, f"three feeds in a row failed; {CAUSES[cause]}"
