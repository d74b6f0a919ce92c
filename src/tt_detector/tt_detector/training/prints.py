"""What is printed on shirts, shoes and advertising boards: lettering, stripes, badges and patterns."""

import string

import cv2
import numpy as np

from tt_core.frame import Pixels
from tt_core.table import Floats

LETTERS = list(string.ascii_letters + string.digits)
FONT_HEIGHT_PX = 22  # of OpenCV's lettering at scale 1


def any_colour(rng: np.random.Generator) -> Floats:
    """Something a player might wear, hold or be."""
    kind = rng.random()
    if kind < 0.25:
        return skin_colour(rng)
    if kind < 0.45:
        return rng.uniform(170, 255) + rng.normal(0, 5, 3)
    if kind < 0.6:
        return rng.uniform(5, 70) + rng.normal(0, 5, 3)
    return rng.uniform(0, 255, 3)


def skin_colour(rng: np.random.Generator) -> Floats:
    """Also the wood of a racket."""
    return np.array([0.55, 0.68, 0.9]) * rng.uniform(90, 290) + rng.normal(0, 8, 3)


def _ink(rng: np.random.Generator) -> Floats:
    """Mostly a ball's own colours, since those are the prints that mislead."""
    kind = rng.random()
    if kind < 0.55:
        return rng.uniform(150, 255) + rng.normal(0, 5, 3)
    if kind < 0.7:
        return np.array([rng.uniform(0, 110), rng.uniform(120, 230), 245])
    return any_colour(rng)


def _motif(side: int, ball_px: float, rng: np.random.Generator) -> Pixels:
    """How much ink each pixel of a square takes."""
    ink, kind = np.zeros((side, side), np.uint8), rng.random()
    middle = rng.uniform(0.25, 0.75, 2) * side
    if kind < 0.3:
        height = ball_px * rng.uniform(0.6, 3)
        for line in range(rng.integers(1, 4)):
            word = "".join(rng.choice(LETTERS, rng.integers(1, 9)))
            start = (middle + np.array([-0.4 * len(word), 1.4 * line]) * height).astype(int).tolist()
            weight = max(int(height * rng.uniform(0.08, 0.25)), 1)
            cv2.putText(
                ink, word, start, cv2.FONT_HERSHEY_SIMPLEX, height / FONT_HEIGHT_PX, 255, weight, cv2.LINE_AA
            )
    elif kind < 0.45:
        length, width = ball_px * rng.uniform(1, 9), ball_px * rng.uniform(0.15, 0.9)
        for stripe in range(rng.integers(1, 4)):
            ends = (middle + [[-length, 2.2 * width * stripe], [length, 2.2 * width * stripe]]).astype(int)
            cv2.line(ink, ends[0].tolist(), ends[1].tolist(), 255, max(int(width), 1), cv2.LINE_AA)
    elif kind < 0.9:  # makers' badges, many as small as a ball
        for _ in range(rng.integers(1, 4)):
            outline = rng.normal(middle, 2 * ball_px) + rng.normal(0, ball_px * rng.uniform(0.3, 1.1), (6, 2))
            shape = outline.astype(np.int32)
            cv2.fillPoly(ink, [cv2.convexHull(shape) if rng.random() < 0.4 else shape], 255, cv2.LINE_AA)
    else:
        knots = np.maximum(side / ball_px / rng.uniform(0.3, 2, 2), 2).astype(int)
        weave = cv2.resize(rng.normal(-0.4, 1, knots), (side, side), interpolation=cv2.INTER_CUBIC)
        ink[:] = np.clip(weave * 400, 0, 255)
    turn = cv2.getRotationMatrix2D(middle.tolist(), rng.normal(0, rng.choice([10, 90])), 1.0)
    return cv2.warpAffine(ink, turn, (side, side))


def cover(picture: Pixels, layer: Pixels, mask: Pixels) -> None:
    """Lay `layer` over `picture` where `mask` is 255."""
    share = mask.astype(np.float32) / 255
    picture[:] = cv2.blendLinear(layer, picture, share, 1 - share)


def printed(picture: Pixels, ball_px: float, rng: np.random.Generator) -> Pixels:
    """A square picture with a motif or two on it."""
    picture = picture.copy()
    for _ in range(rng.integers(1, 3)):
        colour = np.full_like(picture, np.clip(_ink(rng), 0, 255))
        cover(picture, colour, _motif(len(picture), ball_px, rng) * rng.uniform(0.55, 1))
    return picture
