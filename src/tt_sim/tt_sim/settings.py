"""The simulator's parameters."""

from typing import Literal

from pydantic import Field

from tt_core.settings import SourceSettings


class SimSettings(SourceSettings):
    seed: int = Field(default=1, ge=0, description="Seeds the player, the balls and a varied look.")
    width: int = Field(default=1280, ge=320, le=1920, multiple_of=2, description="Picture width in pixels.")
    height: int = Field(default=720, ge=180, le=1080, multiple_of=2, description="Picture height in pixels.")
    rate_hz: float = Field(default=60, ge=25, le=240, description="Frames a second.")
    view: Literal["standard", "side", "oblique", "behind"] = Field(
        default="standard", description="The standard hall, or a seeded one seen from this direction."
    )
    skill: float = Field(
        default=0.75, ge=0, le=1, description="The share of feeds that the player returns onto the table."
    )
    weak_side: int = Field(
        default=0, ge=-1, le=1, description="The sign of y on which the player mostly fails; 0 for neither."
    )
    play: str = Field(
        default="robopong", description="The launcher that is emulated, one with no cable, or a match."
    )
    hidden_aim: bool = Field(
        default=False, description="Give the launcher seeded gains and offsets, which have to be learnt."
    )
    port: str = Field(default="", description="Where the emulated launcher's port appears.")
    truth: str = Field(default="", description="A JSON file for what really happened. No node reads it.")
    lossless: bool = Field(
        default=True, description="Slow down when the detector lags. A real camera would not."
    )
    best_of: int = Field(default=5, ge=1, description="Games in a simulated match.")
