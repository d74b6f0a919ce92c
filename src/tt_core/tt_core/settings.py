"""The base of whatever users set, in a file or as a node's ROS parameters."""

from typing import Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: object, info: ValidationInfo) -> object:
        """A choice may be typed in any case, and a text that is empty by default may be left blank."""
        field = cls.model_fields[info.field_name or ""]
        if isinstance(value, str) and get_origin(field.annotation) is Literal:
            choices = {str(choice): choice for choice in get_args(field.annotation)}
            return choices.get(value.strip().lower(), value)
        return "" if value is None and field.default == "" else value


class SourceSettings(Settings):
    compressed: bool = Field(
        default=False, description="Publish JPEG instead of raw pictures, for a network."
    )
    wait_for: str = Field(
        default="detector",
        description="Nodes that must be subscribed before a recording or a simulation starts.",
    )


class PlaybackSettings(SourceSettings):
    source: str = Field(default="", description="What to read; the graph's `source` argument sets it.")
    playback_rate: float = Field(
        default=1,
        ge=0,
        le=1000,
        description="Speed at which a file or bag plays; 0 is as fast as the graph goes.",
    )
