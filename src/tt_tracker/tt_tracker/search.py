"""The multiple-hypothesis search: detections in, and each ball's contacts out once they are final."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tt_core.calibration import Calibration
from tt_core.kernel import kernel
from tt_core.table import BALL_RADIUS_M, Floats
from tt_tracker import clutter, commitment, hypothesiser, selection, sightings
from tt_tracker.branches import MOST_BRANCHES
from tt_tracker.hypothesis import HYPOTHESIS, NONE, SIZE, Record, Records, end
from tt_tracker.priors import STROKES, Priors, model_of
from tt_tracker.selection import Flags
from tt_tracker.settings import TrackerSettings
from tt_tracker.sightings import LOG_SIZE, STATE

MOST_KEPT, MOST_CHILDREN = 300, 2500  # hypotheses


@dataclass(frozen=True)
class Committed:
    """One contact, as the filter saw it."""

    kind: int
    time_s: float
    state: Floats  # on arriving
    sigma: Floats
    probability: float


@dataclass(frozen=True)
class Commitment:
    root: int
    contacts: list[Committed]
    sightings: Floats  # the ball's latest, some of them after these contacts
    next_s: float  # when its next contact seems to be


@kernel
def _ranked(values: Floats) -> selection.Indices:
    return np.argsort(values)


@kernel
def _room(detections: int, model: Record) -> int:
    """How many hypotheses to keep. Each detection begins a few, which must not crowd out the rest."""
    return int(model.room + model.room_each * detections)


@kernel
def _shortlist(children: Records, count: int, detections: int, model: Record) -> selection.Indices:
    """The children worth weighing, by how far each trails the best claim on its detection."""
    best, trailing = np.zeros(detections + 1), np.empty(count)
    for index in range(count):
        if children[index].taken != NONE:
            best[children[index].taken] = min(best[children[index].taken], children[index].regret)
    near = 0
    for index in range(count):
        trailing[index] = children[index].regret - best[children[index].taken]
        trailing[index] -= children[index].margin
        near += trailing[index] < 0
    listed = _ranked(trailing)[: min(near, 3 * _room(detections, model))]
    for place in range(len(listed)):
        trailing[place] = -children[listed[place]].score
    return listed[_ranked(trailing[: len(listed)])]


@kernel
def _select(
    children: Records, count: int, detections: int, pool: Records, before: Flags, time_s: float, model: Record
) -> Flags:
    """Fill the pool with the children that survive. Returns their conflicts."""
    order = _shortlist(children, count, detections, model)
    conflicts = selection.conflicts_of(children, order, before)
    selection.weigh(children, order, conflicts)
    regrets = np.empty(len(order))
    for place in range(len(order)):
        one = children[order[place]]
        oldest_s = min(one.times_s[0], one.seen_s) if one.pending else one.seen_s
        if not one.is_chosen and time_s - oldest_s > model.lag_s + model.same_contact_s:
            one.regret = np.inf
        if one.is_chosen:
            one.margin = model.margin_nats
        regrets[place] = -np.inf if one.is_chosen else one.regret
    kept = selection.survivors(
        children, order, _ranked(regrets), min(_room(detections, model), len(pool)), model
    )
    for row in range(len(kept)):
        pool[row] = children[order[kept[row]]]
    return selection.among(conflicts, kept)


@kernel
def _step(
    boxes: Floats,
    frame: int,
    time_s: float,
    step_s: float,
    pool: Records,
    before: Flags,
    children: Records,
    branches: Records,
    births: Records,
    strokes: Floats,
    grid: Floats,
    log: Floats,
    links: selection.Indices,
    to_ray: Floats,
    matrix: Floats,
    models: Records,
) -> tuple[Flags, bool, float]:
    """Returns the new pool's conflicts, whether anything is due, and the earliest contact to come."""
    model = models[0]
    found = clutter.weighed(boxes, grid, to_ray, matrix, model)
    count = hypothesiser.extend(
        pool[: len(before)], children, branches, found, time_s, step_s, strokes, matrix, model
    )
    count = hypothesiser.begin(births, children, count, found, time_s, to_ray, matrix, model)
    conflicts = _select(children, count, len(found), pool, before, time_s, model)
    kept = pool[: len(conflicts)]
    sightings.note(kept, found, frame, log, links, model)
    clutter.learn(grid, found, kept, step_s, model)
    model.detections += len(found)
    chosen, count = commitment.due(pool, conflicts, time_s, model)
    while count and not pool[chosen].is_ball:  # nobody needs to hear of these
        conflicts = commitment.commit(pool, conflicts, chosen, count, model)
        chosen, count = commitment.due(pool, conflicts, time_s, model)
    return conflicts, count > 0, commitment.earliest_s(pool[: len(conflicts)], time_s)


class Search:
    def __init__(self, calibration: Calibration, settings: TrackerSettings) -> None:
        self._camera = camera = calibration.camera
        priors = Priors()
        width, height = calibration.size
        cell_px = priors.clutter_cell_m * float(camera.ball_px(np.zeros(3))) / (2 * BALL_RADIUS_M)
        edges_m = camera.plane_sigma_m(np.zeros(3), priors.corner_px)
        self._models = model_of(
            priors,
            **settings.model_dump(),
            **dict(zip(("camera_x_m", "camera_y_m", "camera_z_m"), camera.position_m, strict=True)),
            lag_s=settings.hidden_s + 2 * commitment.SEEN_AFTER_S,
            length_sigma_m=edges_m[0],
            width_sigma_m=edges_m[1],
            width_px=width,
            height_px=height,
            focal_px=camera.intrinsics[0, 0],
            cell_px=cell_px,
            interval_s=1 / 30,
            heard_nats=0,
            noise_trust=1,
            watched_s=1,
            detections=0,
            nodes=0,
        )
        self.model = self._models[0]
        self._grid = np.zeros((math.ceil(height / cell_px), math.ceil(width / cell_px)))
        self._pool, self._children, self._branches = (
            np.zeros(size, HYPOTHESIS) for size in (MOST_KEPT, MOST_CHILDREN, MOST_BRANCHES)
        )
        self._conflicts = np.empty((0, 0), bool)
        self._strokes = np.array(STROKES, float)
        self._log, self._links = np.empty((LOG_SIZE, STATE + SIZE)), np.empty(LOG_SIZE, int)
        self.earliest_s = 0.0

    @property
    def pool(self) -> Records:
        return self._pool[: len(self._conflicts)]

    def step(
        self, boxes: Floats, frame: int, time_s: float, step_s: float, births: Records
    ) -> list[Commitment]:
        self._conflicts, is_due, self.earliest_s = _step(
            boxes,
            frame,
            time_s,
            step_s,
            self._pool,
            self._conflicts,
            self._children,
            self._branches,
            births,
            self._strokes,
            self._grid,
            self._log,
            self._links,
            self._camera.to_ray,
            self._camera.matrix,
            self._models,
        )
        return list(self._commit(time_s)) if is_due else []

    def in_flight(self) -> Iterator[tuple[int, Records, Floats]]:
        """Each probable ball's root, with copies of its likely hypotheses and their shares of the weight."""
        pool = self.pool
        is_flying = pool["is_ball"] & ~pool["is_over"] & (pool["sightings"] > 1)
        for chosen in np.flatnonzero(pool["is_chosen"] & is_flying).tolist():
            shares = commitment.shares(pool, self._conflicts, chosen, self.model) * is_flying
            if shares.sum() > 0.5:
                likely = shares > (1 - self.model["sure"]) * shares.max()
                yield int(pool[chosen]["root"]), pool[likely], shares[likely]

    def finish(self) -> list[Commitment]:
        """Commit all that the best set holds."""
        for one in self.pool:
            if not one["is_over"]:
                end(one)
        commitments = list(self._commit(math.inf))
        self._conflicts = np.empty((0, 0), bool)
        return commitments

    def _commit(self, time_s: float) -> Iterator[Commitment]:
        while True:
            pool, conflicts = self.pool, self._conflicts
            chosen, count = commitment.due(pool, conflicts, time_s, self.model)
            if not count:
                return
            one = pool[chosen]
            if one["is_ball"]:
                contacts = [
                    Committed(
                        int(one["kinds"][index]),
                        float(one["times_s"][index]),
                        one["states"][index].astype(float),
                        one["sigmas"][index].astype(float),
                        commitment.probability(pool, conflicts, chosen, index, self.model),
                    )
                    for index in range(count)
                ]
                next_s = float(one["times_s"][count]) if count < one["pending"] else math.inf
                yield Commitment(int(one["root"]), contacts, self._sightings(int(one["node"])), next_s)
            self._conflicts = commitment.commit(pool, conflicts, chosen, count, self.model)

    def _sightings(self, node: int) -> Floats:
        return self._log[sightings.lineage(self._log, self._links, node, int(self.model["nodes"]))]
