"""Carries what people said of a session over to a new analysis of the same play."""

from dataclasses import replace

import numpy as np

from tt_core.calls import Point, Shot
from tt_core.table import OPPOSITE
from tt_sessions.record import PLAYERS, Call, Correction, Record, Start, Verdict, played_s
from tt_sessions.session import Session

# Two calls are of the same ball, or the same rally, if they begin or end this near to each other.
SAME_WITHIN_S = {Shot: 0.5, Point: 2.0}


def _same_calls(old: list[Call], new: list[Call]) -> dict[int, Call]:
    """For the id of each new call, the old one of the same play. The nearest are paired first."""
    same: dict[int, Call] = {}
    for kind, within_s in SAME_WITHIN_S.items():
        before, after = ([call for call in calls if isinstance(call, kind)] for calls in (old, new))
        times_s = np.reshape([(played_s(call), call.time_s) for call in before], (-1, 2))
        near: list[tuple[float, int, int]] = []
        for call in after:
            apart_s = np.abs(times_s - (played_s(call), call.time_s))
            indices = np.flatnonzero(apart_s.min(1) < within_s).tolist()
            near += [(apart_s[index].sum(), index, call.id) for index in indices]
        taken = set()
        for _, index, call_id in sorted(near):
            if index not in taken and call_id not in same:
                taken.add(index)
                same[call_id] = before[index]
    return same


def _bare(call: Call, session: Session) -> Call:
    """A call that only a person vouches for now. Its flights were those of another table."""
    if isinstance(call, Shot) and not session.matches:
        return Shot(call.round, call.feed_time_s, call.outcome, time_s=call.time_s, id=call.id)
    if isinstance(call, Point) and session.matches:
        strokes = tuple(replace(stroke, speed_mps=None, landing_m=None) for stroke in call.strokes)
        return replace(call, strokes=strokes, launcher_side=session.launcher_side)
    return call  # of the other mode: it waits, uncounted, for the mode to be changed back


def _for_same_end(verdict: Verdict, before: Call, after: Call) -> Verdict:
    """A point stays with the end that it was given to when the players are named the other way round."""
    if isinstance(before, Point) and isinstance(after, Point) and verdict in PLAYERS:
        return PLAYERS[PLAYERS.index(verdict) ^ (after.launcher_side == OPPOSITE[before.launcher_side])]
    return verdict


def carried_over(old: Session, new: Session) -> Record:
    """The new calls under their old ids, with every correction.

    A call that a person has judged stays even if the new analysis does not make it.
    """
    record, verdicts = old.record, old.record.verdicts
    same = _same_calls(record.calls, new.record.calls)
    calls: dict[int, Call] = {}
    last_id = record.last_id
    for call in new.record.calls:
        last_id += call.id not in same
        call_id = same[call.id].id if call.id in same else last_id
        calls[call_id] = replace(call, id=call_id)
    judged = {call.id: call for call in record.calls if call.id in verdicts}
    calls = {call.id: _bare(call, new) for call in judged.values()} | calls
    starts = [entry for entry in record.play if isinstance(entry, Start)]
    return replace(
        new.record,
        play=tuple(sorted([*starts, *calls.values()], key=played_s)),
        corrections=tuple(
            Correction(said.id, _for_same_end(said.verdict, judged[said.id], calls[said.id]))
            for said in record.corrections
            if said.id in judged
        ),
        first_servers=record.first_servers,
    )
