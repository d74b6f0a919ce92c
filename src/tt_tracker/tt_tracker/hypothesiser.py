"""Grows every hypothesis by one step, and begins new ones on the step's detections."""

import math

import numpy as np

from tt_core.kernel import kernel
from tt_core.table import Floats, Vector
from tt_tracker import association
from tt_tracker.branches import branch
from tt_tracker.hypothesis import (
    APPEAR,
    MARGIN,
    NONE,
    Record,
    Records,
    U,
    V,
    X,
    Y,
    Z,
    add_contact,
    end,
    speed_of,
)
from tt_tracker.visibility import is_behind_table, log_unseen, visibility


@kernel
def _take(one: Record, found: Floats, index: int, time_s: float, model: Record) -> None:
    one.taken, one.last, one.seen_s = index, int(model.detections) + index, time_s
    one.sightings += 1
    for column in range(len(one.box)):
        one.box[column] = found[index, column]
    if one.is_ball and is_behind_table(one, model):
        one.score += math.log(model.wild_share)


@kernel
def _keep(children: Records, count: int, parent: Record) -> int:
    """Count the child just written, unless it is hopeless. Its regret is an estimate for now."""
    child = children[count]
    child.regret = parent.regret + parent.score - child.score
    return count + (child.regret < child.margin and count < len(children) - 1)


@kernel
def extend(
    pool: Records,
    children: Records,
    branches: Records,
    found: Floats,
    time_s: float,
    step_s: float,
    strokes: Floats,
    matrix: Floats,
    model: Record,
) -> int:
    """Returns the number of children."""
    count, matches = 0, np.empty(len(found))
    for index in range(len(pool)):
        parent = pool[index]
        parent.parent, parent.taken = index, NONE
        gap_s = time_s - parent.seen_s
        # A hand's track can run on into the ball that it sends off. The reading in which a ball begins there
        # starts far behind, and needs room to catch up.
        is_swift = (
            parent.is_chosen
            and not (parent.is_ball or parent.is_over)
            and speed_of(parent) > model.other_speed_mps
        )
        is_track = parent.sightings > 1  # a lone detection that is not followed up at once is only clutter
        if parent.is_over or (is_track and gap_s < step_s * 1.001):
            children[count] = parent
            if not parent.is_over:
                children[count].score += math.log(
                    model.stop_per_s * step_s if parent.is_ball else model.other_ends
                )
                end(children[count])
                children[count].margin += is_swift * model.birth_nats
            count = _keep(children, count, parent)
        if parent.is_over:
            continue
        paid = log_unseen(gap_s - step_s, model)
        until_now, with_this = log_unseen(gap_s - model.interval_s, model), log_unseen(gap_s, model)
        for number in range(branch(parent, branches, time_s, step_s, strokes, model)):
            one = branches[number]
            if not parent.regret + parent.score - one.score < one.margin:
                continue
            in_view = visibility(one, matrix, model) if one.is_ball else 1.0
            children[count] = one
            children[count].score += in_view * (with_this - paid)
            if gap_s > (model.hidden_s if one.is_ball else model.coast_s):
                end(children[count])
            if is_track or (gap_s < 2 * model.interval_s and not len(found)):
                count = _keep(children, count, parent)
            association.propose(one, found, matrix, model, matches)
            for _ in range(min(association.MOST_PROPOSALS, len(found))):
                best = int(matches.argmax())
                if matches[best] <= model.min_match:
                    break
                matches[best] = 0.0
                if is_swift:
                    found[best, MARGIN] = model.margin_nats + model.birth_nats
                children[count] = one
                child = children[count]
                association.update(child, found[best], (one.mean[X], one.mean[Y], one.mean[Z]), matrix, model)
                child.score += in_view * (until_now - paid) + math.log1p(-math.exp(with_this - until_now))
                _take(child, found, best, time_s, model)
                count = _keep(children, count, parent)
    return count


@kernel
def _on_ray(birth: Record, ray: Floats, model: Record) -> Vector:
    """About where on a ray a new thing most probably is."""
    camera = model.camera_x_m, model.camera_y_m, model.camera_z_m
    toward = length = 0.0
    for axis in range(3):
        toward += ray[axis] * (birth.mean[axis] - camera[axis]) / birth.covariance[axis, axis]
        length += ray[axis] ** 2 / birth.covariance[axis, axis]
    depth_m = max(toward / length, 0.5)
    return camera[X] + ray[X] * depth_m, camera[Y] + ray[Y] * depth_m, camera[Z] + ray[Z] * depth_m


@kernel
def begin(
    births: Records,
    children: Records,
    count: int,
    found: Floats,
    time_s: float,
    to_ray: Floats,
    matrix: Floats,
    model: Record,
) -> int:
    """Each of `births` is a prior whose score is the log of its rate. Returns the number of children."""
    ray = np.empty(3)
    for index in range(len(found)):
        for axis in range(3):
            ray[axis] = (
                to_ray[axis, 0] * found[index, U] + to_ray[axis, 1] * found[index, V] + to_ray[axis, 2]
            )
        for number in range(len(births)):
            children[count] = births[number]
            child = children[count]
            association.update(child, found[index], _on_ray(child, ray, model), matrix, model)
            child.score = child.score + math.log(model.interval_s) if child.is_ball else births[number].score
            _take(child, found, index, time_s, model)
            child.root, child.regret, child.is_low = child.last, -child.score, child.mean[Z] < 0
            child.margin = found[index, MARGIN] if child.is_ball else model.margin_nats
            add_contact(child, APPEAR, time_s, 0.0)
            count += child.regret < child.margin and count < len(children) - 1
    return count
