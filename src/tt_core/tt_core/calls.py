"""What the rules make of the play: shots and points."""

from dataclasses import dataclass
from typing import Literal

from tt_core.events import Spin
from tt_core.table import Side, Vector

Outcome = Literal["valid", "incorrect_landing", "out", "miss"]
Failure = Literal["net", "long", "wide", "short"]
Phase = Literal["idle", "aiming", "running", "paused"]  # of a drill
Cause = Literal["out", "net", "own_half", "not_returned", "service_fault"]
SURE = 0.9  # a call with less confidence is unsure


@dataclass(frozen=True, slots=True)
class Shot:
    round: int
    feed_time_s: float | None
    outcome: Outcome
    landing_m: tuple[float, float] | None = None
    speed_mps: float | None = None
    time_s: float = 0.0  # of what decided the call
    feed_landing_m: tuple[float, float] | None = None
    landing_sigma_m: tuple[float, float] | None = None
    net_clearance_m: float | None = None
    spin: Spin | None = None
    failure: Failure | None = None
    close_call: bool = False
    path_m: tuple[Vector, ...] = ()  # the return's flight
    corrected_from: Outcome | None = None
    confidence: float = 1.0  # the probability that the outcome is right
    id: int = 0  # given by the session's record, from 1

    @property
    def unsure(self) -> bool:
        return self.confidence < SURE


@dataclass(frozen=True, slots=True)
class Stroke:
    """One serve or return in a match."""

    end: Side  # from which it was played
    time_s: float
    speed_mps: float | None = None
    landing_m: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Point:
    time_s: float
    winner: Side
    cause: Cause | None
    strokes: tuple[Stroke, ...] = ()
    confidence: float = 1.0  # the probability that it was played, and won by this end
    server: Side | None = None  # None where the serve was hidden
    corrected_from: Side | None = None
    launcher_side: Side = "right"  # the end at +x in the strokes' landings; given by the session's record
    id: int = 0  # given by the session's record, from 1

    @property
    def unsure(self) -> bool:
        return self.confidence < SURE


@dataclass(frozen=True, slots=True)
class Void:
    """A ball in play that went uncalled, for want of evidence either way."""

    time_s: float
    reason: Literal["interrupted", "lost", "let"]  # the pictures broke off; the ball vanished; a let


@dataclass(frozen=True, slots=True)
class PhaseChange:
    time_s: float
    phase: Phase
    count: int = 0  # shots in the drill; 0 if unknown
