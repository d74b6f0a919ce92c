"""The score of an ITTF singles match."""

from dataclasses import dataclass, replace

GAME_POINTS = 11
CHANGE_ENDS_AT = 5  # in the last possible game


@dataclass(frozen=True)
class MatchScore:
    """Players are 0 and 1. Player 0 starts at the end opposite the launcher's side."""

    best_of: int = 5
    first_server: int = 0
    points: tuple[int, int] = (0, 0)
    games: tuple[tuple[int, int], ...] = ()  # those that are over

    @property
    def games_won(self) -> tuple[int, int]:
        won = sum(a > b for a, b in self.games)
        return won, len(self.games) - won

    @property
    def winner(self) -> int | None:
        won = self.games_won
        return won.index(max(won)) if max(won) > self.best_of // 2 else None

    @property
    def shown_points(self) -> tuple[int, int]:
        """Those of the game in play, or of the last game once the match is won."""
        return self.points if self.winner is None else self.games[-1]

    @property
    def server(self) -> int:
        played, deuce = sum(self.points), 2 * (GAME_POINTS - 1)
        turns = played // 2 if played < deuce else deuce // 2 + played - deuce
        return (self.first_server + len(self.games) + turns) % 2

    @property
    def swapped(self) -> bool:
        """Whether the players are at the other ends than they started at."""
        midway = len(self.games) == self.best_of - 1 and max(self.points) >= CHANGE_ENDS_AT
        return (len(self.games) + midway) % 2 == 1

    def after_point(self, player: int) -> "MatchScore":
        if self.winner is not None:
            return self
        points = self.points[0] + (player == 0), self.points[1] + (player == 1)
        if max(points) >= GAME_POINTS and abs(points[0] - points[1]) >= 2:
            return replace(self, points=(0, 0), games=(*self.games, points))
        return replace(self, points=points)
