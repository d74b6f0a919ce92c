"""Reads a YOLO-format data set: pictures with a text file of labels for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from tt_core.errors import InputError
from tt_core.frame import Pixels
from tt_core.table import Floats
from tt_detector.training.classes import CHOOSE, ball_class_in, description_of

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp"}
LARGEST_BALL = 0.1  # of the picture's longer side, for the median label of a class that was guessed


@dataclass(frozen=True)
class Still:
    picture: Pixels
    balls: Floats  # rows of (u, v, width, height) in pixels


def _label_file(picture: Path) -> Path:
    """Labels lie beside their picture, or in a `labels` folder that mirrors `images`."""
    beside = picture.with_suffix(".txt")
    parts = list(beside.parts)
    if beside.exists() or "images" not in parts:
        return beside
    parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
    return Path(*parts)


def _boxes(labels: Path, ball_class: int) -> Iterator[Floats]:
    lines = labels.read_text("utf-8-sig").splitlines() if labels.exists() else []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            kind, *values = (float(word) for word in line.split())
            pairs = np.reshape(values, (-1, 2))
            box = pairs[[0, 1]].ravel()
        except (ValueError, IndexError):
            raise InputError(f"{labels}, line {number}: not a YOLO label: {line!r:.60}") from None
        if len(pairs) > 2:  # a polygon
            box = np.r_[(pairs.min(0) + pairs.max(0)) / 2, np.ptp(pairs, axis=0)]
        if kind == ball_class:
            yield box


def read_stills(folder: Path, ball_class: int | None = None) -> list[Still]:
    """Without `ball_class`, the set's `data.yaml` says which class is the ball; without that it is 0."""
    stills, named_class = [], cache(ball_class_in)
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in PICTURE_SUFFIXES:
            continue
        picture = cv2.imread(str(path))
        if picture is None:
            raise InputError(f"{path} is not a readable picture")
        height, width = picture.shape[:2]
        kind = ball_class
        if kind is None:
            description = description_of(path, folder)
            kind = named_class(description) if description else 0
        balls = np.reshape(list(_boxes(_label_file(path), kind)), (-1, 4))
        stills.append(Still(picture, balls * [width, height, width, height] - [0.5, 0.5, 0, 0]))
    if not stills:
        raise InputError(f"no pictures in {folder}")
    sizes = [ball[2:].max() / max(still.picture.shape) for still in stills for ball in still.balls]
    if ball_class is None and sizes and np.median(sizes) > LARGEST_BALL:
        raise InputError(
            f"the labels taken for the ball in {folder} span {np.median(sizes):.0%} of the picture, "
            f"so they are probably something else; {CHOOSE}"
        )
    return stills


def without_balls(still: Still) -> Pixels:
    mask = np.zeros(still.picture.shape[:2], np.uint8)
    for u, v, width, height in still.balls:
        rows = np.s_[max(int(v - height / 2 - 2), 0) : int(v + height / 2 + 4)]
        mask[rows, max(int(u - width / 2 - 2), 0) : int(u + width / 2 + 4)] = 1
    return cv2.inpaint(still.picture, mask, 3, cv2.INPAINT_TELEA) if mask.any() else still.picture
