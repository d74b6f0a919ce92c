"""What the overlay and the 3D scene say of the game in play, live or from a session."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from tt_core.calls import Outcome, Shot
from tt_sessions.games import OUTCOMES, Game, counts
from tt_sessions.match import MatchScore
from tt_sessions.matches import Ends
from tt_sessions.rules import Rules
from tt_sessions.session import Session

MOST_LANDINGS = 60
UNSURE_WORDS = "last call unsure"


class Landing(NamedTuple):
    x_m: float
    y_m: float
    colour: str  # its name in the palette
    unsure: bool


@dataclass(frozen=True)
class Board:
    score: str = ""
    unsure: bool = False  # the latest call
    counts: dict[Outcome, int] = field(default_factory=dict)
    landings: list[Landing] = field(default_factory=list)  # oldest first


def _landings(shots: Iterable[Shot]) -> list[Landing]:
    landed = [Landing(*shot.landing_m, shot.outcome, shot.unsure) for shot in shots if shot.landing_m]
    return landed[-MOST_LANDINGS:]


def _left_to_right(ends: Sequence[str]) -> tuple[int, int]:
    """The players as they stand in the picture; seen from an end, the near one comes first."""
    return (1, 0) if ends[0] in ("right", "far") else (0, 1)


def live_board(score: Any, shots: dict[int, Shot]) -> Board:
    """From a `tt_msgs/Score`, and the shots by their ids."""
    return Board(
        " - ".join(str(score.points[player]) for player in _left_to_right(score.ends)),
        any(score.call_unsure[-1:]),
        {outcome: getattr(score.counts, outcome) for outcome in OUTCOMES} if score.mode == "drill" else {},
        _landings(shots[call_id] for call_id in score.call_ids if call_id in shots),
    )


def _names(rules: Rules) -> list[str]:
    """The overlay's font is ASCII."""
    usual = Rules(mode=rules.mode).names
    return [
        name[:20] if name.isascii() and name.isprintable() else otherwise
        for name, otherwise in zip(rules.names, usual, strict=True)
    ]


def _game_board(game: Game, rules: Rules) -> Board:
    (player, machine), score, shots = _names(rules), game.score, game.shots
    text = f"{player} {score.player} - {score.machine} {machine}"
    return Board(text, any(shot.unsure for shot in shots[-1:]), counts(shots), _landings(shots))


def _match_text(score: MatchScore, ends: Ends, rules: Rules) -> str:
    (left, right), names, games, points = (
        _left_to_right(ends),
        _names(rules),
        score.games_won,
        score.shown_points,
    )
    return f"{names[left]} ({games[left]}) {points[left]} - {points[right]} ({games[right]}) {names[right]}"


def boards(session: Session) -> Iterator[Board]:
    """The board before the first of the session's calls, and after each."""
    rules = session.rules
    if not session.matches:
        yield _game_board(replace(session.games[0], shots=[]), rules)
    for game in session.games:
        for played in range(1, len(game.shots) + 1):
            yield _game_board(replace(game, shots=game.shots[:played]), rules)
    for match in session.matches:
        states = [(rally.before, rally.ends) for rally in match.rallies] + [(match.score, match.ends)]
        if match is session.matches[0]:
            yield Board(_match_text(*states[0], rules))
        landings: list[Landing] = []
        for rally, after in zip(match.rallies, states[1:], strict=True):
            places = [stroke.landing_m for stroke in rally.point.strokes if stroke.landing_m]
            landings = [*landings, *(Landing(*place, "ball", False) for place in places)][-MOST_LANDINGS:]
            yield Board(_match_text(*after, rules), rally.point.unsure, {}, landings)


def last_board(session: Session) -> Board:
    """The one after the last call."""
    return deque(boards(session), maxlen=1)[0]
