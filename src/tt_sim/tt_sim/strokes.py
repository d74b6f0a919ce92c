"""How a simulated player meets a ball and where they send it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tt_core.physics import fly_to_plane, spin_vector, velocity_to
from tt_core.table import BALL_RADIUS_M, HALF_LENGTH_M, HALF_WIDTH_M, NET_HEIGHT_M, Vector
from tt_sim.ball import STEP_S, Ball

Intent = Literal["good", "cord", "net", "own_half", "long", "wide"]
LIFE_S = 4.5  # after its last stroke


@dataclass(frozen=True)
class TrueStroke:
    time_s: float
    place_m: Vector
    speed_mps: float
    top_rad_s: float
    end: int  # -1 for the player at negative x, +1 for the other


def meeting_time_s(ball: Ball, bounce_s: float, rng: np.random.Generator) -> float:
    """Near the top of the bounce, and before the ball is out of reach or bounces again."""
    latest_s = min([bounce_s + rng.uniform(0.17, 0.34)] + [c.time_s - 0.05 for c in ball.after(bounce_s)])
    times_s = np.arange(bounce_s + 0.02, max(latest_s, bounce_s + 0.03), STEP_S)
    reachable = times_s[np.abs(ball.at(times_s)[:, 0]) < HALF_LENGTH_M + 0.55]
    chosen_s = float(reachable[-1] if len(reachable) else times_s[0])
    return ball.start_s + round((chosen_s - ball.start_s) / STEP_S) * STEP_S


def _target(intent: Intent, start: Vector, end: int, rng: np.random.Generator) -> Vector:
    along, across = rng.uniform(0.35, HALF_LENGTH_M - 0.06), rng.uniform(-1, 1) * (HALF_WIDTH_M - 0.06)
    if intent == "long":
        along = HALF_LENGTH_M + rng.uniform(0.08, 0.9)
    elif intent == "wide":
        across = math.copysign(HALF_WIDTH_M + rng.uniform(0.08, 0.35), across)
    elif intent == "own_half":
        along, across = -rng.uniform(0.2, max(0.6 * min(abs(start[0]), 1.3), 0.25)), across * 0.6
    elif intent in ("net", "cord"):
        height = rng.uniform(0.07, 0.14) if intent == "net" else NET_HEIGHT_M + 0.012
        return end * BALL_RADIUS_M, 0.5 * across + 0.25 * start[1], height
    return -end * along, across, BALL_RADIUS_M


def play(
    ball: Ball, time_s: float, intent: Intent, end: int, rng: np.random.Generator, life_s: float = LIFE_S
) -> TrueStroke:
    x, y, z = ball.at(np.array([time_s]))[0].tolist()
    start = x, y, z
    target = _target(intent, start, end, rng)
    pace = rng.uniform(4.0, 9.5) if intent != "own_half" else rng.uniform(3.0, 5.5)
    top = rng.choice(
        [rng.uniform(8, 28) * pace, rng.normal(0, 15), -rng.uniform(50, 110)], p=[0.65, 0.2, 0.15]
    )
    side, seconds = rng.normal(0, 25), math.dist(start, target) / pace
    while True:
        velocity = velocity_to(start, target, seconds, top, side, ball.drag)
        at_net = fly_to_plane(start, velocity, spin_vector(velocity, top, side, 0.0), ball.drag, 0.0)[1]
        if intent in ("net", "cord", "own_half") or at_net[2] > NET_HEIGHT_M + 0.05 or seconds > 1.2:
            break
        seconds *= 1.06
    ball.strike(time_s, velocity, top, side, life_s)
    return TrueStroke(time_s, start, math.hypot(*velocity), float(top), end)
