"""Writes a session's `annotated.mp4`, after its analysis or at any later time."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tt_analysis import inputs
from tt_camera.settings import TableSettings
from tt_camera.video import Video
from tt_core.calibration import Calibration, parse_corners
from tt_core.errors import InputError
from tt_sessions.folder import VIDEO_FILE, is_being_written
from tt_sessions.session import Session
from tt_viz.export import write_annotated
from tt_viz.footage import Footage, why_another

SAME_CORNER_PX = 1.0


def _has_table(session: Session, settings: TableSettings) -> bool:
    """Whether it is the one that the settings ask for, if they ask for any."""
    if session.table is None or settings.launcher_side not in ("", session.launcher_side):
        return False
    corners = parse_corners(settings.corners) if settings.corners else session.table.corners
    if settings.file:
        corners = Calibration.load(Path(settings.file)).for_size(session.table.size).corners
    apart_px = np.linalg.norm(np.array(corners)[:, None] - session.table.corners, axis=2)
    return bool(apart_px.min(1).max() < SAME_CORNER_PX)


def lacking_video(
    files: tuple[Path, ...], out: Path, table: TableSettings, rules: dict[str, object]
) -> Session | None:
    """The session in `out`, if analysing these files with these options would add only the video to it."""
    try:
        session = Session.load(out)
    except InputError:
        return None
    if session.unfinished or is_being_written(out) or (out / VIDEO_FILE).exists():
        return None
    if session.source != files[0].name or (not inputs.is_bag(files[0]) and why_another(files, session)):
        return None
    same_rules = all(getattr(session.rules, name) == value for name, value in rules.items())
    return session if same_rules and _has_table(session, table) else None


def add_video(
    source: inputs.Source, session: Session, out: Path, cut: bool, on_progress: Callable[[float, float], None]
) -> None:
    frames = (
        Footage.of_recording(list(map(Path, source.sources)), session)
        if isinstance(source, Video)
        else source
    )
    write_annotated(frames, session, out / VIDEO_FILE, cut, on_progress)
