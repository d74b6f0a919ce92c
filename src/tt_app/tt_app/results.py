"""Takes what a finished job has made into its session's folder."""

from contextlib import suppress
from pathlib import Path

from tt_app.editing import ONE_AT_A_TIME, save
from tt_app.jobs import Analyse, Export, MakePlayable
from tt_app.playback import needs_copy
from tt_core.errors import InputError
from tt_sessions.carry import carried_over
from tt_sessions.folder import (
    DAMAGED_FILE,
    DETECTIONS_FILE,
    EXPORTS_FOLDER,
    PICTURE_FILE,
    PLAYABLE_FILE,
    REPORT_FILE,
    SHOTS_FILE,
    TIMELINE_FILE,
    TRACKS_FILE,
    check_at_rest,
    unused,
)
from tt_sessions.session import SESSION_FILE, Session
from tt_viz.footage import footage_of

# What people have said of a session, and what only its video shows.
SAID = ("source", "started", "drill", "first_stamp_s")
FILMED = ("source_files", "slow_motion", "pace", "duration_s", "unfinished")


def _continued(old: Session, new: Session) -> Session:
    from_video = new.source != DETECTIONS_FILE
    kept = {name: getattr(old, name) for name in SAID + (() if from_video else FILMED)}
    new = new.model_copy(update=kept | {"rules": old.rules.model_copy(update={"mode": new.rules.mode})})
    new.record = carried_over(old, new)
    return new


def _take_analysis(made: Path, folder: Path) -> Session:
    """The session's own file is replaced last, and read only now: it may have been corrected meanwhile."""
    session = Session.load(made)
    files = [TRACKS_FILE, SHOTS_FILE, REPORT_FILE]
    # A timeline made from bare detections would lack the empty frames.
    if session.source != DETECTIONS_FILE or (folder / TIMELINE_FILE).exists():
        files += [DETECTIONS_FILE, TIMELINE_FILE]
    with ONE_AT_A_TIME:
        check_at_rest(folder)
        if (folder / SESSION_FILE).exists():
            try:
                session = _continued(Session.load(folder), session)
            except InputError:
                (folder / SESSION_FILE).replace(unused(folder / DAMAGED_FILE))
        save(session, made)
        for name in (*files, SESSION_FILE):
            (made / name).replace(folder / name)
    (folder / PICTURE_FILE).unlink(missing_ok=True)
    return session


def take_results(task: Analyse | MakePlayable | Export, made: Path, folder: Path) -> MakePlayable | None:
    """Returns the job that must follow, if any."""
    if isinstance(task, Analyse):
        session = _take_analysis(made, folder)
        with suppress(InputError):  # it has no video
            return MakePlayable() if needs_copy(footage_of(session, folder), folder) else None
    elif isinstance(task, MakePlayable):
        (made / PLAYABLE_FILE).replace(folder / PLAYABLE_FILE)
    else:
        (folder / EXPORTS_FOLDER).mkdir(exist_ok=True)
        for video in sorted(made.iterdir()):
            video.replace(unused(folder / EXPORTS_FOLDER / video.name))
    return None
