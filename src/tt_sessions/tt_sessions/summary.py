"""A session in a few numbers: all that a list of sessions or a player's progress needs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from statistics import median

from tt_core.calls import Shot
from tt_sessions.session import Session

UNNAMED_DRILL = "Unnamed drill"
MATCHES = "Matches"


@dataclass(frozen=True)
class Result:
    """How one player did at one kind of play."""

    player: str
    play: str  # a drill's name, or MATCHES
    tries: int  # shots, or points played
    successes: int  # valid shots, or points won
    speed_mps: float | None  # the median
    clearance_m: float | None = None  # the median

    @property
    def share(self) -> float:
        return self.successes / self.tries


@dataclass(frozen=True)
class Summary:
    source: str
    started: str | None
    mode: str
    players: tuple[str, ...]
    duration_s: float
    score: tuple[int, int]  # in a match, games, or points while the first game is in play
    score_unit: str
    calls: int
    unsure: int
    unfinished: bool
    results: tuple[Result, ...]

    @property
    def filmed(self) -> datetime | None:
        """On the clock of the place where it was filmed."""
        try:
            return datetime.fromisoformat((self.started or "")[:19])
        except ValueError:
            return None


def middle(values: Iterable[float | None]) -> float | None:
    """The median of those that are known."""
    known = [value for value in values if value is not None]
    return median(known) if known else None


def _drill_results(session: Session) -> list[Result]:
    by_drill: dict[str, list[Shot]] = defaultdict(list)
    for game in session.games:
        by_drill[game.drill or session.drill or UNNAMED_DRILL] += game.shots
    return [
        Result(
            session.rules.player,
            drill,
            len(shots),
            sum(shot.outcome == "valid" for shot in shots),
            middle(shot.speed_mps for shot in shots),
            middle(shot.net_clearance_m for shot in shots),
        )
        for drill, shots in by_drill.items()
        if shots
    ]


def _match_results(session: Session) -> list[Result]:
    rallies = [rally for match in session.matches for rally in match.rallies]
    return [
        Result(
            name,
            MATCHES,
            len(rallies),
            sum(rally.winner == player for rally in rallies),
            middle(
                stroke.speed_mps
                for rally in rallies
                for stroke in rally.point.strokes
                if stroke.end == rally.ends[player]
            ),
        )
        for player, name in enumerate(session.rules.names)
        if rallies
    ]


def _score(session: Session) -> tuple[tuple[int, int], str]:
    if not session.matches:
        return (session.score.player, session.score.machine), "rounds"
    last = next((match for match in reversed(session.matches) if match.rallies), session.matches[0]).score
    return (last.games_won, "games") if last.games else (last.points, "points")


def summary_of(session: Session) -> Summary:
    calls, rules = session.calls, session.rules
    return Summary(
        session.source,
        session.started,
        rules.mode,
        rules.names if session.matches else (rules.player,),
        session.duration_s,
        *_score(session),
        len(calls),
        sum(call.unsure for call in calls),
        session.unfinished,
        (*_drill_results(session), *_match_results(session)),
    )
