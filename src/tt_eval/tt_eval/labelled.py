"""`tt eval` on a folder of videos or detection files, each with a `.json` of labels beside it."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tt_analysis import pipeline
from tt_analysis.analysis import start
from tt_analysis.inputs import is_detections
from tt_analysis.parameters import PipelineParameters
from tt_camera.finder import NoTableError
from tt_camera.video import Video
from tt_core.calibration import Calibration
from tt_core.calls import Shot
from tt_core.errors import InputError
from tt_core.events import Detections, TrackerUpdate
from tt_core.table import CORNERS_M, OPPOSITE, Floats
from tt_eval import scores
from tt_eval.baseline import paper_bounces
from tt_eval.call_scores import ReturnTally, Sureness, are_whole_points
from tt_eval.labels import Labels, cases_in
from tt_eval.strips import write_strips
from tt_sessions.session import Session
from tt_sessions.timeline import Event
from tt_sessions.wording import call_line

WITHIN_S, WITHIN_FAST_S, FAST_HZ = 0.085, 0.035, 100
MARGIN_S = 0.15  # in a video, bounces further than this outside the labelled span are dead balls


@dataclass
class Group:
    ours: scores.BounceTally = field(default_factory=scores.BounceTally)
    paper: scores.BounceTally = field(default_factory=scores.BounceTally)
    flights: int = 0
    flight_errors_m: list[float] = field(default_factory=list)
    one_point: list[bool] = field(default_factory=list)
    points: list[tuple[bool, bool]] = field(default_factory=list)  # winner right, cause right
    whole_points: list[bool] = field(default_factory=list)
    returns: ReturnTally = field(default_factory=ReturnTally)
    sureness: Sureness = field(default_factory=Sureness)
    corner_errors: list[float] = field(default_factory=list)  # of the picture's width

    def lines(self) -> list[str]:
        lines = [f"bounces: {self.ours}", f"the paper's rule: {self.paper}"] * (not self.whole_points)
        if self.whole_points:
            lines.append(f"whole points right in {sum(self.whole_points)} of {len(self.whole_points)} clips")
        if self.returns.returns:
            lines.append(f"real returns: {self.returns}")
        if self.sureness.calls:
            lines.append(str(self.sureness))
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


def _corner_error(table: Calibration, labels: Labels) -> float:
    """Either end may be the launcher's, but a table whose ends were taken for its sides is far off."""
    true = Calibration(size=table.size, corners=tuple(labels.corners), launcher_side=labels.launcher_side)
    found = table.to_picture(CORNERS_M)
    apart_px = np.linalg.norm([found, np.roll(found, 2, 0)] - true.to_picture(CORNERS_M), axis=2)
    return float(apart_px.max(1).min() / table.size[0])


def _tell_slow_motion(path: Path, session: Session) -> None:
    if session.slow_motion > 1:
        print(f"{path.name}: taken for {session.slow_motion}x slow motion")


def _as_drills(events: list[Event], table: Calibration, parameters: PipelineParameters) -> list[Shot]:
    """The shots with each end as the launcher's."""
    shots = []
    for side in (table.launcher_side, OPPOSITE[table.launcher_side]):
        turned = table.changed(launcher_side=side, side_inferred=False)
        session = Session(table=turned)
        deque(pipeline.score(pipeline.track(events, turned, parameters), session), 0)
        shots += session.shots
    return shots


def _score_points(path: Path, labels: Labels, groups: list[Group], parameters: PipelineParameters) -> None:
    try:
        analysis = start(path, labels.job(parameters))
        deque(analysis.events, 0)
        called = analysis.session.points
        _tell_slow_motion(path, analysis.session)
    except InputError:  # no table was found
        called = None
    for group in groups:
        is_right = called is not None and are_whole_points(called, labels.points or [], group.sureness)
        group.whole_points.append(is_right)
    if not is_right:
        print(f"{path.name}: {'no table' if called is None else [call_line(point) for point in called]}")


def _score_case(
    path: Path,
    labels: Labels,
    groups: list[Group],
    parameters: PipelineParameters,
    strips: Path | None,
    unaided: bool,
) -> None:
    unaided = unaided and not is_detections(path)
    try:
        analysis = start(path, labels.model_copy(update={"corners": []} if unaided else {}).job(parameters))
    except NoTableError:
        print(f"{path.name}: no table")
        for group in groups:
            group.corner_errors.append(np.inf)
        return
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
    corner_errors = [_corner_error(session.table, labels)] if unaided and labels.corners else []
    _tell_slow_motion(path, session)
    detections = [event for event in events if isinstance(event, Detections)]
    has_returns = is_video and labels.view != "behind" and len(true_s) > 2
    shots = _as_drills(list(detections), session.table, parameters) if has_returns else []
    for group in groups:
        if has_returns:
            group.returns.add(shots, true_s, group.sureness)
        errors = group.ours.add(ours, true_s, placed, within_s)
        group.paper.add(paper, true_s, placed, within_s)
        group.flights += len(labels.flights)
        group.flight_errors_m += scores.flight_errors_m(
            flights, [np.array(flight) for flight in labels.flights]
        )
        group.corner_errors += corner_errors
        if labels.point:
            only = session.points[0] if len(session.points) == 1 else None
            for point in session.points:
                group.sureness.add(point, point is only and point.winner == labels.point["winner"])
            group.points.append(
                (
                    bool(only and only.winner == labels.point["winner"]),
                    bool(only and only.cause == labels.point["cause"]),
                )
            )
        elif is_video:
            group.one_point.append(len(session.points) == 1)
    if strips and errors:
        write_strips(errors, Video(str(path)) if is_video else None, detections, session.table, strips)


def evaluate(
    folder: Path, out: Path | None, parameters: PipelineParameters, unaided: bool = False
) -> dict[str, Group]:
    """Prints and returns the figures for each subfolder and for each kind of view."""
    groups: dict[str, Group] = defaultdict(Group)
    for path, labels in cases_in(folder):
        relative = path.relative_to(folder)
        names = [f"{labels.view or 'any'} view", "every view", *relative.parts[:-1][:1]]
        strips = out / folder.resolve().name / relative.with_suffix("") if out else None
        if labels.points is None:
            _score_case(path, labels, [groups[name] for name in names], parameters, strips, unaided)
        else:
            _score_points(path, labels, [groups[name] for name in names], parameters)
    for name in sorted(groups, key=lambda name: (name.endswith(" view"), name)):
        print(f"{folder.resolve().name}, {name}", *groups[name].lines(), sep="\n    ", flush=True)
    return groups
