"""The calls that a bag's `shots` and `score` topics hold, as they stood in the end."""

from typing import Any, NamedTuple

from tt_bags.bag import Bag
from tt_core.errors import InputError
from tt_core.stamps import seconds

SHOT_TYPE, SCORE_TYPE = "tt_msgs/msg/Shot", "tt_msgs/msg/Score"


class TimedCall(NamedTuple):
    time_s: float  # of a shot's feed, or about the end of a point
    result: str | int  # a shot's outcome, or the player who won a point


def _winners(score: Any, before: dict[int, int]) -> dict[int, int]:
    """Of a match's points, by id. Release 0.1.0 gave only their number and the last winner."""
    if hasattr(score, "call_ids"):
        return dict(zip(score.call_ids.tolist(), score.call_winners.tolist(), strict=True))
    return {number: before.get(number, score.last_winner) for number in range(score.calls)}


def recorded_calls(bag: Bag) -> list[TimedCall]:
    """In play order, on the clock of the stamps."""
    shots: dict[int, Any] = {}
    matches: dict[int, dict[int, int]] = {}
    called_s: dict[int, float] = {}
    for kind, message in bag.messages(SHOT_TYPE, SCORE_TYPE):
        if kind == SHOT_TYPE:
            shots[getattr(message, "id", message.index)] = message  # 0.1.0 had no ids
            continue
        winners = matches.setdefault(number := getattr(message, "game", 1), {})
        if message.mode == "match":
            matches[number] = _winners(message, winners)
            called_s |= dict.fromkeys(matches[number].keys() - winners.keys(), seconds(message.header.stamp))
    if not (shots or matches):
        raise InputError(f"{bag.name} holds no calls to compare with: record one with record:=true")
    counted = [shot for shot in shots.values() if not getattr(shot, "removed", False)]
    calls = [TimedCall(seconds(shot.feed_time), shot.outcome) for shot in counted]
    calls += [TimedCall(called_s[one], winner) for match in matches.values() for one, winner in match.items()]
    return sorted(calls, key=lambda call: call.time_s)
