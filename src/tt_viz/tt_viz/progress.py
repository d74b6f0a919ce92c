"""The numbers behind the progress page: for each player and each kind of play, results by date."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from tt_sessions.players import player_key, spellings
from tt_sessions.summary import MATCHES, Result, Summary

MOST_TICKS = 4


@dataclass(frozen=True)
class Series:
    """One player's results at one kind of play, oldest first."""

    player: str
    play: str
    dated: list[tuple[datetime, Result]]

    @property
    def success(self) -> str:
        return "points won" if self.play == MATCHES else "valid shots"

    @property
    def _days(self) -> tuple[date, int]:
        """The axis's first day, and how many it spans."""
        first, last = self.dated[0][0].date(), self.dated[-1][0].date()
        return first, (last - first).days + 1

    def _along(self, when: datetime) -> float:
        first, days = self._days
        return (when - datetime.combine(first, datetime.min.time())) / timedelta(days)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Each one's place along the axis, from 0 to 1, and its date."""
        first, days = self._days
        marked = sorted({round(tick * (days - 1) / (MOST_TICKS - 1)) for tick in range(MOST_TICKS)})
        return [((day + 0.5) / days, f"{first + timedelta(day):%d %b %Y}".lstrip("0")) for day in marked]

    def points(self, measure: str) -> list[tuple[float, float]]:
        """Each session's place along the axis and its value, where that is known."""
        values = [(self._along(when), getattr(result, measure)) for when, result in self.dated]
        return [(along, value) for along, value in values if value is not None]


def series_of(summaries: list[Summary]) -> list[Series]:
    """A session with no date has no place in any."""
    dated: dict[tuple[str, str], list[tuple[datetime, Result]]] = defaultdict(list)
    for summary in summaries:
        for result in summary.results:
            if summary.filmed:
                dated[player_key(result.player), player_key(result.play)].append((summary.filmed, result))
    players = spellings(name for summary in summaries for name in summary.players)
    plays = spellings(result.play for summary in summaries for result in summary.results)
    return [
        Series(players[player], plays[play], sorted(results, key=lambda one: one[0]))
        for (player, play), results in sorted(dated.items())
    ]
