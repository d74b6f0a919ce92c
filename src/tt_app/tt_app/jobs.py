"""The long jobs that the app can be asked for, as they are stored in its queue."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from tt_core.table import Side

Corners = Annotated[list[tuple[FiniteFloat, FiniteFloat]], Field(min_length=4, max_length=4)]


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Analyse(Task):
    """What is left out is worked out, or stays as the session has it."""

    kind: Literal["analyse"] = "analyse"
    mode: str | None = None
    player: str | None = Field(default=None, max_length=80)
    corners: Corners | None = None
    launcher_side: Side | None = None


class MakePlayable(Task):
    """A small H.264 copy of a video that browsers do not all play."""

    kind: Literal["playable"] = "playable"


class Export(Task):
    kind: Literal["export"] = "export"
    which: Literal["all", "best", "chosen"] = "all"
    count: int = Field(default=5, ge=1, le=1000)  # of the best
    ids: list[int] = []  # of the chosen calls
    separate: bool = False  # a clip each
    overlay: bool = True


class Job(BaseModel):
    number: int
    session: str  # its folder, below the library
    task: Analyse | MakePlayable | Export = Field(discriminator="kind")
    error: str = ""  # a job that failed stays until the user dismisses it
    needs_table: bool = False  # it failed for want of one
