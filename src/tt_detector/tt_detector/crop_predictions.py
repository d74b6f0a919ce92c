"""Where recently seen balls should be now, so that they are looked for even amid other motion."""

import math
from dataclasses import dataclass

import numpy as np

from tt_core.table import Floats

COAST_S = 0.17  # how long a ball is looked for after it was last seen
MOST_PREDICTIONS = 4
FOLLOWED_SCORE = 0.5  # starts a prediction, however low the score that is reported
CERTAIN_SCORE = 0.9  # earns a search even for a ball that was seen only once
SEARCHED_BLOBS = 4
# Speeds, in ball diameters a second.
FASTEST = 600  # 24 m/s
SLOWEST_FLIGHT = 25  # 1 m/s; shirts and shoes mostly stay below it
BOUNCE_TURN = 70  # a bounce changes the velocity by about 3 m/s

Box = list[float]  # u, v, width, height


@dataclass(frozen=True, slots=True)
class Prediction:
    time_s: float
    box: Box
    ball_px: float
    score: float
    sure_s: float  # when it last reached `FOLLOWED_SCORE`
    velocity: tuple[float, float] | None = None
    in_flight: bool = False  # it has lately kept a course, at a ball's speed

    def place(self, time_s: float) -> tuple[float, float]:
        across, down = self.velocity or (0.0, 0.0)
        elapsed = time_s - self.time_s
        return self.box[0] + across * elapsed, self.box[1] + down * elapsed

    def miss(self, time_s: float, box: Box) -> float:
        """How far a box is from the predicted place; below 1 it is where it was expected."""
        # Converted video shows frames up to half an interval early or late, which a fast ball magnifies.
        turn = max(BOUNCE_TURN * self.ball_px, 0.5 * math.hypot(*self.velocity or (0.0, 0.0)))
        return math.dist(box[:2], self.place(time_s)) / (1.5 * self.ball_px + turn * (time_s - self.time_s))

    def reaches(self, time_s: float, box: Box) -> bool:
        """Whether the ball can have got there, allowing for a hit."""
        return math.dist(box[:2], self.box[:2]) < self.ball_px * (2 + FASTEST * (time_s - self.time_s))

    def moved_to(self, time_s: float, box: Box, score: float) -> "Prediction":
        elapsed = time_s - self.time_s
        velocity = (box[0] - self.box[0]) / elapsed, (box[1] - self.box[1]) / elapsed
        brisk = math.hypot(*velocity) > SLOWEST_FLIGHT * self.ball_px
        on_course = self.velocity is not None and self.miss(time_s, box) < 1
        sure_s = time_s if score >= FOLLOWED_SCORE else self.sure_s
        return Prediction(time_s, box, self.ball_px, score, sure_s, velocity, brisk and on_course)


class CropPredictions:
    """Each frame takes `first_look`, then `second_look`, then `update`."""

    def __init__(self, ball_px: float) -> None:
        self._ball_px = ball_px
        self._predictions: list[Prediction] = []

    def first_look(self, time_s: float, blobs: Floats) -> Floats:
        """The blobs, and each predicted box that none of them is near."""
        self._predictions = [
            one
            for one in self._predictions
            if 0 < time_s - one.time_s <= COAST_S and time_s - one.sure_s < 1.5 * COAST_S
        ]
        boxes = blobs.tolist()
        for prediction in self._predictions:
            place = prediction.place(time_s)
            if prediction.velocity and all(math.dist(box[:2], place) > self._ball_px for box in boxes):
                boxes.append([*place, *prediction.box[2:]])
        return np.reshape(boxes, (-1, 4))

    def second_look(self, time_s: float, found: Floats, spare_blobs: Floats) -> Floats:
        """Blobs to which a ball may have bounced or been hit, if the first look has lost it."""
        sure = [box for box in found.tolist() if box[4] >= FOLLOWED_SCORE]
        for one in self._predictions:
            if (one.in_flight or one.score >= CERTAIN_SCORE) and not any(
                one.miss(time_s, box) < 1 or (box[4] >= CERTAIN_SCORE and one.reaches(time_s, box))
                for box in sure
            ):
                near = [box for box in spare_blobs.tolist() if one.reaches(time_s, box)]
                near.sort(key=lambda box: one.miss(time_s, box) >= 1)
                return np.reshape(near[:SEARCHED_BLOBS], (-1, 4))
        return np.empty((0, 4))

    def update(self, time_s: float, found: Floats, min_score: float) -> Floats:
        """Of boxes that come best first, return those that score well or continue a flight."""
        waiting, fresh, kept = self._predictions, [], []
        for index, (*box, score) in enumerate(found.tolist()):
            nearest = min(waiting, key=lambda one: one.miss(time_s, box), default=None)
            if nearest and nearest.miss(time_s, box) < 1 and (nearest.in_flight or score >= FOLLOWED_SCORE):
                waiting.remove(nearest)
                fresh.append(nearest.moved_to(time_s, box, score))
                if nearest.in_flight or score >= min_score:
                    kept.append(index)
                continue
            if score >= min_score:
                kept.append(index)
            if score >= FOLLOWED_SCORE:
                sources = [one for one in waiting if one.reaches(time_s, box)]
                source = max(sources, key=lambda one: (one.time_s, one.score), default=None)
                new = Prediction(time_s, box, self._ball_px, score, time_s)
                fresh.append(source.moved_to(time_s, box, score) if source else new)
                # Only a certain ball off its course shows a hit. Less may be clutter, so the flight goes on.
                if source and (score >= CERTAIN_SCORE or not source.in_flight):
                    waiting.remove(source)
        ranked = sorted(fresh + waiting, key=lambda one: (one.in_flight, one.time_s, one.score), reverse=True)
        self._predictions = ranked[:MOST_PREDICTIONS]
        return found[kept]
