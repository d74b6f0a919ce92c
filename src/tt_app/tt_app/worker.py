"""Does one job of the queue, in a process of its own. It prints its progress and any error as JSON."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import cv2

from tt_analysis import analyze
from tt_app.child import read_order
from tt_app.first_table import first_table
from tt_app.jobs import Analyse, Export, Job, MakePlayable
from tt_app.problems import words_for
from tt_core.calls import Shot
from tt_core.errors import INPUT_ERROR_STATUS, InputError
from tt_sessions.folder import DETECTIONS_FILE, NO_TABLE_FILE, PLAYABLE_FILE, added_videos
from tt_sessions.session import Session
from tt_viz import export, spans
from tt_viz.annotate import Annotator
from tt_viz.footage import footage_of, recording_of

NICENESS = 15  # a live game and the page come first
NO_TABLE = "no table was found in the picture"


class Progress:
    def __init__(self) -> None:
        self._told: float | None = None

    def __call__(self, done: float, total: float) -> None:
        if total and (share := round(min(done / total, 1.0), 2)) != self._told:
            self._told = share
            print(json.dumps({"share": share}), flush=True)


def _again(task: Analyse, old: Session, folder: Path, out: Path) -> tuple[tuple[Path, ...], dict[str, Any]]:
    """The source and the options. Unless the table moves, the detections are enough, and far quicker."""
    video, first = recording_of(old, folder), first_table(old, folder)
    # What was only inferred is inferred again, unless people have corrected calls that rest on it.
    settled = bool(old.record.corrections) and task.mode in (None, old.rules.mode)
    mode = task.mode or (None if old.mode_inferred and not settled else old.rules.mode)
    if first is None:
        return video, {"mode": mode, "corners": task.corners, "launcher_side": task.launcher_side}
    # The timeline's later tables would bring the old ends back.
    moves = task.corners or (
        task.launcher_side and first.stored.corners != (old.table or first.stored).corners
    )
    from_video = video and (moves or old.unfinished or not (folder / DETECTIONS_FILE).exists())
    table = first.filmed if from_video else first.stored
    table.changed(
        corners=task.corners or table.corners,
        launcher_side=task.launcher_side or old.launcher_side,
        side_inferred=old.side_inferred and not (task.launcher_side or settled),
    ).save(out / "table.yaml")
    return video if from_video else (folder / DETECTIONS_FILE,), {"mode": mode, "table": out / "table.yaml"}


def _analyse(task: Analyse, folder: Path, out: Path, progress: Progress) -> None:
    try:
        old = Session.load(folder)
    except InputError:
        source, options = added_videos(folder), task.model_dump(exclude={"kind"})
    else:
        source, options = _again(task, old, folder, out)
    if not (source and source[0].exists()):
        raise InputError("this session has neither its video nor its detections, so it cannot be analysed")
    analyze(source, out, on_progress=lambda _, done, total: progress(done, total), **options)


def _export(task: Export, folder: Path, out: Path, progress: Progress) -> None:
    session = Session.load(folder)
    footage, calls = footage_of(session, folder), session.calls
    numbers = {call.id: number for number, call in enumerate(calls, 1)}
    filmed = [call for call in calls if footage.within(export.spans_of(session, [call]))]
    if task.which == "best":
        filmed = spans.best(filmed, task.count)
    elif task.which == "chosen":
        filmed = [call for call in filmed if call.id in task.ids]
    if not filmed:
        raise InputError("there is no video of those calls")
    paint: export.Paint = Annotator(session, folder) if task.overlay else lambda frame: frame
    if not task.separate:
        name = {"all": "all-play", "best": f"best-{len(filmed)}", "chosen": "selection"}[task.which]
        export.export(footage, export.spans_of(session, filmed), paint, out / f"{name}.mp4", progress)
        return
    for done, call in enumerate(filmed):
        progress(done, len(filmed))
        name = f"{'shot' if isinstance(call, Shot) else 'point'}-{numbers[call.id]:03}.mp4"
        export.export(footage, export.spans_of(session, [call]), paint, out / name, lambda *_: None)


def main() -> None:
    order = json.loads(read_order())
    os.nice(NICENESS)
    cv2.setNumThreads(1)  # the decoder's threads use the other cores
    task, folder, out = Job.model_validate(order["job"]).task, Path(order["folder"]), Path(order["out"])
    try:
        if isinstance(task, Analyse):
            _analyse(task, folder, out, Progress())
        elif isinstance(task, MakePlayable):
            footage = footage_of(Session.load(folder), folder)
            export.export(footage, export.EVERYTHING, export.shrunk, out / PLAYABLE_FILE, Progress())
        else:
            _export(task, folder, out, Progress())
    except (InputError, OSError) as error:
        no_table = (out / NO_TABLE_FILE).exists()
        print(json.dumps({"error": NO_TABLE if no_table else words_for(error), "needs_table": no_table}))
        sys.exit(INPUT_ERROR_STATUS)


if __name__ == "__main__":
    main()
