"""Each game's rules, as a table over the rally's states."""

import math
from dataclasses import dataclass

from tt_scoring.odds import ODDS, GameOdds, Odds
from tt_sessions.rules import Mode

PAUSE_S = 2.0  # nobody picks up the ball and serves again sooner


@dataclass(frozen=True)
class Game:
    odds: Odds
    own: GameOdds
    towards: tuple[int, ...]  # the signs of x toward which a rally's first ball may go
    is_served: bool  # the first ball must bounce on its own half, and a net touch makes it a let
    strokes: float  # after which a rally ends by itself
    pause_s: float | None  # between rallies at the least; None where several balls are in play at once


def game_of(mode: Mode, odds: Odds = ODDS) -> Game:
    if mode == "match":
        return Game(odds, odds.match, towards=(-1, 1), is_served=True, strokes=math.inf, pause_s=PAUSE_S)
    return Game(odds, odds.drill, towards=(-1,), is_served=False, strokes=2, pause_s=None)
