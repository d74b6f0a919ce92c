"""The base of every node's parameters. A subclass's fields are declared as ROS parameters."""

from pydantic import BaseModel, ConfigDict, Field


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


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
