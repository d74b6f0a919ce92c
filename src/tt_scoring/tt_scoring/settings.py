"""The scoring node's parameters."""

from pydantic import Field

from tt_sessions.rules import Rules


class ScoringSettings(Rules):
    out: str = Field(
        default="session", description="The output folder. A session already there is carried on."
    )
    source: str = Field(default="", description="What the report names as the session's source.")
    exit_when_over: bool = Field(
        default=False, description="End the graph when the game, the match or the source ends."
    )
    endless: bool = Field(
        default=False,
        description="Score one game with no end, as in a recording, and run until the source ends.",
    )
