"""The tracker's parameters."""

from pydantic import Field

from tt_core.settings import Settings


class TrackerSettings(Settings):
    noise_balls: float = Field(
        default=0.15,
        gt=0,
        le=2,
        description="Expected error of a detection, in ball diameters. Higher follows a rough "
        "detector and blurs small bounces.",
    )
    min_match: float = Field(
        default=0.15, ge=0, lt=1, description="Lowest four-feature score that joins a detection to a track."
    )
    coast_s: float = Field(
        default=0.2, gt=0, le=1, description="How long a track looks for its ball without a detection."
    )
    hidden_s: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="Longest gap across which a flight is rejoined. Calls of lost balls wait this long.",
    )
