"""Chooses the best set of hypotheses that share no detection, and keeps those that are near it."""

import math

import numpy as np
from numpy.typing import NDArray

from tt_core.kernel import kernel
from tt_tracker.gaussian import blend
from tt_tracker.hypothesis import APPEAR, NONE, WX, Record, Records

Flags = NDArray[np.bool_]
Indices = NDArray[np.int64]
MOST_IMPROVEMENTS = 4


@kernel
def conflicts_of(children: Records, order: Indices, before: Flags) -> Flags:
    """Children conflict when their parents did, or when they take the same detection."""
    count = len(order)
    parents, taken = np.empty(count, np.int64), np.empty(count, np.int64)
    for row in range(count):
        parents[row], taken[row] = children[order[row]].parent, children[order[row]].taken
    conflicts = np.empty((count, count), np.bool_)
    for row in range(count):
        for column in range(row + 1):
            inherited = min(parents[row], parents[column]) != NONE and before[parents[row], parents[column]]
            conflicts[row, column] = conflicts[column, row] = inherited or taken[row] == taken[column] != NONE
    return conflicts


@kernel
def among(conflicts: Flags, kept: Indices) -> Flags:
    remaining = np.empty((len(kept), len(kept)), np.bool_)
    for row in range(len(kept)):
        for column in range(len(kept)):
            remaining[row, column] = conflicts[kept[row], kept[column]]
    return remaining


@kernel
def _complete(
    first: int,
    favoured: Indices,
    scores: NDArray[np.float64],
    conflicts: Flags,
    blocked: Flags,
    chosen: Indices,
) -> tuple[float, int]:
    """Greedily, the set that holds `first`. Returns its score and its size."""
    total, size = 0.0, 0
    for index in range(len(blocked)):
        blocked[index] = False
    for turn in range(-1, len(favoured)):
        index = first if turn < 0 else favoured[turn]
        if not blocked[index]:
            total, chosen[size], size = total + scores[index], index, size + 1
            for other in range(len(blocked)):
                blocked[other] |= conflicts[index, other]
    return total, size


@kernel
def weigh(children: Records, order: Indices, conflicts: Flags) -> None:
    """Set each one's regret, and mark the best set. `order` runs from the highest score down."""
    count = len(order)
    scores, totals = np.empty(count), np.empty(count)
    gainful = 0
    for index in range(count):
        scores[index] = children[order[index]].score
        gainful += scores[index] > 0
    blocked, chosen = np.empty(count, np.bool_), np.empty(count, np.int64)
    # The members of the best set so far come first, so that a gain in one place holds in all others.
    favoured, size, best = np.empty(count + gainful, np.int64), 0, 0.0
    leader = 0 if gainful else NONE
    for _ in range(MOST_IMPROVEMENTS):
        for index in range(gainful):
            favoured[size + index] = index
        if leader != NONE:
            best, size = _complete(leader, favoured[: size + gainful], scores, conflicts, blocked, chosen)
        for index in range(size + gainful):
            favoured[index] = chosen[index] if index < size else index - size
        leader, highest = NONE, best + 1e-6
        for index in range(count):
            totals[index], _ = _complete(
                index, favoured[: size + gainful], scores, conflicts, blocked, chosen
            )
            if totals[index] > highest:
                leader, highest = index, totals[index]
        if leader == NONE:
            break
    for index in range(count):
        children[order[index]].regret, children[order[index]].is_chosen = best - totals[index], False
    for index in range(size):
        children[order[favoured[index]]].is_chosen = True


@kernel
def _is_alike(one: Record, other: Record, model: Record) -> bool:
    """Whether two tell the same story and have come to the same state."""
    if one.is_ball != other.is_ball or one.pending != other.pending or one.is_over != other.is_over:
        return False
    if one.root != other.root and not (one.pending and one.kinds[0] == APPEAR):
        return False
    for index in range(one.pending):
        if one.kinds[index] != other.kinds[index]:
            return False
    apart = 0.0
    for value in range(0 if one.is_over else WX):
        variance = one.covariance[value, value] + other.covariance[value, value]
        apart += (one.mean[value] - other.mean[value]) ** 2 / variance
    return apart < model.same_state


@kernel
def survivors(children: Records, order: Indices, ranked: Indices, most: int, model: Record) -> Indices:
    """Those of `ranked` to keep, as places in `order`. Each takes in the weight of those like it."""
    kept, lasts, count = np.empty(most, np.int64), np.empty(most, np.int64), 0
    for place in ranked:
        other = children[order[place]]
        if other.regret > other.margin:
            continue
        is_new = True
        for index in range(count):
            if lasts[index] == other.last and _is_alike(children[order[kept[index]]], other, model):
                one, is_new = children[order[kept[index]]], False
                odds = math.exp(one.regret - other.regret)
                blend(one, other, odds / (1 + odds))
                one.score += math.log1p(odds)
                one.regret -= math.log1p(odds)
                break
        if is_new and count < most:
            kept[count], lasts[count], count = place, other.last, count + 1
    return kept[:count]
