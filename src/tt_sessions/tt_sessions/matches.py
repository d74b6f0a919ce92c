"""The matches of a session, worked out from its record."""

from dataclasses import dataclass, field, replace

from tt_core.calls import Point
from tt_core.table import OPPOSITE, Side
from tt_sessions.match import MatchScore
from tt_sessions.record import PLAYERS, Record, Start, Verdict

Ends = tuple[Side, Side]  # of players 0 and 1


@dataclass(frozen=True)
class Rally:
    """A point in its match."""

    point: Point
    before: MatchScore
    ends: Ends

    @property
    def winner(self) -> int:
        return self.ends.index(self.point.winner)

    @property
    def first_server(self) -> int | None:
        """Who served first in the match, to judge by this serve."""
        if self.point.server is None:
            return None
        return self.ends.index(self.point.server) ^ replace(self.before, first_server=0).server


@dataclass
class Match:
    score: MatchScore
    home: Side  # where player 0 began
    rallies: list[Rally] = field(default_factory=list)
    undone: list[Rally] = field(default_factory=list)
    afterwards: list[Point] = field(default_factory=list)  # played when it was already won
    told_server: int | None = None  # who served first, where a person has said so

    @property
    def ends(self) -> Ends:
        """Where the players are now. They don't change ends after the last game."""
        if self.score.winner is not None:
            return self.rallies[-1].ends
        end = OPPOSITE[self.home] if self.score.swapped else self.home
        return end, OPPOSITE[end]

    @property
    def must_change_ends(self) -> bool:
        return bool(self.rallies) and self.rallies[-1].ends != self.ends

    @property
    def first_server(self) -> int | None:
        """What most of the serves say. Those of undone points only break a tie, and then the earliest."""
        if self.told_server is not None:
            return self.told_server
        standing, undone = (
            [server for rally in rallies if (server := rally.first_server) is not None]
            for rallies in (self.rallies, self.undone)
        )
        return max(standing + undone, key=lambda one: (standing.count(one), undone.count(one)), default=None)


def _corrected(point: Point, winner: Side) -> Point:
    if winner == point.winner or point.cause is None:
        return replace(point, winner=winner, confidence=1.0)
    return replace(point, winner=winner, confidence=1.0, cause=None, corrected_from=point.winner)


def _match_of(points: list[Point], verdicts: dict[int, Verdict], best_of: int, launcher_side: Side) -> Match:
    """The players' ends are fixed by the first point: the launcher's side can change without moving them."""
    match = Match(MatchScore(best_of), OPPOSITE[points[0].launcher_side if points else launcher_side])
    for point in points:
        if point.launcher_side not in (match.home, OPPOSITE[match.home]):  # the camera was carried round
            match.home = OPPOSITE[point.launcher_side]
        verdict = verdicts.get(point.id)
        if verdict == "removed":
            match.undone.append(Rally(point, match.score, match.ends))
        elif match.score.winner is not None:
            match.afterwards.append(point)
        else:
            point = _corrected(point, match.ends[PLAYERS.index(verdict)]) if verdict else point
            match.rallies.append(Rally(point, match.score, match.ends))
            match.score = match.score.after_point(match.rallies[-1].winner)
    return match


def matches_of(record: Record, best_of: int, launcher_side: Side) -> list[Match]:
    """The last is the match in play."""
    played: list[list[Point]] = [[]]
    for entry in record.play:
        if isinstance(entry, Start) and played[-1]:
            played.append([])
        elif isinstance(entry, Point):
            played[-1].append(entry)
    matches = [_match_of(points, record.verdicts, best_of, launcher_side) for points in played]
    told = {said.match: said.player for said in record.first_servers}
    for number, match in enumerate(matches):
        match.told_server = told.get(number)
        match.score = replace(match.score, first_server=match.first_server or 0)
    return matches
