"""Two simulated players play points, with lets and idle balls in between."""

import numpy as np

from tt_core.calls import Cause, Point
from tt_core.physics import DRAG_PER_M, velocity_to
from tt_core.table import BALL_RADIUS_M, OPPOSITE, Side, Vector
from tt_sessions.match import MatchScore
from tt_sim import strokes
from tt_sim.ball import STEP_S, Ball, TrueContact
from tt_sim.strokes import Intent, TrueStroke
from tt_sim.world import World

DEAD_S = 1.6  # for which a ball goes on after the stroke that ends a point
# What a serve touches first, with the halves as signs that are positive on the server's own.
SERVES = {
    "good": [("table", 1), ("table", -1)],
    "let": [("table", 1), ("net", 0), ("table", -1)],
    "fault": [("table", 1), ("net", 0), ("table", 1)],
}
ERRORS: tuple[Intent | None, ...] = ("long", "long", "wide", "net", "net", "own_half", None, None)


def _touches(contacts: list[TrueContact], end: int) -> list[tuple[str, int]]:
    return [(c.kind, 0 if c.kind == "net" else int(np.sign(c.place_m[0] * end))) for c in contacts]


class MatchPlay:
    def __init__(self, world: World, launcher_side: Side, best_of: int) -> None:
        self._world, self._rng = world, world.rng
        self._ends: dict[int, Side] = {1: launcher_side, -1: OPPOSITE[launcher_side]}
        self.score = MatchScore(best_of)
        self.time_s = 0.5  # when the table is next free
        world.has_launcher = False

    def play_point(self) -> None:
        end = 1 if (self.score.server == 1) != self.score.swapped else -1
        self._idle(end)
        if self._rng.random() < 0.08:
            self.time_s = self._serve(end, "let").end_s + 1.2
        fault = self._rng.random() < 0.05
        ball = self._serve(end, "fault" if fault else "good")
        winner, cause, time_s = (
            (-end, "service_fault", ball.contacts[1].time_s) if fault else self._rally(ball, -end)
        )
        self._world.points.append(Point(time_s, self._ends[winner], cause))  # type: ignore[arg-type]
        self.score = self.score.after_point(int((winner == 1) != self.score.swapped))
        self.time_s = ball.end_s + self._rng.uniform(0.8, 1.5)

    def _serve(self, end: int, kind: str) -> Ball:
        rng = self._rng
        hand = end * rng.uniform(1.5, 1.7), rng.uniform(-0.6, 0.6), rng.uniform(0.15, 0.25)
        rise = rng.uniform(2.0, 3.2)
        time_s = self.time_s + round(1.9 * rise / 9.81 / STEP_S) * STEP_S
        while True:
            ball = Ball(self.time_s, hand, rng, self._world.physics)
            ball.strike(self.time_s, (0.0, 0.0, rise), 0.0, 0.0, 0.7)
            x, y, z = ball.at(np.array([time_s]))[0].tolist()
            target = end * rng.uniform(0.55, 1.1), y * rng.uniform(0.4, 0.9), BALL_RADIUS_M
            top = rng.uniform(-60, 90)
            velocity = velocity_to(
                (x, y, z), target, abs(x - target[0]) / rng.uniform(3.6, 6.5), top, 0.0, ball.drag
            )
            ball.strike(time_s, velocity, top, 0.0, 0.9)
            if _touches(ball.contacts, end)[: len(SERVES[kind])] == SERVES[kind]:
                ball.run(DEAD_S - 0.9)
                self._world.balls.append(ball)
                self._world.strokes.append(
                    TrueStroke(time_s, (x, y, z), float(np.linalg.norm(velocity)), top, end)
                )
                return ball

    def _rally(self, ball: Ball, end: int) -> tuple[int, Cause, float]:
        """Play on from a good serve. Returns the winner's end, the cause and the time."""
        landing = ball.contacts[1]
        while True:
            intent = "good" if self._rng.random() < 0.68 else ERRORS[self._rng.integers(len(ERRORS))]
            if intent is None:
                return -end, "not_returned", landing.time_s
            time_s = strokes.meeting_time_s(ball, landing.time_s, self._rng)
            self._world.strokes.append(strokes.play(ball, time_s, intent, end, self._rng, DEAD_S + 0.4))
            contacts = ball.after(time_s)
            tables = [contact for contact in contacts if contact.kind == "table"]
            if tables and tables[0].place_m[0] * end < 0:
                landing, end = tables[0], -end
                continue
            causes: dict[str, Cause] = {"table": "own_half", "net": "net", "floor": "out"}
            return -end, causes[contacts[0].kind], contacts[0].time_s

    def _idle(self, end: int) -> None:
        """Between points the ball is passed to the server, bounced on the table, or rolls past."""
        rng = self._rng
        if rng.random() < 0.4:
            start = -end * 1.7, rng.uniform(-0.4, 0.4), 0.4
            target = end * rng.uniform(0.4, 1.0), rng.uniform(-0.4, 0.4), BALL_RADIUS_M
            self._loose(start, velocity_to(start, target, rng.uniform(0.7, 0.95), 0.0, 0.0, DRAG_PER_M), 1.35)
        if rng.random() < 0.4:
            self._loose((end * 1.2, rng.uniform(-0.5, 0.5), 0.3), (0.0, 0.0, -0.5), 1.3)
        if rng.random() < 0.1:
            self._loose((-2.5, 1.6, -0.5), (2.2, 0.0, 0.0), 2.0)

    def _loose(self, place_m: Vector, velocity: Vector, seconds: float) -> None:
        ball = Ball(self.time_s, place_m, self._rng, self._world.physics)
        ball.strike(self.time_s, velocity, 0.0, 0.0, seconds)
        self._world.balls.append(ball)
        self.time_s = ball.end_s + 0.7
