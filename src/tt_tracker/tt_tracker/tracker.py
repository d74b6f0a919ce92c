"""Detections in; contacts, and the flights between them, out."""

import math
from dataclasses import replace

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import BallState, Contact, Detections, TrackerUpdate
from tt_core.physics import GRAVITY_MPS2
from tt_core.table import Floats
from tt_core.turning import turned_state, with_launcher_at
from tt_tracker.births import Births
from tt_tracker.chain import Chain, Link
from tt_tracker.forecast import ball_state
from tt_tracker.hearing import Hearing
from tt_tracker.hindsight import Hindsight
from tt_tracker.hypothesis import APPEAR, SCORE, VANISH
from tt_tracker.search import Commitment, Search
from tt_tracker.settings import TrackerSettings

LONGEST_GAP_S = 0.25  # between frames; a whole return fits in a longer one
LONGEST_STEP_S = 0.045  # of the search: a little more than a frame at 24 fps
MOST_PER_FRAME = 24
NOTHING = np.empty((0, 5))
LEARNING_RATE = 0.25  # of the noise and the frame interval
NOISE_TRUST_SPAN, TIMING_NOISE_SPAN_S = (0.6, 4.0), (0.001, 0.01)  # between which they are learnt
FEWEST_TO_LEARN = 10  # sightings in a fit
FASTEST_TOSS_MPS, LOWEST_TOSS_M = 2.2, 0.28  # sideways, with room for a poor depth; and at its top
HEADROOM = 1.3  # the filter allows for more noise than fits show, as they absorb some


class Tracker:
    """The search decides what happened, a chain for each ball places it, and clear flights teach both."""

    def __init__(
        self,
        calibration: Calibration,
        settings: TrackerSettings,
        first_ball: int = 1,
        every_frame: bool = True,
    ) -> None:
        """Without `every_frame`, frames with no detection are left out and gaps mean nothing."""
        self._calibration, self._every_frame = calibration, every_frame
        self.launcher_side = calibration.launcher_side  # of the results; it may be set to the opposite end
        self._search = Search(calibration, settings)
        self._births = Births(self._search.model)
        self._hearing, self._hindsight = Hearing(), Hindsight()
        self._first_ball = first_ball  # a ball's number counts on from this by its first detection's
        self._chains: dict[int, Chain] = {}
        self._links: list[Link] = []
        self._now_s: float | None = None
        self._stepped_s = 0.0
        self._last: Detections | None = None  # that had any
        self._intervals = 0

    def update(self, detections: Detections) -> TrackerUpdate:
        now_s, search = detections.time_s, self._search
        self._hearing.hear(detections.clicks_s)
        if self._every_frame and self._now_s is not None and not -0.05 < now_s - self._now_s < LONGEST_GAP_S:
            ended = self.finish()
            self._now_s = now_s
            return ended
        self._now_s = now_s
        while len(search.pool) and now_s - self._stepped_s > LONGEST_STEP_S:
            self._step(NOTHING, detections.frame, self._stepped_s + LONGEST_STEP_S * 0.75)
        if len(boxes := self._fresh(detections)) and (now_s > self._stepped_s or not len(search.pool)):
            self._step(boxes, detections.frame, now_s)
        waiting_s = [chain.held_s for chain in self._chains.values()]
        settled_s = min([search.earliest_s if len(search.pool) else now_s, *waiting_s])
        return self._take(now_s, settled_s - LONGEST_STEP_S)

    def balls(self) -> list[BallState]:
        """Those in flight at the last frame, with where they are going."""
        model, now_s = self._search.model, self._now_s or 0.0
        states = (
            ball_state(self._first_ball + root, rivals, shares, now_s, now_s - self._stepped_s, model)
            for root, rivals, shares in self._search.in_flight()
        )
        scaled = map(self._hindsight.scaled, states)
        is_turned = self.launcher_side != self._calibration.launcher_side
        return list(map(turned_state, scaled) if is_turned else scaled)

    def finish(self) -> TrackerUpdate:
        """End every ball, as the input has ended or broken off."""
        self._follow(self._search.finish())
        self._chains, self._last, now_s = {}, None, self._now_s or 0.0
        return replace(self._take(now_s, now_s), interrupted=True)

    def next_ball(self) -> int:
        """A number that no ball has had, for a tracker that takes over."""
        return self._first_ball + int(self._search.model["detections"])

    def _take(self, now_s: float, settled_s: float) -> TrackerUpdate:
        links, self._links = self._links, []
        contacts = tuple(self._named(contact) for link in links for contact in link.contacts)
        flights = tuple(link.flight for link in links if link.flight)
        update = TrackerUpdate(now_s, settled_s, flights, False, contacts, self._calibration.launcher_side)
        return with_launcher_at(self.launcher_side, update)

    def _fresh(self, detections: Detections) -> Floats:
        """The best boxes, with the lens undone. What sits on the very same spot is a repeated frame."""
        boxes, last = detections.boxes, self._last
        if not len(boxes):
            return boxes
        self._last = detections
        if last and detections.frame > last.frame and detections.time_s > last.time_s:
            interval_s = (detections.time_s - last.time_s) / (detections.frame - last.frame)
            self._intervals += 1
            rate = max(1 / self._intervals, LEARNING_RATE / 4)
            self._search.model["interval_s"] += rate * (
                min(interval_s, 0.1) - self._search.model["interval_s"]
            )
        before = {(box[0], box[1]) for box in last.boxes.tolist()} if last else set()
        kept = [box for box in boxes.tolist() if (box[0], box[1]) not in before]
        boxes = np.array(sorted(kept, key=lambda box: -box[SCORE])[:MOST_PER_FRAME], float).reshape(-1, 5)
        boxes[:, :2] = self._calibration.undistort(boxes[:, :2])
        return boxes

    def _step(self, boxes: Floats, frame: int, time_s: float) -> None:
        step_s = time_s - self._stepped_s if len(self._search.pool) else LONGEST_STEP_S
        self._stepped_s = time_s
        self._search.model["heard_nats"] = self._hearing.nats(time_s - step_s, time_s)
        if commitments := self._search.step(boxes, frame, time_s, step_s, self._births.priors):
            self._follow(commitments)

    def _follow(self, commitments: list[Commitment]) -> None:
        for one in commitments:
            following_s = [contact.time_s for contact in one.contacts[1:]] + [one.next_s]
            for contact, next_s in zip(one.contacts, following_s, strict=True):
                if contact.kind == APPEAR:
                    chain = Chain(self._first_ball + one.root, contact, self._calibration, self._search.model)
                    self._chains[one.root] = chain
                    continue
                with np.errstate(all="ignore"):  # a hopeless fit may fly off to infinity, and is dropped
                    links = self._chains[one.root].add(contact, one.sightings, next_s)
                for link in links:
                    self._learn(link)
                self._links += links
                if contact.kind == VANISH:
                    del self._chains[one.root]
        living = set(self._search.pool["root"].tolist())
        self._chains = {root: chain for root, chain in self._chains.items() if root in living}

    def _learn(self, link: Link) -> None:
        """The noise of this video, and where its feeds come from, from flights that are beyond doubt."""
        if not (link.flight and link.residuals is not None):
            return
        self._hindsight.learn(link.flight)
        bounce, residuals, model = link.flight.bounce, link.residuals, self._search.model
        if not (bounce and bounce.seen):
            return
        self._hearing.learn(bounce.time_s)
        if len(residuals) < FEWEST_TO_LEARN:
            return
        along, across = HEADROOM * np.sqrt(np.square(residuals).sum(0) / (len(residuals) - 3))
        model["noise_trust"] = np.clip(model["noise_trust"] * across**LEARNING_RATE, *NOISE_TRUST_SPAN)
        model["timing_noise_s"] = np.clip(
            model["timing_noise_s"] * along**LEARNING_RATE, *TIMING_NOISE_SPAN_S
        )
        first = link.contacts[0]
        if self._named(first).kind in ("appear", "launch") and bounce.x_m * first.place_m[0] < 0:
            self._births.learn(np.array([*first.place_m, *first.velocity_mps]))

    def _named(self, contact: Contact) -> Contact:
        """A first sighting may be a launch, at the launcher's mouth, or a toss, high and slow."""
        if contact.kind != "appear":
            return contact
        along, across, up = contact.velocity_mps
        top_m = contact.place_m[2] + max(up, 0) ** 2 / (2 * GRAVITY_MPS2)
        if math.hypot(along, across) < FASTEST_TOSS_MPS:
            return replace(contact, kind="toss") if top_m > LOWEST_TOSS_M else contact
        is_launch = along * contact.place_m[0] < 0 and self._births.is_at_mouth(contact.place_m)
        return replace(contact, kind="launch") if is_launch else contact


def warm_up() -> None:
    """Compile or load the kernels now, and not on a live ball."""
    table = Calibration(size=(1280, 720), corners=((240, 240), (1040, 240), (1160, 520), (120, 520)))
    tracker = Tracker(table, TrackerSettings())
    for frame in range(12):
        u, v = table.camera.project(np.array([1 - 0.15 * frame, 0, 0.02 + 0.06 * abs(frame - 9.5)]))
        tracker.update(Detections(frame, frame / 30, np.array([[u, v, 0, 0, 1]])))
        tracker.balls()
    tracker.finish()
