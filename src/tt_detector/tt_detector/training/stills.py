"""Reads a YOLO-format data set: pictures with a text file of labels for each."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from tt_core.errors import InputError
from tt_core.frame import Pixels
from tt_core.table import Floats

PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp"}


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


def read_stills(folder: Path, ball_class: int = 0) -> list[Still]:
    stills = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in PICTURE_SUFFIXES:
            continue
        picture = cv2.imread(str(path))
        if picture is None:
            raise InputError(f"{path} is not a readable picture")
        height, width = picture.shape[:2]
        balls = np.reshape(list(_boxes(_label_file(path), ball_class)), (-1, 4))
        stills.append(Still(picture, balls * [width, height, width, height] - [0.5, 0.5, 0, 0]))
    if not stills:
        raise InputError(f"no pictures in {folder}")
    return stills


def without_balls(still: Still) -> Pixels:
    mask = np.zeros(still.picture.shape[:2], np.uint8)
    for u, v, width, height in still.balls:
        rows = np.s_[max(int(v - height / 2 - 2), 0) : int(v + height / 2 + 4)]
        mask[rows, max(int(u - width / 2 - 2), 0) : int(u + width / 2 + 4)] = 1
    return cv2.inpaint(still.picture, mask, 3, cv2.INPAINT_TELEA) if mask.any() else still.picture
