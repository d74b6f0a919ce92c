"""What a live session can be made of on this computer, and what the user chose. The page names no files."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel
from serial.tools.list_ports import comports

from tt_app.details import Name
from tt_app.jobs import Corners
from tt_core.errors import InputError
from tt_core.table import Side
from tt_drills.drills import drill_files, load_drill
from tt_drills.settings import DrillSettings
from tt_launcher_driver.emulated_pongbot import EmulatedPongbot
from tt_launcher_driver.registry import NO_LAUNCHER, drivers
from tt_launcher_driver.wire import SerialDriver

SIMULATOR = "sim"
STREAM_SCHEMES = ("rtsp://", "rtsps://", "http://", "https://")


def cameras() -> dict[str, str]:
    """Their names, by device. A camera's second device gives no pictures, only facts about them."""
    found = {}
    for folder in sorted(Path("/sys/class/video4linux").glob("video*")):
        with suppress(OSError):
            if (folder / "index").read_text().strip() == "0":
                found[f"/dev/{folder.name}"] = (folder / "name").read_text().strip()
    return found | {SIMULATOR: "The simulated table"}


def launchers() -> dict[str, str]:
    real = {name: one.title or name for name, one in drivers().items() if one is not EmulatedPongbot}
    return {NO_LAUNCHER: "None, or one that the computer does not work"} | real


def cabled_launchers() -> list[str]:
    return [name for name, driver in drivers().items() if issubclass(driver, SerialDriver)]


def ports() -> dict[str, str]:
    """Those on USB. A computer's own serial ports lead to consoles and the like, never to a launcher."""
    return {
        port.device: f"{port.product or 'USB'} ({port.device})" for port in sorted(comports()) if port.vid
    }


def drills() -> dict[str, str]:
    """The usual one comes first."""
    files, usual = drill_files(), DrillSettings().drill
    return {name: load_drill(name, files).name for name in (usual, *files)}


def equipment() -> dict[str, dict[str, str]]:
    return {"camera": cameras(), "launcher": launchers(), "port": ports(), "drill": drills()}


def check_camera(camera: str) -> None:
    if camera not in cameras() and not camera.lower().startswith(STREAM_SCHEMES):
        raise InputError("choose a camera, or give a stream's address that starts with rtsp:// or http://")


class Choices(BaseModel):
    camera: str
    mode: Literal["drill", "match"] = "drill"
    player: Name = ""
    opponent: Name = ""
    launcher: str = NO_LAUNCHER
    port: str = ""
    drill: str = ""
    corners: Corners | None = None
    launcher_side: Side | None = None

    def arguments(self) -> dict[str, Any]:
        """Those of the graph."""
        check_camera(self.camera)
        offered = equipment()
        for part in ("launcher", "port", "drill"):
            if (chosen := getattr(self, part)) and chosen not in offered[part]:
                raise InputError(f"there is no {part} {chosen!r:.80}")
        arguments = self.model_dump(exclude={"camera", "corners"}) | {"source": self.camera}
        if self.camera == SIMULATOR or self.mode == "match":  # the one has its own launcher, the other none
            arguments |= {"launcher": None, "port": None}
        elif self.launcher not in cabled_launchers():
            arguments["port"] = None
        elif not self.port:
            raise InputError("plug the launcher in, and choose its cable")
        return arguments | {"corners": self.corners and ",".join(map(str, np.ravel(self.corners)))}
