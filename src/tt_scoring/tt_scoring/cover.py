"""What passers-by have lately hidden, and how far that leaves a rally's ending in doubt."""

from bisect import bisect
from itertools import pairwise

import numpy as np

from tt_core.events import Contact, Detections
from tt_core.table import Floats
from tt_scoring.rally import Rally
from tt_sessions.session import Session

MEMORY_S = 600.0  # early play is called again if it proves to be another game
NEAR_S, NEAR_WIDTHS = 0.12, 0.03  # of the time and the picture: both the ball and the cover are on the move
LOST_FOR_S = 0.15  # a ball that is lost is taken to have flown on so long
STEPS = 5  # at which the way between two contacts is checked
HIDDEN_SURENESS = 0.85  # leaves a call unsure: the model knows nothing of what went on behind the cover


class Cover:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._boxes: list[list[float]] = []  # a time, and then left, top, right and bottom

    def add(self, detections: Detections) -> None:
        self._boxes += ([detections.time_s, *box] for box in detections.hidden.tolist())
        del self._boxes[: bisect(self._boxes, [detections.time_s - MEMORY_S])]

    def weighed(self, rally: Rally, confidence: float) -> tuple[Rally, float]:
        """A ball that is lost behind someone shows nothing. Any other hidden ending is in doubt."""
        if not self._boxes:
            return rally, confidence
        last, is_unreturned = rally.last, rally.ending == "not_returned"
        if rally.is_lost and self._hides(_moment(last), _moment(last, LOST_FOR_S)):
            return rally._replace(is_guessed=rally.is_guessed or is_unreturned), confidence * HIDDEN_SURENESS
        if rally.ending == "landed":  # a landing speaks for itself, but a fault only with all that led to it
            way = [] if last.seen else [last]
        else:
            way = [one for one in rally.leg.contacts if not is_unreturned or one.time_s >= rally.since_s]
        is_hidden = any(self._hides(_moment(a), _moment(b)) for a, b in pairwise([*way[:1], *way]))
        return rally, confidence * (HIDDEN_SURENESS if is_hidden else 1.0)

    def _hides(self, start: Floats, end: Floats) -> bool:
        first, last = (bisect(self._boxes, [time_s]) for time_s in (start[0] - NEAR_S, end[0] + NEAR_S))
        if first >= last or (table := self._session.table) is None:
            return False
        moments, boxes = np.linspace(start, end, STEPS), np.array(self._boxes[first:last])
        pixels, margin_px = table.to_picture(moments[:, 1:])[:, None], NEAR_WIDTHS * table.size[0]
        inside = ((boxes[:, 1:3] - margin_px < pixels) & (pixels < boxes[:, 3:] + margin_px)).all(2)
        return bool((inside & (np.abs(boxes[:, 0] - moments[:, :1]) < NEAR_S)).any())


def _moment(contact: Contact, later_s: float = 0.0) -> Floats:
    """The time and the place."""
    return np.array([contact.time_s, *contact.place_m]) + later_s * np.array([1, *contact.velocity_mps])
