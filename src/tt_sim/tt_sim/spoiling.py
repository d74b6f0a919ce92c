"""What ordinary filming does to a clean picture. The play is untouched, so its calls must be too.

Each spoiler takes a strength, of which 1 is typical, and real footage has from 0.5 to 1.5.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from tt_core.frame import Frame, Pixels
from tt_core.table import Floats

Spoiler = Callable[[Iterable[Frame], float, np.random.Generator], Iterator[Frame]]

BLACK_GREYS, NO_COLOUR = 16, 128
SWAYS, SWAY_HZ = 5, (0.2, 5.0)  # a hand's slow sways are its large ones
SWAY_WIDTHS, SWAY_DEG = 0.011, 0.6  # of the slowest
ZOOM, ZOOM_PERIOD_S = 0.2, 9.0
FISHEYE_FOCAL_WIDTHS, FISHEYE_SHRINK = 0.55, 0.9
DIM_GAIN, HUNT_GAIN, HUNT_PERIOD_S, DIM_NOISE_GREYS = 0.35, 0.05, 3.0, 3.0
PASSING_S, PASSING_EVERY_S, PASSER_WIDTHS = 2.2, 4.5, 0.28
COAT = (62, 136, 124)  # in each plane
NEXT_TABLE_SCALE, NEXT_TABLE_LAG_S = 0.6, 1.0
SQUEEZE = 0.25


def _planes(frame: Frame) -> tuple[Pixels, Pixels, Pixels]:
    return frame.luma, frame.blue, frame.red


def _with(frame: Frame, planes: Iterable[Pixels]) -> Frame:
    luma, blue, red = planes
    return replace(frame, luma=luma, blue=blue, red=red)


def _turned(frame: Frame, shift_widths: Floats, degrees: float, zoom: float) -> Frame:
    def turn(plane: Pixels) -> Pixels:
        height, width = plane.shape
        matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), degrees, zoom)
        matrix[:, 2] += shift_widths * width
        return cv2.warpAffine(plane, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)

    return _with(frame, map(turn, _planes(frame)))


def handheld(frames: Iterable[Frame], strength: float, rng: np.random.Generator) -> Iterator[Frame]:
    rates_hz = np.geomspace(*SWAY_HZ, SWAYS) * rng.uniform(0.85, 1.15, SWAYS)
    phases = rng.random((3, SWAYS))
    for frame in frames:
        sway = strength * np.sin(2 * np.pi * (rates_hz * frame.time_s + phases)) @ (rates_hz[0] / rates_hz)
        yield _turned(frame, SWAY_WIDTHS * sway[:2], SWAY_DEG * sway[2], 1.0)


def zoom(frames: Iterable[Frame], strength: float, rng: np.random.Generator) -> Iterator[Frame]:
    """In and out again, during play."""
    period_s = ZOOM_PERIOD_S * rng.uniform(0.8, 1.2)
    for frame in frames:
        closer = math.sin(math.pi * frame.time_s / period_s) ** 2
        yield _turned(frame, np.zeros(2), 0.0, 1 + ZOOM * strength * closer)


def wide_lens(frames: Iterable[Frame], strength: float, _: np.random.Generator) -> Iterator[Frame]:
    """An equidistant fisheye, as on an action camera."""

    @cache
    def sources(height: int, width: int) -> Pixels:
        centre, focal_px = (np.array([width, height]) - 1) / 2, FISHEYE_FOCAL_WIDTHS * width / strength**0.5
        spokes = np.indices((width, height)).T - centre
        angles = np.linalg.norm(spokes, axis=2, keepdims=True) / focal_px
        places = centre + FISHEYE_SHRINK * spokes * np.tan(angles.clip(0, 1.45)) / angles
        return np.ascontiguousarray(places.transpose(2, 0, 1), np.float32)

    def bend(plane: Pixels) -> Pixels:
        columns, rows = sources(*plane.shape)
        return cv2.remap(plane, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    return (_with(frame, map(bend, _planes(frame))) for frame in frames)


def dim(frames: Iterable[Frame], strength: float, rng: np.random.Generator) -> Iterator[Frame]:
    """A third of the light, an exposure that hunts, and the coarse noise of a high gain."""

    @cache
    def grain(height: int, width: int) -> Pixels:
        """Larger than a plane, so that each frame can take another part of it."""
        coarse = rng.standard_normal((height, width), np.float32) * DIM_NOISE_GREYS * strength
        return cv2.resize(coarse, None, fx=2, fy=2)

    def darken(plane: Pixels, gain: float, rest: int) -> Pixels:
        height, width = plane.shape
        top, left = rng.integers((height, width))
        noise = grain(height, width)[top : top + height, left : left + width]
        return cv2.addWeighted(plane, gain, noise, 1.0, rest * (1 - gain), dtype=cv2.CV_8U)

    for frame in frames:
        gain = DIM_GAIN + HUNT_GAIN * math.sin(2 * math.pi * frame.time_s / HUNT_PERIOD_S)
        yield _with(frame, map(darken, _planes(frame), [gain] * 3, (BLACK_GREYS, NO_COLOUR, NO_COLOUR)))


def passer_by(frames: Iterable[Frame], strength: float, rng: np.random.Generator) -> Iterator[Frame]:
    """People keep crossing just in front of the lens."""
    first_s = rng.uniform(0.5, 2.5)

    def cover(plane: Pixels, across: float, coat: int) -> Pixels:
        height, width = plane.shape
        half_px = PASSER_WIDTHS * strength * width / 2
        middle = round(across * (width + 2 * half_px) - half_px), round(0.75 * height)
        return cv2.ellipse(plane.copy(), middle, (round(half_px), height), 0, 0, 360, (coat,), cv2.FILLED)

    for frame in frames:
        across = (frame.time_s - first_s) % PASSING_EVERY_S / PASSING_S
        yield _with(frame, map(cover, _planes(frame), [across] * 3, COAT)) if across < 1 else frame


def next_table(frames: Iterable[Frame], strength: float, _: np.random.Generator) -> Iterator[Frame]:
    """A second table in play along the top of the picture: the same one, mirrored, smaller and later."""

    def shrink(plane: Pixels) -> Pixels:
        middle = plane[len(plane) // 4 : -len(plane) // 4]
        return cv2.flip(cv2.resize(middle, None, fx=NEXT_TABLE_SCALE, fy=NEXT_TABLE_SCALE), 1)

    def paste(plane: Pixels, inset: Pixels) -> Pixels:
        pasted, left = plane.copy(), plane.shape[1] // 4
        pasted[: inset.shape[0], left : left + inset.shape[1]] = inset
        return pasted

    earlier: deque[Frame] = deque()
    for frame in frames:
        earlier.append(_with(frame, map(shrink, _planes(frame))))
        while earlier[0].time_s < frame.time_s - NEXT_TABLE_LAG_S * strength:
            earlier.popleft()
        yield _with(frame, map(paste, _planes(frame), _planes(earlier[0])))


def squeezed(frames: Iterable[Frame], strength: float, _: np.random.Generator) -> Iterator[Frame]:
    """Pixels that are wider than they are high, with no tag that says so."""

    def squeeze(plane: Pixels, width: int) -> Pixels:
        return cv2.resize(plane, (width, len(plane)), interpolation=cv2.INTER_AREA)

    for frame in frames:
        half = round(frame.blue.shape[1] * (1 - SQUEEZE * strength))
        yield _with(frame, map(squeeze, _planes(frame), (2 * half, half, half)))


SPOILERS: dict[str, Spoiler] = {
    one.__name__: one for one in (handheld, zoom, wide_lens, dim, passer_by, next_table, squeezed)
}
