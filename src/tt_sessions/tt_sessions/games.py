"""The games of a drill session, worked out from its record."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import cast, get_args

from tt_core.calls import Outcome, Shot
from tt_sessions.record import Record, Start
from tt_sessions.rules import Rules

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


@dataclass(frozen=True)
class Score:
    player: int = 0
    machine: int = 0


@dataclass
class Game:
    length: int | None  # in shots; None for as many as come
    feeds_per_round: int
    shots: list[Shot] = field(default_factory=list)
    drill: str = ""

    @property
    def rounds(self) -> list[list[Shot]]:
        size = self.feeds_per_round
        return [self.shots[first : first + size] for first in range(0, len(self.shots), size)]

    def round_winner(self, shots: list[Shot]) -> int | None:
        """A full round of valid shots is the player's (0), and any other full round the machine's (1)."""
        if len(shots) < self.feeds_per_round:
            return None
        return int(any(shot.outcome != "valid" for shot in shots))

    @property
    def score(self) -> Score:
        winners = [self.round_winner(shots) for shots in self.rounds]
        return Score(winners.count(0), winners.count(1))

    @property
    def over(self) -> bool:
        return len(self.shots) == self.length

    @property
    def winner(self) -> int | None:
        """None until the game is over, and for a draw."""
        score = self.score
        return int(score.machine > score.player) if self.over and score.machine != score.player else None


def counts(shots: list[Shot]) -> dict[Outcome, int]:
    found = Counter(shot.outcome for shot in shots)
    return {outcome: found[outcome] for outcome in OUTCOMES}


def _corrected(shot: Shot, outcome: Outcome) -> Shot:
    """A wrong call rests on a wrong flight, so only the feed and the stroke itself are kept."""
    if outcome == shot.outcome:
        return replace(shot, confidence=1.0)
    returned = outcome != "miss"
    return Shot(
        shot.round,
        shot.feed_time_s,
        outcome,
        time_s=shot.time_s,
        feed_landing_m=shot.feed_landing_m,
        speed_mps=shot.speed_mps if returned else None,
        spin=shot.spin if returned else None,
        corrected_from=shot.outcome,
        id=shot.id,
    )


def games_of(record: Record, rules: Rules) -> list[Game]:
    """The last is the game in play, and only it can be empty. Rounds are numbered through the session."""
    games, verdicts, rounds = [Game(None, rules.feeds_per_round)], record.verdicts, 0
    for entry in record.play:
        if isinstance(entry, Start):
            games = [game for game in games if game.shots]
            games.append(Game(entry.shots, rules.feeds_per_round, drill=entry.drill))
        elif isinstance(entry, Shot) and (verdict := verdicts.get(entry.id)) != "removed":
            if games[-1].over:  # a machine with no cable feeds on
                games.append(Game(rules.game_shots, rules.feeds_per_round))
            rounds += len(games[-1].shots) % rules.feeds_per_round == 0
            shot = _corrected(entry, cast(Outcome, verdict)) if verdict else entry
            games[-1].shots.append(replace(shot, round=rounds))
    return games
