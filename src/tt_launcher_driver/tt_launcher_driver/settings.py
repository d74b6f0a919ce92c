"""Parameters of the launcher node and of the drill node."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from tt_core.settings import Settings

Pulse = Annotated[int, Field(ge=500, le=2500)]
Channel = Annotated[int, Field(ge=0, le=23)]


class LauncherSettings(Settings):
    driver: Literal["robopong", "maestro", "none"] = Field(
        default="robopong", description="The launcher's protocol."
    )
    port: str = Field(default="/dev/ttyUSB0", description="Its serial port.")
    quiet_s: float = Field(
        default=1.5,
        gt=0,
        le=10,
        description="The wheels stop when the camera or the drill has been silent this long.",
    )
    maestro_channels: tuple[Channel, Channel, Channel, Channel, Channel] = Field(
        default=(0, 1, 2, 3, 4),
        description="Maestro channels of the top wheel, bottom wheel, pan, tilt and feeder.",
    )
    maestro_wheel_us: tuple[Pulse, Pulse] = Field(
        default=(1000, 1600), description="ESC pulse when stopped, and at the fastest allowed."
    )
    maestro_pan_us: tuple[Pulse, Pulse] = Field(
        default=(1200, 1800), description="Pan servo pulse at either limit."
    )
    maestro_tilt_us: tuple[Pulse, Pulse] = Field(
        default=(1200, 1800), description="Tilt servo pulse at its lowest and highest."
    )
    maestro_feeder_us: tuple[Pulse, Pulse] = Field(
        default=(1000, 2000), description="Feeder pulse at rest, and pushing a ball."
    )
    maestro_stroke_s: float = Field(
        default=0.25, gt=0, le=3, description="How long the feeder takes each way."
    )

    @field_validator("maestro_channels")
    @classmethod
    def _distinct(cls, channels: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(channels)) < len(channels):
            raise ValueError("each output needs a channel of its own")
        return channels


class DrillSettings(Settings):
    drill: str = Field(
        default="game", description="The default drill: a shipped drill's name, or a YAML file."
    )
    folder: str = Field(
        default="", description="A folder of your own drills, offered beside the shipped ones."
    )
    feeds: int = Field(
        default=28, ge=1, description="Feeds in a drill that gives no count. The graph sets it to one game."
    )
    left_handed: bool = Field(default=False, description="Mirrors forehand and backhand.")
    aim_file: str = Field(
        default="",
        description="Where the learnt aim is kept. The graph picks one in the user's configuration folder.",
    )
    aimed: bool = Field(
        default=False, description="The launcher is known to be standard, so a drill needs no aiming first."
    )
    autostart: bool = Field(
        default=False,
        description="Start the default drill at once. The graph allows it only in the simulator.",
    )
    exit_on_failure: bool = Field(
        default=False, description="End the graph with an error if the drill has to stop."
    )
    seed: int = Field(default=0, ge=0, description="Seeds random drills; 0 is different each time.")
