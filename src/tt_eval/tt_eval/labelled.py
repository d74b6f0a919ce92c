"""`tt eval` on a folder of videos or detection files, each with a `.json` of labels beside it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError

from tt_analysis import inputs
from tt_analysis.analysis import Job, start
from tt_analysis.parameters import PipelineParameters
from tt_camera.finder import find_table
from tt_camera.video import Video
from tt_core.errors import InputError, explain
from tt_core.events import Detections, TrackerUpdate
from tt_core.table import Floats, Side
from tt_eval import scores
from tt_eval.baseline import paper_bounces
from tt_eval.strips import write_strips

WITHIN_S, WITHIN_FAST_S, FAST_HZ = 0.085, 0.035, 100
MARGIN_S = 0.15  # in a video, bounces further than this outside the labelled span are dead balls


class Labels(BaseModel):
    corners: list[tuple[float, float]]
    launcher_side: Side = "right"
    size: tuple[int, int] | None = None
    view: str = ""
    fps: float = 0.0
    bounce_times_s: list[float] = []
    bounces: list[tuple[float, float, float]] = []
    flights: list[list[tuple[float, float, float, float]]] = []
    point: dict[str, str] | None = None

    def job(self, parameters: PipelineParameters) -> Job:
        corners = ",".join(str(value) for corner in self.corners for value in corner)
        return Job(
            parameters.changed(table={"corners": corners, "launcher_side": self.launcher_side}),
            {"mode": "match"},
            self.size,
        )


def cases_in(folder: Path) -> list[tuple[Path, Labels]]:
    cases = []
    for path in sorted(folder.rglob("*")):
        if (
            path.suffix.lower() in inputs.VIDEO_SUFFIXES + inputs.TABLE_SUFFIXES
            and (labels := path.with_suffix(".json")).exists()
        ):
            try:
                cases.append((path, Labels.model_validate_json(labels.read_text("utf-8-sig"))))
            except ValidationError as error:
                raise InputError(f"{labels}: {explain(error):.200}") from None
    if not cases:
        raise InputError(f"{folder} holds no video or CSV with a .json of labels beside it")
    return cases


@dataclass
class Group:
    ours: scores.BounceTally = field(default_factory=scores.BounceTally)
    paper: scores.BounceTally = field(default_factory=scores.BounceTally)
    flights: int = 0
    flight_errors_m: list[float] = field(default_factory=list)
    one_point: list[bool] = field(default_factory=list)
    points: list[tuple[bool, bool]] = field(default_factory=list)  # winner right, cause right
    corner_errors: list[float] = field(default_factory=list)  # of the picture's width

    def lines(self) -> list[str]:
        lines = [f"bounces: {self.ours}", f"the paper's rule: {self.paper}"]
        if self.flights:
            mean_cm = 100 * np.mean(self.flight_errors_m or [np.nan])
            lines.append(
                f"3D error {mean_cm:.1f} cm, {len(self.flight_errors_m)} of {self.flights} flights solved"
            )
        if self.one_point:
            lines.append(
                f"exactly one point in {sum(self.one_point)} of {len(self.one_point)} clips with no "
                "labelled point"
            )
        if self.points:
            winners, causes = np.sum(self.points, 0)
            lines.append(
                f"of {len(self.points)} labelled points, {winners} winners and {causes} causes right"
            )
        if self.corner_errors:
            lines.append(
                f"table found unaided: worst corner off by {max(self.corner_errors):.2%} of the width"
            )
        return lines


def _corner_error(path: Path, labels: Labels) -> float:
    video = Video(str(path))
    try:
        found = np.array(find_table(video, labels.launcher_side).corners)
    except InputError:
        return np.inf
    return float(np.linalg.norm(found[:, None] - labels.corners, axis=2).min(0).max() / video.size[0])


def _score_case(
    path: Path,
    labels: Labels,
    groups: list[Group],
    parameters: PipelineParameters,
    strips: Path | None,
    unaided: bool,
) -> None:
    analysis = start(path, labels.job(parameters))
    events, session, is_video = list(analysis.events), analysis.session, analysis.source is not None
    assert session.table is not None
    flights = [flight for event in events if isinstance(event, TrackerUpdate) for flight in event.flights]
    true_s = labels.bounce_times_s or [bounce[0] for bounce in labels.bounces]
    placed, within_s = (
        np.reshape(labels.bounces, (-1, 3)),
        WITHIN_FAST_S if labels.fps > FAST_HZ else WITHIN_S,
    )

    def counted(found: Floats) -> Floats:
        span = (min(true_s) - MARGIN_S, max(true_s) + MARGIN_S) if is_video and true_s else (-np.inf, np.inf)
        return found[(span[0] <= found[:, 0]) & (found[:, 0] <= span[1])]

    ours = counted(np.reshape([(one.time_s, one.x_m, one.y_m) for one in session.bounces], (-1, 3)))
    paper = counted(paper_bounces(flights, session.table))
    corner_errors = [_corner_error(path, labels)] if unaided and is_video else []
    for group in groups:
        errors = group.ours.add(ours, true_s, placed, within_s)
        group.paper.add(paper, true_s, placed, within_s)
        group.flights += len(labels.flights)
        group.flight_errors_m += scores.flight_errors_m(
            flights, [np.array(flight) for flight in labels.flights]
        )
        group.corner_errors += corner_errors
        if labels.point:
            only = session.points[0] if len(session.points) == 1 else None
            group.points.append(
                (
                    bool(only and only.winner == labels.point["winner"]),
                    bool(only and only.cause == labels.point["cause"]),
                )
            )
        elif is_video:
            group.one_point.append(len(session.points) == 1)
    if strips and errors:
        detections = [event for event in events if isinstance(event, Detections)]
        write_strips(errors, Video(str(path)) if is_video else None, detections, session.table, strips)


def evaluate(
    folder: Path, out: Path | None, parameters: PipelineParameters, unaided: bool = False
) -> dict[str, Group]:
    """Prints and returns the figures for each subfolder and for each kind of view."""
    groups: dict[str, Group] = defaultdict(Group)
    for path, labels in cases_in(folder):
        relative = path.relative_to(folder)
        names = [f"{labels.view or 'any'} view", *relative.parts[:-1][:1]]
        strips = out / folder.resolve().name / relative.with_suffix("") if out else None
        _score_case(path, labels, [groups[name] for name in names], parameters, strips, unaided)
    for name in sorted(groups, key=lambda name: (name.endswith(" view"), name)):
        print(f"{folder.resolve().name}, {name}", *groups[name].lines(), sep="\n    ", flush=True)
    return groups
