"""`tt analyze` over its inputs, with a progress bar and a summary of each."""

from collections import Counter
from pathlib import Path

import cv2

from tt_analysis.analysis import Job, analyze
from tt_analysis.inputs import videos_in
from tt_cli.terminal import complain, progress_bar
from tt_core.errors import INPUT_ERROR_STATUS, InputError
from tt_sessions import wording
from tt_sessions.folder import REPORT_FILE
from tt_sessions.session import Session, counts

MOST_CALLS_LISTED = 60


def summary(session: Session) -> list[str]:
    calls = session.points or session.shots
    lines = [wording.call_line(call) for call in calls] if len(calls) <= MOST_CALLS_LISTED else []
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts(session.shots).items())
    found = f"{len(session.points)} points" if session.match else f"{len(session.shots)} shots ({tally})"
    lines += [
        f"{session.duration_s:.1f} s, {len(session.bounces)} bounces, {found}",
        wording.score_line(session),
    ]
    return lines + [f"Note: {note}" for note in session.notes]


def analyze_all(paths: list[Path], out: Path, job: Job) -> int:
    """One input fills `out`; several get a folder each inside it. Returns the exit status."""
    cv2.setNumThreads(1)  # the decoder's threads use the other cores
    found = videos_in(paths)
    several = found != paths[:1]
    names: Counter[str] = Counter()
    failures = 0
    for path in found:
        names[path.stem] += 1
        folder = out / (path.stem + f"_{names[path.stem]}" * (names[path.stem] > 1)) if several else out
        try:
            with progress_bar() as on_progress:
                session = analyze(path, folder, job, on_progress)
        except InputError as error:
            complain(
                InputError(f"{path.name}: {error}") if several and path.name not in str(error) else error
            )
            failures += 1
            continue
        print(
            "\n".join([f"{path}:"] * several + summary(session) + [f"Report: {folder / REPORT_FILE}"]),
            flush=True,
        )
    return INPUT_ERROR_STATUS if failures else 0
