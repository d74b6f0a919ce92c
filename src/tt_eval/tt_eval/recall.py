"""`tt eval --recall`: in how many frames the ball was proposed, and in how many of those accepted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from pydantic import BaseModel, ValidationError

from tt_analysis import inputs, pipeline
from tt_analysis.parameters import PipelineParameters
from tt_camera.steadier import steadied
from tt_camera.video import Video
from tt_core.calibration import Calibration
from tt_core.errors import InputError, explain
from tt_core.events import Detections, TrackerUpdate
from tt_core.frame import Frame, Pixels
from tt_core.table import Floats, Side, inside_by_m
from tt_detector.detector import CropDetector, Model
from tt_eval.simulation import RATES_HZ, SHOTS_A_SCENE, SIZE, VIEWS
from tt_sim.film import film
from tt_sim.look import Look
from tt_sim.world import World

Fate = Literal["found", "refused", "not proposed"]

WITHIN_BALLS = 2.0  # a detection this near to the ball, in its widths, is the ball
TIMING_S = 0.015  # and a fast ball may be this much early or late, since frames' stamps are
AROUND_TABLE_M = 0.5  # a simulated ball counts above the table's plane and this near to the table
SLOWEST_MPS = 1.0
TILE_BALLS, TILE_PX, TILES_A_STRIP = 30, 240, 8
COLOURS = {"refused": (0, 200, 255), "not proposed": (80, 80, 255)}
CROP_COLOUR = (255, 220, 120)


@dataclass(frozen=True)
class Search:
    """What the detector looked at in one frame, and what it found."""

    detections: Detections
    crops: Floats  # rows of u, v, width, height


@dataclass(frozen=True)
class Target:
    """Where a ball is in one frame."""

    search: Search
    place: Floats
    ball_px: float
    within_px: float

    @classmethod
    def at(cls, search: Search, path_m: Floats, table: Calibration) -> "Target":
        """`path_m` holds the ball's places `TIMING_S` before the frame, at it and as long after it."""
        before, place, after = table.camera.project(path_m)
        ball_px = float(table.camera.ball_px(path_m[1]))
        return cls(search, place, ball_px, WITHIN_BALLS * ball_px + float(np.linalg.norm(after - before)) / 2)

    @property
    def matches(self) -> Floats:
        boxes = self.search.detections.boxes
        return boxes[np.linalg.norm(boxes[:, :2] - self.place, axis=1) < self.within_px]

    @property
    def fate(self) -> Fate:
        if len(self.matches):
            return "found"
        crops = self.search.crops
        held = (np.abs(crops[:, :2] - self.place) < (crops[:, 2:] - self.ball_px) / 2).all(1)
        return "refused" if held.any() else "not proposed"


@dataclass
class RecallTally:
    fates: Counter[Fate] = field(default_factory=Counter)
    frames: int = 0  # with a ball
    others: int = 0  # detections in those frames that are not it

    def add(self, targets: list[Target]) -> "RecallTally":
        self.fates.update(target.fate for target in targets)
        boxes = {one.search.detections.frame: len(one.search.detections.boxes) for one in targets}
        self.frames += len(boxes)
        self.others += sum(boxes.values()) - sum(target.fate == "found" for target in targets)
        return self

    def __str__(self) -> str:
        total, found = self.fates.total(), self.fates["found"]
        if not (proposed := total - self.fates["not proposed"]):
            return f"none of {total} balls proposed" if total else "no flight to measure against"
        return (
            f"{total} balls, {proposed / total:.1%} proposed, {found / proposed:.1%} of those accepted, "
            f"{found / total:.1%} found; {self.others / self.frames:.2f} other detections a frame"
        )


def search_frames(frames: Iterable[Frame], table: Calibration, model: Model) -> Iterator[Search]:
    """Leaves out the frames that the detector passes over, such as repeats."""
    detector = model.detector(table)
    if not isinstance(detector, CropDetector):
        raise InputError("--recall measures crops, and an official YOLOv7 export looks at whole frames")
    for frame in frames:
        detections = detector.update(frame)
        if (crops := detector.crop_boxes()) is not None:
            yield Search(detections, crops)


def _moments_s(search: Search) -> Floats:
    return search.detections.time_s + np.array([-TIMING_S, 0, TIMING_S])


def _in_picture(targets: Iterable[Target], table: Calibration) -> list[Target]:
    return [one for one in targets if (one.place >= 0).all() and (one.place < table.size).all()]


def true_targets(searches: list[Search], world: World, table: Calibration) -> list[Target]:
    """Every simulated ball in play, even one that a player hides."""
    targets = []
    for search in searches:
        for ball in world.balls:
            if ball.start_s <= search.detections.time_s < ball.end_s:
                before, (x_m, y_m, z_m), after = path_m = ball.at(_moments_s(search))
                flying = np.linalg.norm(after - before) > SLOWEST_MPS * 2 * TIMING_S
                if flying and z_m > 0 and inside_by_m(x_m, y_m) > -AROUND_TABLE_M:
                    targets.append(Target.at(search, path_m, table))
    return _in_picture(targets, table)


def fitted_targets(
    searches: list[Search], table: Calibration, parameters: PipelineParameters
) -> list[Target]:
    """The ball along each fitted flight that starts or ends in a bounce on the table."""
    events = pipeline.track((search.detections for search in searches), table, parameters)
    flights = [flight for event in events if isinstance(event, TrackerUpdate) for flight in event.flights]
    targets = (
        Target.at(search, flight.places_m(_moments_s(search)), table)
        for flight in flights
        if (flight.bounce or flight.begins == "bounce")
        for search in searches
        if flight.start_s <= search.detections.time_s < flight.end_s
    )
    return _in_picture(targets, table)


def _tile(picture: Pixels, target: Target) -> Pixels:
    scale = TILE_PX / (TILE_BALLS * target.ball_px)
    origin = target.place - TILE_PX / 2 / scale
    tile = cv2.warpAffine(picture, np.column_stack([np.eye(2), -origin]) * scale, (TILE_PX, TILE_PX))
    for crop in target.search.crops:
        low, high = ((crop[:2] + [-crop[2:] / 2, crop[2:] / 2] - origin) * scale).astype(int).tolist()
        cv2.rectangle(tile, low, high, CROP_COLOUR)
    colour, middle = COLOURS[target.fate], (TILE_PX // 2, TILE_PX // 2)
    cv2.circle(tile, middle, round(target.within_px * scale), colour, 1, cv2.LINE_AA)
    tile[:24] = 0
    caption = f"{target.search.detections.time_s:.2f} s  {target.fate}"
    cv2.putText(tile, caption, (6, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour, 1, cv2.LINE_AA)
    return tile


def write_lost(targets: list[Target], frames: Iterable[Frame], stem: Path) -> None:
    """Strips of the frames in which the ball was lost: a ring where it is, and a square for each crop."""
    lost = defaultdict(list)
    for target in targets:
        if target.fate != "found":
            lost[target.search.detections.frame].append(target)
    tiles = [_tile(frame.to_bgr(), target) for frame in frames for target in lost.get(frame.index, [])]
    stem.parent.mkdir(parents=True, exist_ok=True)
    for number, first in enumerate(range(0, len(tiles), TILES_A_STRIP), 1):
        strip = np.hstack(tiles[first : first + TILES_A_STRIP])
        Path(f"{stem}-lost-{number:02}.jpg").write_bytes(cv2.imencode(".jpg", strip)[1].tobytes())


class _GivenTable(BaseModel):
    corners: list[tuple[float, float]] = []
    launcher_side: Side | None = None


def _table(video: Path, parameters: PipelineParameters) -> Calibration:
    """From the corners in the `.json` beside the video, or else found in its picture."""
    given, labels = _GivenTable(), video.with_suffix(".json")
    if labels.exists():
        try:
            given = _GivenTable.model_validate_json(labels.read_text("utf-8-sig"))
        except ValidationError as error:
            raise InputError(f"{labels}: {explain(error):.200}") from None
    corners = ",".join(str(value) for corner in given.corners for value in corner)
    parameters = parameters.changed(table={"corners": corners or None, "launcher_side": given.launcher_side})
    return inputs.table_for(Video(str(video)), parameters.table)


def evaluate_videos(source: Path, out: Path | None, parameters: PipelineParameters) -> dict[str, RecallTally]:
    """Prints and returns the figures for one video, or for each subfolder and loose video of a folder."""
    folder, paths = (source.parent, [source]) if source.is_file() else (source, sorted(source.rglob("*")))
    if not (videos := [path for path in paths if path.suffix.lower() in inputs.VIDEO_SUFFIXES]):
        raise InputError(f"{source} holds no video")
    model, name = Model(parameters.detector), folder.resolve().name
    tallies: dict[str, RecallTally] = defaultdict(RecallTally)
    for video in videos:
        relative = video.relative_to(folder).with_suffix("")
        try:
            table = _table(video, parameters)
        except InputError as error:
            print(f"{name}, {relative}: left out: {error}", flush=True)
            continue
        targets = fitted_targets(
            list(search_frames(steadied(Video(str(video))), table, model)), table, parameters
        )
        tallies[relative.parts[0]].add(targets)
        if out:
            write_lost(targets, steadied(Video(str(video))), out / name / relative)
    for venue, tally in tallies.items():
        print(f"{name}, {venue}: {tally}", flush=True)
    return tallies


def evaluate_simulated(
    shots: int, seed: int, out: Path | None, parameters: PipelineParameters
) -> dict[str, RecallTally]:
    """Prints and returns the figures for each view."""
    model = Model(parameters.detector)
    tallies: dict[str, RecallTally] = defaultdict(RecallTally)
    for scene, done in enumerate(range(0, shots, SHOTS_A_SCENE), seed):
        view, world = VIEWS[scene % len(VIEWS)], World(np.random.default_rng(scene))
        seconds = world.feed(min(shots - done, SHOTS_A_SCENE), np.random.default_rng(scene).uniform(25, 100))
        look = Look.random(scene, SIZE, view)
        frames: Callable[[], Iterator[Frame]] = partial(
            film, world, look, RATES_HZ[scene % len(RATES_HZ)], seconds
        )
        table = look.calibration
        targets = true_targets(list(search_frames(frames(), table, model)), world, table)
        tallies[view].add(targets)
        if out:
            write_lost(targets, frames(), out / "simulated" / str(scene))
    for name, tally in sorted(tallies.items()):
        print(f"simulated, {name} view: {tally}", flush=True)
    return tallies
