"""Decides when a chosen hypothesis's contacts are final, and drops the hypotheses that disagree."""

import math

import numpy as np

from tt_core.kernel import kernel
from tt_core.table import Floats
from tt_tracker.hypothesis import APPEAR, DROP, FLOOR, NONE, TABLE, VANISH, Record, Records
from tt_tracker.selection import Flags, among

SEEN_AFTER_S = 0.05  # a ball that is seen this long after a contact shows what the contact was


@kernel
def _match(other: Record, one: Record, index: int, model: Record) -> int:
    """Which of the pending contacts of `other` is the same as this of `one`."""
    kind = one.kinds[index]
    for place in range(other.pending):
        near = abs(other.times_s[place] - one.times_s[index]) < model.same_contact_s
        if other.kinds[place] == kind and (near or kind in (APPEAR, VANISH)) and other.is_ball == one.is_ball:
            return place
    return NONE


@kernel
def shares(pool: Records, conflicts: Flags, chosen: int, model: Record) -> Floats:
    """Each hypothesis's share of the weight among a chosen one and its rivals."""
    one, weights = pool[chosen], np.zeros(len(conflicts))
    total = math.exp(-(one.regret + one.score) / model.temperature)  # that it is all clutter
    for number in range(len(conflicts)):
        if conflicts[chosen, number]:
            weights[number] = math.exp(-pool[number].regret / model.temperature)
            total += weights[number]
    for number in range(len(conflicts)):
        weights[number] /= total
    return weights


@kernel
def probability(pool: Records, conflicts: Flags, chosen: int, index: int, model: Record) -> float:
    """The share of the weight that has this contact of a chosen hypothesis."""
    agreeing = 0.0
    for number, share in enumerate(shares(pool, conflicts, chosen, model)):
        if share and _match(pool[number], pool[chosen], index, model) != NONE:
            agreeing += share
    return agreeing


@kernel
def due(pool: Records, conflicts: Flags, time_s: float, model: Record) -> tuple[int, int]:
    """A hypothesis and how many of its contacts to commit now, or none."""
    for chosen in range(len(conflicts)):
        one = pool[chosen]
        if not one.is_chosen:
            continue
        if one.is_over and time_s - one.seen_s > model.lag_s:
            return chosen, one.pending
        for index in range(one.pending - 1, -1, -1):
            kind, after_s = one.kinds[index], one.seen_s - one.times_s[index]
            if kind == VANISH or after_s < 0:
                continue
            is_clear = kind in (TABLE, DROP, FLOOR) and after_s > SEEN_AFTER_S
            if time_s - one.times_s[index] > model.lag_s or (
                is_clear and probability(pool, conflicts, chosen, index, model) > model.sure
            ):
                return chosen, index + 1
    return NONE, 0


@kernel
def _forget(one: Record, count: int) -> None:
    one.pending -= count
    for index in range(one.pending):
        one.kinds[index], one.times_s[index] = one.kinds[index + count], one.times_s[index + count]
        for value in range(one.states.shape[1]):
            one.states[index, value] = one.states[index + count, value]
            one.sigmas[index, value] = one.sigmas[index + count, value]


@kernel
def _outlives(other: Record, one: Record, count: int, model: Record) -> bool:
    """Whether a rival is still possible once these contacts of `one` are final. If so, it loses its own."""
    if one.kinds[count - 1] == VANISH:
        return False
    if other.root != one.root:  # something that is older, or begins later, may yet take its next detections
        return other.pending == 0 or other.kinds[0] != APPEAR or other.times_s[0] > one.times_s[count - 1]
    place = _match(other, one, count - 1, model)
    _forget(other, place + 1)
    return place != NONE


@kernel
def commit(pool: Records, conflicts: Flags, chosen: int, count: int, model: Record) -> Flags:
    """Make the first contacts of a hypothesis final. The pool closes up; returns its conflicts."""
    one, kept, size = pool[chosen], np.empty(len(conflicts), np.int64), 0
    for number in range(len(conflicts)):
        if number == chosen:
            stays = one.kinds[count - 1] != VANISH
        else:
            stays = not conflicts[chosen, number] or _outlives(pool[number], one, count, model)
        if stays:
            kept[size], size = number, size + 1
    _forget(one, count)
    for place in range(size):
        if kept[place] != place:
            pool[place] = pool[kept[place]]
    return among(conflicts, kept[:size])


@kernel
def earliest_s(pool: Records, time_s: float) -> float:
    """No contact of a ball that is still to be committed is earlier."""
    for number in range(len(pool)):
        if pool[number].is_ball:
            time_s = min(time_s, pool[number].seen_s)
            if pool[number].pending:
                time_s = min(time_s, pool[number].times_s[0])
    return time_s
