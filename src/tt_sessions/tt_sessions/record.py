"""The one record from which every score follows: the calls in play order, and people's corrections."""

from bisect import insort
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from tt_core.calls import Outcome, PhaseChange, Point, Shot, Void

Call = Shot | Point
Verdict = Literal[Outcome, "player", "opponent", "removed"]
PLAYERS: tuple[Verdict, Verdict] = ("player", "opponent")  # the verdicts on a point


@dataclass(frozen=True, slots=True)
class Start:
    """A new game, or in a match a new match."""

    start_s: float
    shots: int | None = None  # in the game; None for as many as come
    drill: str = ""  # its name, where a launcher ran one


@dataclass(frozen=True, slots=True)
class Correction:
    """What a person says of a call. The latest word on it holds."""

    id: int  # of the call
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class FirstServer:
    """What a person says of who served first. It outweighs the serves that were seen."""

    match: int  # of the session, from 0
    player: Annotated[int, Field(ge=0, le=1)]


def played_s(entry: Call | Start) -> float:
    """A shot's place in the order of play is its feed's, however late it was called."""
    if isinstance(entry, Start):
        return entry.start_s
    return entry.feed_time_s if isinstance(entry, Shot) and entry.feed_time_s is not None else entry.time_s


@dataclass(frozen=True)
class Record:
    """Nothing in it is ever changed or taken out: each call stays as the system made it."""

    __pydantic_config__ = ConfigDict(extra="ignore", allow_inf_nan=False)  # calls are written with `unsure`

    play: tuple[Annotated[Shot | Point | Start, Field(union_mode="left_to_right")], ...] = ()
    corrections: tuple[Correction, ...] = ()
    first_servers: tuple[FirstServer, ...] = ()
    voids: tuple[Void, ...] = ()
    phases: tuple[PhaseChange, ...] = ()  # of the drills

    @property
    def calls(self) -> list[Call]:
        return [entry for entry in self.play if not isinstance(entry, Start)]

    @property
    def last_id(self) -> int:
        """Ids count from 1, in the order in which the calls were made. A new analysis may leave gaps."""
        return max((call.id for call in self.calls), default=0)

    @property
    def verdicts(self) -> dict[int, Verdict]:
        return {correction.id: correction.verdict for correction in self.corrections}

    def with_entry(self, entry: Call | Start) -> "Record":
        """Puts it in its place in the order of play. A call gets the next id."""
        if not isinstance(entry, Start):
            # Rounded as in the file, so that a call just short of sure is the same when read back.
            entry = replace(entry, id=self.last_id + 1, confidence=round(float(entry.confidence), 4))
        play = list(self.play)
        insort(play, entry, key=played_s)
        return replace(self, play=tuple(play))

    def with_correction(self, call_id: int, verdict: Verdict) -> "Record":
        return replace(self, corrections=(*self.corrections, Correction(call_id, verdict)))
