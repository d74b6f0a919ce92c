"""Settles the calibration from what the user gave: a table file, corners, or only pictures."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from tt_camera.finder import NoTableError, find_table, oriented, with_corners
from tt_camera.lens import read_lens
from tt_camera.settings import TableSettings
from tt_camera.steadier import steadied
from tt_core.calibration import Calibration, Lens, parse_corners
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.pose import anticlockwise
from tt_core.table import CORNERS_M, Side


@contextmanager
def frame_saved_if_no_table(path: Path) -> Iterator[None]:
    """Leaves a PNG to read the corners from, and says so in the error."""
    try:
        yield
    except NoTableError as error:
        if error.frame is None:
            raise
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".png", error.frame.to_bgr())[1].tobytes())
        raise InputError(f"{error} with --corners u,v,u,v,u,v,u,v; read them from {path}") from None


def check(settings: TableSettings) -> None:
    """Refuse what is wrong whatever the picture."""
    if settings.file and settings.corners:
        raise InputError("give the table's corners or a table file, not both")
    if settings.file:
        _ = Calibration.load(Path(settings.file)).camera
    if settings.corners:
        anticlockwise(np.array(parse_corners(settings.corners)))


def _check_end(table: Calibration, side: Side, frame: Frame | None) -> None:
    """Refuses a side at which the table has no end. Only a picture can show that it was stored askew."""
    if frame:
        with_corners(np.array(table.corners), table.size, frame, side, table.lens)
    else:
        oriented(table.to_picture(CORNERS_M), table, side)


def locate(
    settings: TableSettings,
    size: tuple[int, int],
    frames: Iterable[Frame] | None,
    stored: Calibration | None = None,
    lens: Lens | None = None,
) -> Calibration:
    """`stored` and `lens` came with the input, and give way to the settings."""
    check(settings)
    side = settings.launcher_side or None
    if settings.camera_info:
        lens = read_lens(Path(settings.camera_info), size)
    if settings.file:
        stored = Calibration.load(Path(settings.file))
    if settings.corners:
        table = with_corners(
            np.array(parse_corners(settings.corners)), size, next(iter(frames or []), None), side, lens
        )
    elif stored:
        stored = stored.for_size(size)
        lens = lens if settings.camera_info else stored.lens or lens
        if side and side != stored.launcher_side:
            _check_end(stored, side, next(iter(frames or []), None))
        table = Calibration(
            size=size, corners=stored.corners, launcher_side=side or stored.launcher_side, lens=lens
        )
    elif frames is None:
        raise InputError("a detections file shows no table: give --corners or --table")
    else:
        table = find_table(steadied(frames), side, lens)
    is_given = side or (stored and not settings.corners and not stored.side_inferred)
    table = table.changed(side_inferred=not is_given)
    _ = table.camera  # refuses impossible corners
    return table
