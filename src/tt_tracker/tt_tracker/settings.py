"""The tracker's parameters."""

from pydantic import Field

from tt_core.settings import Settings


class TrackerSettings(Settings):
    noise_balls: float = Field(
        default=0.15,
        gt=0,
        le=2,
        description="A detection's error in ball diameters, until the video's own is learnt.",
    )
    min_match: float = Field(
        default=0.15,
        ge=0,
        lt=1,
        description="Lowest four-feature score at which a detection is tried on a track.",
    )
    coast_s: float = Field(
        default=0.2, gt=0, le=1, description="How long something that is no flying ball is followed unseen."
    )
    hidden_s: float = Field(
        default=0.5,
        gt=0,
        le=1,
        description="Longest gap across which a ball is followed. Doubtful contacts wait this long.",
    )
