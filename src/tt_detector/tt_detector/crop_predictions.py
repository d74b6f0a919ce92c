"""Where recently seen balls should be now, so that they are looked for even amid other motion."""

import math
from dataclasses import dataclass

from tt_core.table import Floats

COAST_S = 0.13
FASTEST_BALLS_PER_S = 600  # 24 m/s in diameters
MOST_PREDICTIONS = 8


@dataclass(slots=True)
class Prediction:
    time_s: float
    box: list[float]  # u, v, width, height
    ball_px: float
    sure_s: float  # when it last scored well
    velocity: tuple[float, float] | None = None

    def place(self, time_s: float) -> tuple[float, float]:
        across, down = self.velocity or (0.0, 0.0)
        elapsed = time_s - self.time_s
        return self.box[0] + across * elapsed, self.box[1] + down * elapsed

    def expects(self, time_s: float, box: list[float]) -> bool:
        allowed = self.ball_px * (1.5 + 70 * (time_s - self.time_s))  # a bounce turns it by 3 m/s
        return time_s - self.sure_s < 2 * COAST_S and math.dist(box[:2], self.place(time_s)) < allowed

    def reach(self, time_s: float) -> float:
        """How far from its last place the ball can be, allowing for a bounce or a hit."""
        return self.ball_px * (2 + FASTEST_BALLS_PER_S * (time_s - self.time_s))


class CropPredictions:
    def __init__(self) -> None:
        self._predictions: list[Prediction] = []

    def propose(self, time_s: float, blobs: Floats, budget: int) -> list[list[float]]:
        """The `budget` most isolated blobs, and for each prediction its predicted box or nearby blobs."""
        self._predictions = [
            prediction for prediction in self._predictions if 0 < time_s - prediction.time_s <= COAST_S
        ]
        boxes = blobs.tolist()
        chosen, spare = boxes[:budget], boxes[budget:]
        for prediction in self._predictions:
            place = prediction.place(time_s)
            if any(math.dist(box[:2], place) < 2 * prediction.ball_px for box in chosen):
                continue
            if prediction.velocity:
                chosen.append([*place, *prediction.box[2:]])
            near = [box for box in spare if math.dist(box[:2], prediction.box[:2]) < prediction.reach(time_s)]
            for box in near[:2]:
                chosen.append(box)
                spare.remove(box)
        return chosen

    def update(self, time_s: float, boxes: Floats, ball_px: float, min_score: float) -> Floats:
        """Follow, and return, the boxes that score well or are where a ball was expected."""
        fresh, kept = [], []
        for index, (*box, score) in enumerate(boxes.tolist()):
            if score < min_score and not any(
                prediction.expects(time_s, box) for prediction in self._predictions
            ):
                continue
            kept.append(index)
            prediction = Prediction(time_s, box, ball_px, time_s)
            near = [old for old in self._predictions if math.dist(box[:2], old.box[:2]) < old.reach(time_s)]
            if near:
                old = min(near, key=lambda one: math.dist(box[:2], one.place(time_s)))
                elapsed = time_s - old.time_s
                prediction.velocity = (box[0] - old.box[0]) / elapsed, (box[1] - old.box[1]) / elapsed
                prediction.sure_s = time_s if score >= min_score else old.sure_s
                self._predictions.remove(old)
            fresh.append(prediction)
        self._predictions = (fresh + self._predictions)[:MOST_PREDICTIONS]
        return boxes[kept]
