"""Simulated people as jointed figures that move to meet their strokes."""

import math
from typing import NamedTuple

import numpy as np

from tt_core.table import HALF_LENGTH_M, HEIGHT_M, Floats
from tt_sim.look import Colour, Look
from tt_sim.strokes import TrueStroke

SKIN, SHORTS, SHOE, RUBBER = (
    (120.0, 150.0, 205.0),
    (45.0, 40.0, 38.0),
    (230.0, 230.0, 230.0),
    (40.0, 35.0, 190.0),
)
SWING_S = 0.22


class Limb(NamedTuple):
    start_m: Floats
    end_m: Floats
    width_m: float
    colour: Colour


def _figure(hips: Floats, facing: float, hand: Floats, stride: float, shirt: Colour) -> list[Limb]:
    neck = hips + [0.14 * facing, 0, 0.48]
    limbs = []
    for side in (-1, 1):
        foot = np.array([hips[0] + side * stride, hips[1] + side * 0.24, 0.04 - HEIGHT_M])
        knee = (hips + foot) / 2 + [0.12 * facing, 0, 0]
        limbs += [Limb(knee, foot, 0.1, SKIN), Limb(hips, knee, 0.16, SHORTS)]
        limbs.append(Limb(foot, foot + [0.14 * facing, 0, 0], 0.08, SHOE))
    shoulder = neck + [0, -0.17 * facing, -0.05]
    elbow = (shoulder + hand) / 2 - [0.05 * facing, 0, 0.1]
    head = neck + [0.04 * facing, 0, 0.2]
    limbs += [Limb(hips, neck - [0, 0, 0.1], 0.33, shirt), Limb(head, head + [0, 0, 0.03], 0.19, SKIN)]
    return [*limbs, Limb(shoulder, elbow, 0.1, shirt), Limb(elbow, hand, 0.07, SKIN)]


def player(time_s: float, end: int, strokes: list[TrueStroke], look: Look) -> list[Limb]:
    """The player at one end: swaying at the ready, and swinging through each stroke."""
    hips = np.array(
        [end * (HALF_LENGTH_M + 0.85), 0.12 * math.sin(1.3 * time_s), 0.12 + 0.02 * math.sin(7 * time_s)]
    )
    racket = hips + [-end * 0.45, end * 0.25, 0.15]
    for stroke in strokes:
        lag = time_s - stroke.time_s
        if stroke.end == end and abs(lag) < 1.5:
            place = np.array(stroke.place_m)
            stance = [end * (max(abs(place[0]), 1.15) + 0.55), place[1] - end * 0.4, hips[2]]
            hips += (stance - hips) * math.exp(-((lag / 0.5) ** 2))
            swung = place + np.array([-end * 0.3, 0, 0.22]) * math.tanh(lag / 0.12) + [end * 0.04, 0, 0]
            racket += (swung - racket) * math.exp(-((lag / SWING_S) ** 4))
    shirt = look.shirt if end < 0 else (look.shirt[2], look.shirt[0], look.shirt[1])
    hand = racket + [end * 0.07, -end * 0.08, -0.06]
    return [*_figure(hips, -end, hand, 0.1, shirt), Limb(racket, racket + [0, 0, 0.02], 0.14, RUBBER)]


def passer_by(time_s: float, look: Look) -> list[Limb]:
    """Someone who keeps walking past, behind the table."""
    ahead = look.camera.rotation[2, :2] / np.hypot(*look.camera.rotation[2, :2])
    x, y = ahead * 3.0 + np.array([ahead[1], -ahead[0]]) * ((1.2 * time_s) % 14 - 7)
    hips, stride = np.array([x, y, 0.18]), 0.3 * math.sin(5.5 * time_s)
    return _figure(hips, 1.0, hips + [stride, 0.2, 0], stride, (215.0, 215.0, 215.0))
