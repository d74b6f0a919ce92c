"""Parameters of the camera node and of the table node."""

from typing import Literal

from pydantic import Field

from tt_core.settings import PlaybackSettings, Settings


class CameraSettings(PlaybackSettings):
    width: int = Field(
        default=1280, ge=160, le=1920, description="Picture width asked of a USB camera, in pixels."
    )
    height: int = Field(
        default=720, ge=120, le=1920, description="Picture height asked of a USB camera, in pixels."
    )
    rate_hz: float = Field(default=60, ge=10, le=480, description="Frame rate asked of a USB camera.")
    exposure_ms: float = Field(
        default=0,
        ge=0,
        le=100,
        description="Exposure of a USB camera; 0 is automatic. About 2 keeps a ball round.",
    )
    camera_info: str = Field(default="", description="A `camera_info` YAML file with the lens's calibration.")


class TableSettings(Settings):
    file: str = Field(default="", description="A table file from `tt calibrate`.")
    corners: str = Field(
        default="",
        description="The table's corners as u,v,u,v,u,v,u,v. With neither this nor a file, the table is "
        "found.",
    )
    launcher_side: Literal["", "right", "left", "far", "near"] = Field(
        default="",
        description="Where the launcher's end is in the picture. Empty: as the play shows.",
    )
    camera_info: str = Field(
        default="", description="A `camera_info` YAML file, in place of the `camera_info` topic."
    )
    known: str = Field(
        default="",
        description="A calibration as JSON. The graph sets it for a recording, which it searches first.",
    )
    kept: str = Field(
        default="",
        description="A file that keeps the table in use across a restart of the node. The graph sets it.",
    )
