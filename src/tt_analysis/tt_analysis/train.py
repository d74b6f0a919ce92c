"""`tt train`: the detector from scratch, or tuned to a labelled data set or to unlabelled video."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tt_analysis import inputs
from tt_analysis.analysis import Job, OnProgress, start
from tt_analysis.parameters import PipelineParameters
from tt_core.errors import InputError
from tt_core.events import Detections, TrackerUpdate
from tt_core.table import Floats
from tt_core.views import as_reference
from tt_detector import crops, motion
from tt_detector.frame_history import FrameHistory
from tt_detector.runtime import SHIPPED_MODEL
from tt_detector.training.examples import Examples, label
from tt_detector.training.props import gather
from tt_detector.training.stills import Still, read_stills

FEWEST_LABELS = 20
MOST_FRAMES = 8000  # with a ball, from each video
MOST_BACKDROPS = 40


def from_video(path: Path, parameters: PipelineParameters) -> tuple[list[Examples], list[Still]]:
    """Model-labelled crops. A ball is a sighting in a flight that physics explains and that bounces."""
    analysis = start(path, Job(parameters, {}))
    detected: dict[int, Detections] = {}
    flying: dict[int, list[tuple[Floats, bool]]] = {}
    for event in analysis.events:
        if isinstance(event, Detections):
            detected[event.frame] = event
        elif isinstance(event, TrackerUpdate):
            for flight in event.flights:
                sure = flight.begins == "bounce" or bool(flight.bounce and flight.bounce.seen)
                for frame, _, *place in flight.sightings:
                    boxes = detected[int(frame)].boxes
                    flying.setdefault(int(frame), []).append(
                        (boxes[np.abs(boxes[:, :2] - place).sum(1).argmin()], sure)
                    )
        if len(flying) > MOST_FRAMES:
            break
    assert analysis.session.table is not None
    watch, parts, stills = FrameHistory(analysis.session.table), list[Examples](), list[Still]()
    rng = np.random.default_rng(0)
    for frame in inputs.open_frames(path, parameters.replay.topic):
        if frame.index > max(flying, default=0):
            break
        view = detected[frame.index].to_frame if frame.index in detected else None
        _, planes = watch.update(replace(frame, time_s=analysis.session.time_s(frame.time_s)), view)
        # Only where every ball in flight is certain can the rest be taken for no ball.
        if planes and (found := flying.get(frame.index)) and all(sure for _, sure in found):
            boxes = np.array([box[:4] for box, _ in found])
            balls = watch.to_working(boxes)
            near = balls + np.pad(rng.normal(0, watch.ball_px, (len(balls), 2)), ((0, 0), (0, 2)))
            candidates = np.concatenate([motion.blobs(motion.change_map(*planes), 6)[:, :4], near])
            parts.append(label(planes, crops.windows(candidates, watch.ball_px_at(candidates[:, :2])), balls))
            if len(parts) % 15 == 1 and len(stills) < MOST_BACKDROPS:
                stills.append(Still(as_reference(frame, view).to_bgr(), boxes * [1, 1, 1.5, 1.5]))
    if len(parts) < FEWEST_LABELS:
        raise InputError(
            f"only {len(parts)} frames of {path} show a ball in a certain flight; {FEWEST_LABELS} are needed"
        )
    return parts, stills


def train(
    data: list[Path],
    out: Path,
    parameters: PipelineParameters,
    from_scratch: bool,
    steps: int | None,
    sheets: int | None,
    on_progress: OnProgress,
) -> None:
    try:
        from tt_detector.training import recipe
    except ImportError:
        raise InputError("training needs PyTorch: see docs/detector.md") from None
    if out.suffix != ".onnx":
        raise InputError(f"the output must be an .onnx file, not {out}")
    if taken := [path for path in (out, out.with_suffix(".pt")) if path.exists()]:
        raise InputError(f"{taken[0]} exists; choose another output file")
    own: list[Examples] = []
    stills: list[Still] = []
    ball_class = parameters.detector.ball_class
    for path in data:
        if path.is_dir() and not inputs.is_bag(path):
            found = read_stills(path, ball_class if ball_class >= 0 else None)
            parts = [] if from_scratch else recipe.from_stills(found)
            if not parts and not from_scratch:
                raise InputError(f"{path} has no label of the ball's class")
        else:
            parts, found = from_video(path, parameters)
        own += parts
        stills += found
    schedule = recipe.FROM_SCRATCH if from_scratch else recipe.FINE_TUNING
    schedule = replace(schedule, steps=steps or schedule.steps, sheets=sheets or schedule.sheets)
    out.parent.mkdir(parents=True, exist_ok=True)
    base = None if from_scratch else Path(parameters.detector.model or SHIPPED_MODEL)
    recipe.train(gather(stills), own, base, out, schedule, on_progress)
