"""The Python API: plain arguments in front of the stages. docs/python.md is its manual."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tt_analysis import inputs
from tt_analysis.analysis import Job, OnProgress, analyze_into, start
from tt_analysis.parameters import PipelineParameters
from tt_core.calibration import Calibration as Calibration
from tt_core.errors import InputError as InputError
from tt_core.events import Detections as Detections
from tt_core.frame import Frame as Frame
from tt_detector.detector import Detector, Model
from tt_sessions.session import Session as Session
from tt_tracker.tracker import Tracker

Paths = str | Path | Iterable[str | Path]


def recordings_in(paths: Paths) -> list[tuple[Path, ...]]:
    """The recordings among these files and in these folders, each as its files in playing order."""
    return inputs.recordings_in(
        [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    )


def _one_recording(source: Paths) -> tuple[Path, ...]:
    recordings = recordings_in(source)
    if len(recordings) != 1:
        raise InputError(f"these are {len(recordings)} recordings: take one at a time from recordings_in()")
    return recordings[0]


def _placed(
    parameters: PipelineParameters,
    corners: ArrayLike | None,
    table: str | Path | None,
    launcher_side: str | None,
    camera_info: str | Path | None,
    topic: str | None,
) -> PipelineParameters:
    where = {
        "corners": None if corners is None else ",".join(map(str, np.ravel(np.array(corners, object)))),
        "file": table and str(table),
        "launcher_side": launcher_side,
        "camera_info": camera_info and str(camera_info),
    }
    return parameters.changed(table=where, replay={"topic": topic})


def analyze(
    source: Paths,
    out: str | Path | None = None,
    *,
    corners: ArrayLike | None = None,
    table: str | Path | None = None,
    launcher_side: str | None = None,
    camera_info: str | Path | None = None,
    topic: str | None = None,
    mode: str | None = None,
    player: str | None = None,
    opponent: str | None = None,
    size: tuple[int, int] | None = None,
    video: bool = False,
    cut: bool = False,
    model: str | Path | None = None,
    parameters: Mapping[str, dict[str, Any]] | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> Session:
    """Call every shot in one recording, as `tt analyze` does. With no `out`, nothing is written."""
    if (video or cut) and out is None:
        raise InputError("an annotated video needs an output folder: give `out`")
    named = {"mode": mode, "player": player, "opponent": opponent}
    rules: dict[str, object] = {name: value for name, value in named.items() if value is not None}
    chosen = PipelineParameters().changed(**(parameters or {}))
    chosen = chosen.changed(scoring=rules, detector={"model": model and str(model)})
    job = Job(
        _placed(chosen, corners, table, launcher_side, camera_info, topic), rules, size, video or cut, cut
    )
    files = _one_recording(source)
    if out is not None:
        return analyze_into(files, Path(out), job, on_progress)
    analysis = start(files, job)
    analysis.run(on_progress)
    return analysis.session


def read_frames(source: Paths, topic: str = "") -> Iterator[Frame]:
    """A recording's frames, upright and with their times."""
    return iter(inputs.open_frames(_one_recording(source), topic))


def find_table(
    source: Paths,
    *,
    corners: ArrayLike | None = None,
    launcher_side: str | None = None,
    camera_info: str | Path | None = None,
    topic: str = "",
) -> Calibration:
    """Where the table is in a recording, as `tt calibrate` finds it."""
    parameters = _placed(PipelineParameters(), corners, None, launcher_side, camera_info, topic)
    return inputs.table_for(inputs.open_frames(_one_recording(source), topic), parameters.table)


def make_detector(table: Calibration, **settings: Any) -> Detector:
    """Its `update` takes a `Frame` and returns `Detections`. The settings are the detector node's."""
    return Model(PipelineParameters().changed(detector=settings).detector).detector(table)


def make_tracker(table: Calibration, **settings: Any) -> Tracker:
    """Its `update` takes each frame's `Detections`. The settings are the tracker node's."""
    return Tracker(table, PipelineParameters().changed(tracker=settings).tracker)
