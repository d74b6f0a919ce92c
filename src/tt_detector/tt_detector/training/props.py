"""What training scenes are made of: backdrops, and people cut out of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from tt_core.frame import Pixels
from tt_detector.training.stills import Still, without_balls

WIDTH_PX = 1280  # every backdrop is brought to this, where a televised ball is about 6 px wide
SAME_VIEW = 9.0  # mean difference between thumbnails, in grey levels
NEIGHBOURS = 7


@dataclass(frozen=True)
class Person:
    cutout: Pixels  # BGRA
    before: Pixels  # the same place in the most similar other picture


@dataclass(frozen=True)
class Props:
    backdrops: list[Pixels]
    people: list[Person]


def _people(picture: Pixels, neighbours: list[Pixels]) -> list[Person]:
    """People are what differs from the other pictures that the same camera took."""
    empty = np.sort([other[::4, ::4] for other in neighbours], 0)[len(neighbours) // 2]
    differs = (cv2.absdiff(picture[::4, ::4].copy(), empty).max(2) > 28).astype(np.uint8)
    differs = np.asarray(cv2.morphologyEx(differs, cv2.MORPH_CLOSE, np.ones((3, 3))), np.uint8)
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(differs)
    people = []
    for label, (left, top, width, height, area) in enumerate(boxes.tolist()):
        if label and area > max(150, 0.25 * width * height) and 0.7 * width < height < 130:
            left, top = max(left - 2, 0), max(top - 2, 0)
            box = np.s_[4 * top : 4 * (top + height + 4), 4 * left : 4 * (left + width + 4)]
            shape = (labels[top : top + height + 4, left : left + width + 4] == label).astype(np.uint8) * 255
            mask = cv2.resize(shape, picture[box].shape[1::-1])
            people.append(Person(np.dstack([picture[box], mask]), neighbours[0][box].copy()))
    return people


def gather(stills: list[Still]) -> Props:
    backdrops = []
    for still in stills:
        height, width = still.picture.shape[:2]
        size = (WIDTH_PX, max(round(height * WIDTH_PX / width), 64))
        backdrops.append(cv2.resize(without_balls(still), size, interpolation=cv2.INTER_AREA))
    thumbnails = np.array(
        [cv2.resize(one, (32, 18), interpolation=cv2.INTER_AREA) for one in backdrops], np.int16
    )
    people = []
    for picture, thumbnail in zip(backdrops, thumbnails, strict=True):
        distances = np.abs(thumbnails - thumbnail).mean((1, 2, 3))
        nearest = np.argsort(distances, kind="stable")[1 : NEIGHBOURS + 1]
        same = [
            backdrops[i] for i in nearest if distances[i] < SAME_VIEW and backdrops[i].shape == picture.shape
        ]
        people += _people(picture, same) if len(same) >= 3 else []
    return Props(backdrops, people)
