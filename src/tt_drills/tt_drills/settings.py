"""The drill node's parameters."""

from pydantic import Field

from tt_core.settings import Settings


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
    page_quiet_s: float = Field(
        default=2.0,
        ge=0,
        le=60,
        description="A drill pauses when the page that started it has been silent this long. 0 is never, "
        "which the graph sets for the simulator.",
    )
    seed: int = Field(default=0, ge=0, description="Seeds random drills; 0 is different each time.")
