"""Parameters of the recorder node and of the replay node."""

from pydantic import Field

from tt_core.settings import PlaybackSettings, Settings


class RecorderSettings(Settings):
    out: str = Field(default="session", description="The session's folder; the bag goes inside it.")


class ReplaySettings(PlaybackSettings):
    topic: str = Field(default="", description="The bag's image topic, where it has several cameras.")
    recorded_table: bool = Field(
        default=True, description="Follow changes of calibration that the bag holds."
    )
