"""Lets the balls' fall tell whether a picture was squeezed, where the net leaves that open."""

import math
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from tt_analysis.arcs import ArcFinder, excess_falls
from tt_analysis.right_table import PATIENCE_S, Tracked
from tt_core.calibration import Calibration
from tt_core.events import Detections

FEWEST_ARCS = 5
SPIN_EXCESS = 0.12  # a natural log: what a session's own spin may well add to the usual fall, or take from it


def _misfit(table: Calibration, detections: list[Detections]) -> float:
    finder = ArcFinder(table)
    arcs = [arc for one in detections for arc in finder.update(one)]
    excess = excess_falls(np.array(arcs)) if arcs else np.empty(0)
    return abs(float(np.median(excess))) if len(excess) >= FEWEST_ARCS else math.nan


def shape_in_play(
    table: Calibration,
    tracked: Tracked,
    track: Callable[[Calibration], Tracked],
    others: Iterable[Calibration],
) -> tuple[Calibration, Tracked]:
    """`table` or one of the `others`, if balls fall far more naturally through its lens; and its events."""
    read, detections = [], []
    for event in tracked:
        read.append(event)
        if isinstance(event, Calibration) or (isinstance(event, Detections) and event.time_s > PATIENCE_S):
            break
        if isinstance(event, Detections):
            detections.append(event)
    best, to_beat = table, _misfit(table, detections) - SPIN_EXCESS
    for other in others if to_beat > 0 else ():
        if (misfit := _misfit(other, detections)) < to_beat:
            best, to_beat = other, misfit
    return best, chain(read, tracked) if best is table else track(best)
