"""The graph's stages chained in one process: frames to detections, flights and calls."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tt_analysis.ahead import ahead
from tt_analysis.parameters import PipelineParameters
from tt_core.calibration import Calibration
from tt_core.calls import PhaseChange
from tt_core.events import Detections, TrackerUpdate
from tt_core.frame import Frame
from tt_detector.detector import Model
from tt_detector.steady_detector import SteadyDetector
from tt_scoring.keeper import Keeper
from tt_sessions.session import Session
from tt_sessions.timeline import Event
from tt_tracker.tracker import Tracker

AHEAD_PIXELS = 25_000_000  # a dozen frames of 1080p
SOUND_AHEAD_S = 1.0  # a click may come this long after its bounce, and the tracker must have it by then


def detect(
    events: Iterable[Frame | Calibration | PhaseChange], table: Calibration, model: Model
) -> Iterator[Event]:
    """Detections for each frame in which the table's place is known, and each new calibration."""
    detector = SteadyDetector(model, table)
    for event in ahead(events, max(AHEAD_PIXELS // math.prod(table.size), 2)):
        if isinstance(event, Frame):
            found = detector.update(event)
            if (followed := detector.follower.table) and followed is not table:
                yield (table := followed)
            if found:
                yield found
            continue
        if isinstance(event, Calibration):
            if event.is_turn_of(table) or (event == table and event.side_inferred):
                continue  # a bag's own guesses at the launcher's end: the play will show it again
            detector.follower.set_table(table := event)
        yield event


def listen(events: Iterable[Event], clicks_s: Iterator[float]) -> Iterator[Event]:
    """Gives each click to a frame that comes before it."""
    next_s = next(clicks_s, math.inf)
    for event in events:
        heard = []
        while isinstance(event, Detections) and next_s < event.time_s + SOUND_AHEAD_S:
            heard.append(round(next_s, 3))
            next_s = next(clicks_s, math.inf)
        yield replace(event, clicks_s=tuple(heard)) if heard and isinstance(event, Detections) else event


def track(
    events: Iterable[Event], table: Calibration, parameters: PipelineParameters, every_frame: bool = True
) -> Iterator[Event | TrackerUpdate]:
    """Passes its input on, and adds what the tracker makes of it."""
    tracker = Tracker(table, parameters.tracker, every_frame=every_frame)
    for event in events:
        if isinstance(event, Calibration):
            yield tracker.finish()
            tracker = Tracker(event, parameters.tracker, tracker.next_ball())
        yield event
        if isinstance(event, Detections):
            yield tracker.update(event)
    last = tracker.finish()
    # A list of detections ends when the balls do, which says that nothing more happened.
    yield last if every_frame else replace(last, settled_s=last.time_s + 10)


def score(events: Iterable[Event | TrackerUpdate], session: Session) -> Iterator[Event | TrackerUpdate]:
    """Passes its input on, and keeps `session` up to date."""
    keeper = Keeper(session)
    for event in events:
        if isinstance(event, TrackerUpdate):
            keeper.update(event)
        elif isinstance(event, Detections):
            keeper.cover.add(event)
        elif isinstance(event, Calibration):
            keeper.set_table(event)
            keeper.note(f"The camera moved, and the table was placed afresh at {session.duration_s:.1f} s.")
        elif isinstance(event, PhaseChange):
            keeper.set_phase(event.time_s, event.phase, event.count)
        yield event
    keeper.finish()
