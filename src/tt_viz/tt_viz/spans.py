"""Which seconds of a session show a call, and which calls are most worth watching."""

from collections.abc import Iterable

from tt_core.calls import Point, Shot
from tt_sessions.record import Call, played_s

Span = tuple[float, float]
LEAD_S, TAIL_S = 1.0, 1.5  # kept around play
UNSEEN_RALLY_S = 6.0  # shown before a point that has no strokes


def span_of(call: Call) -> Span:
    start_s = played_s(call)
    if isinstance(call, Point):
        start_s = call.strokes[0].time_s if call.strokes else start_s - UNSEEN_RALLY_S
    return max(start_s - LEAD_S, 0.0), call.time_s + TAIL_S


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that overlap made one."""
    found: list[Span] = []
    for start_s, end_s in sorted(spans):
        if found and start_s <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end_s)
        else:
            found.append((start_s, end_s))
    return found


def _merit(call: Call) -> tuple[float, ...]:
    if isinstance(call, Shot):
        return call.outcome == "valid", not call.unsure, call.speed_mps or 0.0
    return len(call.strokes), max((stroke.speed_mps or 0.0 for stroke in call.strokes), default=0.0)


def best(calls: Iterable[Call], count: int) -> list[Call]:
    """The longest rallies or the fastest valid shots, in the order of play."""
    return sorted(sorted(calls, key=_merit, reverse=True)[:count], key=played_s)
