"""The launcher node's parameters."""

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
