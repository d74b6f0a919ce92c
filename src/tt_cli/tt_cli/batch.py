"""`tt analyze` over its inputs, with a progress bar and a summary of each."""

import os
import signal
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import cv2

from tt_analysis.analysis import Job, analyze_into
from tt_analysis.inputs import recordings_in
from tt_cli.terminal import complain, progress_bar
from tt_core.errors import INPUT_ERROR_STATUS, InputError
from tt_sessions import wording
from tt_sessions.folder import REPORT_FILE, new_folder
from tt_sessions.games import counts
from tt_sessions.session import Session

MOST_CALLS_LISTED = 60
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def summary(session: Session) -> list[str]:
    calls = sorted([*session.calls, *session.voids], key=lambda call: call.time_s)
    lines = [wording.call_line(call) for call in calls] if len(calls) <= MOST_CALLS_LISTED else []
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts(session.shots).items())
    found = f"{len(session.points)} points" if session.match else f"{len(session.shots)} shots ({tally})"
    voids = f", {len(session.voids)} not called" * bool(session.voids)
    lines += filter(None, [wording.inferred(session)])
    lines += [
        f"{session.duration_s:.1f} s, {len(session.bounces)} bounces, {found}{voids}",
        wording.score_line(session),
    ]
    return lines + [f"Note: {note}" for note in wording.notes(session)]


def _end(received: int, _: object) -> None:
    """Leaves by the code that saves the session, which a second signal must not cut short."""
    for number in ENDINGS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + received)


def analyze_all(paths: list[Path], out: Path | None, job: Job) -> int:
    """One input fills `out`, and several get a folder each inside it. Returns the exit status."""
    for number in ENDINGS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _end)
    cv2.setNumThreads(1)  # the decoder's threads use the other cores
    found = recordings_in(paths)
    several = found != [(paths[0],)]
    names: Counter[str] = Counter()
    failures = 0
    for files in found:
        path = files[0]
        names[path.stem] += 1
        name = path.stem + f"_{names[path.stem]}" * (names[path.stem] > 1)
        folder = new_folder(path.stem) if out is None else out / name if several else out
        try:
            with progress_bar() as on_progress:
                session = analyze_into(files, folder, job, on_progress)
        except InputError as error:
            complain(
                InputError(f"{path.name}: {error}") if several and path.name not in str(error) else error
            )
            failures += 1
            continue
        finally:
            if out is None:
                with suppress(OSError):  # unless something was written
                    os.removedirs(folder)
        heading = " + ".join([str(path), *(part.name for part in files[1:])]) + ":"
        print(
            "\n".join([heading] * several + summary(session) + [f"Report: {folder / REPORT_FILE}"]),
            flush=True,
        )
    return INPUT_ERROR_STATUS if failures else 0
