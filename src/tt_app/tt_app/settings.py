"""The parameters of the scoreboard and replays nodes."""

from pydantic import Field

from tt_core.settings import Settings


class ScoreboardSettings(Settings):
    host: str = Field(
        default="127.0.0.1",
        description="The address to listen on. Any but loopback opens the page to the network, behind a "
        "token.",
    )
    port: int = Field(
        default=8080, ge=0, le=65535, description="The first port tried; the next free one is taken."
    )
    open_browser: bool = Field(default=False, description="Open the page once it is served.")
    launcher: bool = Field(
        default=False, description="The table has a launcher, so the page shows its stop. The graph sets it."
    )
    address_file: str = Field(
        default="",
        description="Keeps the port and the token for a restart. The graph picks a private, temporary one.",
    )
    out: str = Field(default="", description="The session's folder, for the report.")


class ReplaysSettings(Settings):
    out: str = Field(default="", description="The session's folder.")
    budget_mb: int = Field(
        default=500, ge=1, description="The most that a session's replays take; then the oldest are deleted."
    )
