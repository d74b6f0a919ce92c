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


def _without_specks(picture: Pixels, neighbours: list[Pixels]) -> Pixels:
    """Many pictures hold a ball that has no label. It is a speck that the others do not have."""
    a, b, c = (other[..., 1].copy() for other in neighbours)
    empty = cv2.max(cv2.min(a, b), cv2.min(cv2.max(a, b), c))  # their median
    thin = cv2.morphologyEx(picture[..., 1].copy(), cv2.MORPH_TOPHAT, np.ones((15, 15)))
    lighter = (cv2.min(cv2.subtract(picture[..., 1].copy(), empty), thin) > 22).astype(np.uint8)
    # What has no other change around it; a player's logo has.
    change = cv2.blur((cv2.absdiff(picture[..., 1].copy(), empty) > 22).astype(np.float32), (31, 31))
    specks = cv2.dilate(lighter * (change < 0.3), np.ones((5, 5)))
    return np.where(specks[..., None] > 0, neighbours[1], picture)


def gather(stills: list[Still]) -> Props:
    backdrops = []
    for still in stills:
        height, width = still.picture.shape[:2]
        size = (WIDTH_PX, max(round(height * WIDTH_PX / width), 64))
        backdrops.append(cv2.resize(without_balls(still), size, interpolation=cv2.INTER_AREA))
    thumbnails = np.array(
        [cv2.resize(one, (32, 18), interpolation=cv2.INTER_AREA) for one in backdrops], np.int16
    )
    views = []
    for picture, thumbnail in zip(backdrops, thumbnails, strict=True):
        distances = np.abs(thumbnails - thumbnail).mean((1, 2, 3))
        nearest = np.argsort(distances, kind="stable")[1 : NEIGHBOURS + 1]
        views.append([i for i in nearest if distances[i] < SAME_VIEW and backdrops[i].shape == picture.shape])
    shared = [(index, same) for index, same in enumerate(views) if len(same) >= 3]
    for index, same in shared:
        backdrops[index] = _without_specks(backdrops[index], [backdrops[i] for i in same[:3]])
    people = [
        one for index, same in shared for one in _people(backdrops[index], [backdrops[i] for i in same])
    ]
    # Hundreds of pictures from one camera would crowd out the halls that show only once.
    varied = [one for index, one in enumerate(backdrops) if len(views[index]) < NEIGHBOURS or index % 4 == 0]
    return Props(varied, people)
