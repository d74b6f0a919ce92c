"""`tt calibrate`: saves a table file, and a picture to check it by."""

from collections.abc import Iterator
from itertools import chain, count, takewhile
from pathlib import Path

import cv2

from tt_analysis.inputs import open_frames, table_for
from tt_bringup.parameters import Parameters
from tt_camera.finder import first_view
from tt_camera.locate import frame_saved_if_no_table, locate
from tt_camera.steadier import steadied
from tt_camera.stream import is_url
from tt_camera.usb import UsbCamera, device_of
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_viz.overlay import draw_table

LIVE_SEARCH_S = 30.0


def _live(device: str, parameters: Parameters) -> Iterator[Frame]:
    camera = UsbCamera(device, parameters.camera)
    for index in count():
        picture, time_s = camera.read()
        yield Frame.from_bgr(index, time_s, picture)


def calibrate(source: str, out: Path, parameters: Parameters, force: bool) -> None:
    check = out.with_name(out.stem + ".check.jpg")
    if not force and (taken := [path for path in (out, check) if path.exists()]):
        raise InputError(f"{taken[0]} exists; choose another name, or replace it with --force")
    with frame_saved_if_no_table(out.with_name(out.stem + ".no-table.png")):
        if (device := device_of(source)) or is_url(source):
            live = _live(device, parameters) if device else iter(Video(source))
            frame = next(live)
            frames: Iterator[Frame] = takewhile(
                lambda later: later.time_s < frame.time_s + LIVE_SEARCH_S, live
            )
            table = locate(parameters.table, frame.size, chain([frame], frames))
        else:
            recording = open_frames(Path(source), parameters.replay.topic)
            table, frames = table_for(recording, parameters.table), iter(recording)
            frame = next(frames)
    given = parameters.table.file or parameters.table.corners
    picture = (frame if given else first_view(steadied(chain([frame], frames)), table) or frame).to_bgr()
    draw_table(picture, table)
    out.parent.mkdir(parents=True, exist_ok=True)
    table.save(out)
    check.write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
    camera = table.camera
    print(
        f"The camera is {camera.position_m[2]:.1f} m above the table and looks down on it at "
        f"{camera.elevation_deg:.0f} degrees."
    )
    end = (
        "The play will show the launcher's end"
        if table.side_inferred
        else f"The launcher is at the {table.launcher_side} end"
    )
    print(f"Saved {out}. {end}. Check the outline and the net in {check}.")
