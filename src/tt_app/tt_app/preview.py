"""A look through a camera before a live session: a picture, the table in it, and how well it is placed."""

from base64 import b64encode
from collections.abc import Iterator
from itertools import count
from typing import Any

from tt_app.equipment import check_camera
from tt_camera.finder import PICTURE_STEP_S, NoTableError, find_table
from tt_camera.settings import CameraSettings
from tt_camera.usb import UsbCamera, device_of
from tt_camera.video import Video
from tt_core.calibration import PLACEMENT_ADVICE
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.images import LARGEST_SIDE_PX, no_wider_than, to_jpeg

PICTURES = 3  # enough for players to move aside


def _frames(camera: str) -> Iterator[Frame]:
    if device := device_of(camera):
        usb = UsbCamera(device, CameraSettings())
        for index in count():
            picture, time_s = usb.read()
            yield Frame.from_bgr(index, time_s, picture)
    yield from Video(camera)


def _look(camera: str) -> list[Frame]:
    """At the size that the graph would work in."""
    look: list[Frame] = []
    for frame in _frames(camera):
        if not look or frame.time_s >= look[-1].time_s + PICTURE_STEP_S:
            look.append(
                Frame.from_bgr(frame.index, frame.time_s, no_wider_than(frame.to_bgr(), LARGEST_SIDE_PX))
            )
        if len(look) == PICTURES:
            break
    return look


def preview(camera: str) -> dict[str, Any]:
    check_camera(camera)
    look = _look(camera)
    seen = {"picture": f"data:image/jpeg;base64,{b64encode(to_jpeg(look[-1].to_bgr())).decode()}"}
    try:
        table = find_table(look, None)
    except NoTableError:
        return seen | {"problem": f"No table is found yet: {PLACEMENT_ADVICE}. Or drag its corners here."}
    except InputError as error:
        return seen | {"problem": str(error)}
    return seen | {"table": table.model_dump()}
