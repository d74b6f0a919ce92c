"""Still pictures of a session: a frame to set the table up in, and a small one for the library."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from tt_app.editing import stored
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_core.files import appearing_whole
from tt_core.frame import Frame
from tt_core.images import no_wider_than, to_jpeg
from tt_sessions.folder import PICTURE_FILE, added_videos
from tt_sessions.record import played_s
from tt_viz import overlay
from tt_viz.board import last_board
from tt_viz.footage import Footage, Reel, footage_of

SMALL_SIZE = (480, 270)


def footage_in(folder: Path) -> Footage:
    """Also of a video whose session is damaged, or not made yet."""
    try:
        session = stored(folder)
    except InputError:
        if not (files := added_videos(folder)):
            raise
        return Footage((Reel(files, 0.0, Video(*files).duration_s or 1.0),))
    return footage_of(session, folder)


def frame_at(footage: Footage, time_s: float) -> Frame:
    """Or the first, where the video ends before that."""
    with suppress(InputError, StopIteration):
        return next(footage.frames((time_s, np.inf)))
    return Video(*footage.reels[0].files).first


def small_picture(folder: Path) -> bytes:
    """A moment of play, or the landing map where there is no video."""
    if (kept := folder / PICTURE_FILE).exists():
        return kept.read_bytes()
    session, time_s = None, 0.0
    with suppress(InputError):
        session = stored(folder)
        time_s = next((session.video_s(played_s(call)) for call in session.calls), 0.0)
    try:
        picture = to_jpeg(no_wider_than(frame_at(footage_in(folder), time_s).to_bgr(), max(SMALL_SIZE)))
    except InputError:
        return to_jpeg(overlay.map_picture(last_board(session).landings if session else [], SMALL_SIZE))
    with suppress(OSError), appearing_whole(kept) as part:  # the disk may be full
        part.write_bytes(picture)
    return picture
