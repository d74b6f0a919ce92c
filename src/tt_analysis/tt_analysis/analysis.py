"""Analyses one video, bag or detections file, into an output folder or only into its session."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import chain, dropwhile
from pathlib import Path

from tt_analysis import inputs, pipeline
from tt_analysis.annotated import add_video, lacking_video
from tt_analysis.detections_csv import read_detections
from tt_analysis.parameters import PipelineParameters
from tt_analysis.pixel_shape import shape_in_play
from tt_analysis.right_table import Tracked, table_in_play
from tt_analysis.slow_motion import in_real_time
from tt_camera.container import check_file
from tt_camera.locate import frame_saved_if_no_table, locate
from tt_camera.optics import may_be_squeezed
from tt_camera.parts import parts_left_out
from tt_camera.sound import clicks_s
from tt_camera.video import Video
from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.events import Detections, TrackerUpdate
from tt_core.frame import Frame
from tt_detector.detector import Model
from tt_sessions.folder import (
    DETECTIONS_FILE,
    NO_TABLE_FILE,
    REPORT_FILE,
    TIMELINE_FILE,
    Folder,
    check_free,
    claimed,
)
from tt_sessions.session import Session
from tt_sessions.timeline import Event, read_timeline
from tt_viz.report import write_report

# Told a stage's name, the seconds of input it has done, and how many there are (0 if unknown).
OnProgress = Callable[[str, float, float], None]


@dataclass(frozen=True)
class Job:
    parameters: PipelineParameters
    rules: dict[str, object]  # those the user chose; a bag's own fill in the rest
    size: tuple[int, int] | None = None
    video: bool = False
    cut: bool = False


@dataclass
class Analysis:
    """Iterating `events` fills in `session`."""

    session: Session
    events: Iterator[Event | TrackerUpdate]
    duration_s: float
    source: inputs.Source | None = None

    def run(self, on_progress: OnProgress, folder: Folder | None = None) -> None:
        for event in self.events:
            if isinstance(event, TrackerUpdate):
                on_progress("Analysing", self.session.video_s(event.time_s), self.duration_s)
                if folder:
                    folder.add_flights(event, self.session.launcher_side)
            elif folder:
                folder.add(event)
        if self.source and self.source.damage:
            self.session.notes.append(f"{self.source.damage}.")
        if not self.session.bounces:
            self.session.notes.append("No ball was seen to bounce on the table.")


def _give_rules(session: Session, job: Job, recorded: dict[str, object]) -> None:
    job.parameters.with_rules_of(recorded).changed(scoring=job.rules).scoring.give_rules_to(session)


def _on_timeline(detections: list[Detections], path: Path) -> list[Event] | None:
    """A session's detections among all else that its tracker was told, but for its first table."""
    beside = path.with_name(TIMELINE_FILE)
    if path.name != DETECTIONS_FILE or not beside.exists():
        return None
    boxes = {(one.frame, one.time_s): one.boxes for one in detections}
    events = [
        replace(one, boxes=boxes.pop((one.frame, one.time_s), one.boxes))
        if isinstance(one, Detections)
        else one
        for one in dropwhile(lambda one: isinstance(one, Calibration), read_timeline(beside))
    ]
    return None if boxes else events  # detections left over are not this timeline's


def _from_detections(path: Path, job: Job, session: Session) -> Analysis:
    check_file(path)
    settings = job.parameters.table
    size = job.size or (Calibration.load(Path(settings.file)).size if settings.file else None)
    if size is None:
        raise InputError("a detections file needs the picture's size: give --size WxH")
    session.table = locate(settings, size, None)
    detections = read_detections(path, size)
    timeline = _on_timeline(detections, path)
    tracked = pipeline.track(
        timeline or detections, session.table, job.parameters, every_frame=bool(timeline)
    )
    return Analysis(session, pipeline.score(tracked, session), detections[-1].time_s if detections else 0.0)


def _from_video(video: Video, table: Calibration, session: Session, job: Job, model: Model) -> Tracked:
    """Mostly it is read once. Slow motion, or doubt about the table, has it read again."""
    parameters = job.parameters
    readings = chain([video], iter(video.again, None))

    def frames() -> Iterator[Frame]:
        for frame in (reading := next(readings)):
            yield replace(frame, time_s=session.time_s(frame.time_s))
        video.damage = reading.damage

    def detect(table: Calibration) -> Iterator[Event]:
        return pipeline.listen(pipeline.detect(frames(), table, model), map(session.time_s, clicks_s(video)))

    def track(table: Calibration) -> Tracked:
        detected = in_real_time(partial(detect, table), table, session, parameters.tracker)
        return pipeline.track(detected, table, parameters)

    given, tracked = parameters.table, track(table)
    if not (given.file or given.camera_info) and may_be_squeezed(table.size):
        table, tracked = shape_in_play(table, tracked, track, inputs.other_shapes(video, table))
    session.table = table
    if not (given.file or given.corners):
        session.table, tracked = table_in_play(table, tracked, track, inputs.other_tables(video, table))
    if session.table is not table:
        session.notes.append("No ball flew on the table that stands out most, so the one in play was taken.")
    return tracked


def _started(source: inputs.Source, path: Path) -> str:
    """A file's own date is only the last resort: it changes when the file is copied."""
    date = source.filmed or datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    return date.isoformat(timespec="seconds")


def start(recording: inputs.Recording, job: Job) -> Analysis:
    """Open an input and find its table. Raises `InputError` before anything is written."""
    files = inputs.files_of(recording)
    path = files[0]
    session = Session(source=path.name)
    _give_rules(session, job, {})
    if inputs.is_detections(path):
        return _from_detections(path, job, session)
    parameters = job.parameters
    source = inputs.open_frames(files, parameters.replay.topic)
    session.started, session.source_files = _started(source, path), [str(file.absolute()) for file in files]
    session.table = table = inputs.table_for(source, parameters.table)
    model = Model(parameters.detector)
    if isinstance(source, Video):
        session.notes += [
            f"{part.name} belongs to the same recording: analyse their folder to get one session."
            for part in parts_left_out(files)
        ]
        tracked = _from_video(source, table, session, job, model)
    else:
        _give_rules(session, job, source.parameters)
        overruled = bool(parameters.table.file or parameters.table.corners)
        timeline = (
            event for event in source.timeline() if not (overruled and isinstance(event, Calibration))
        )
        tracked = pipeline.track(pipeline.detect(timeline, table, model), table, parameters)
    return Analysis(session, pipeline.score(tracked, session), source.duration_s, source)


def _add_video(
    files: tuple[Path, ...], session: Session, out: Path, job: Job, on_progress: OnProgress
) -> None:
    source = inputs.open_frames(files, job.parameters.replay.topic)
    add_video(source, session, out, job.cut, partial(on_progress, "Writing video"))


def _write_events(analysis: Analysis, out: Path, on_progress: OnProgress) -> None:
    """However it ends, what has been called is saved."""
    folder = Folder(out)
    try:
        if analysis.session.table:
            folder.add(analysis.session.table)
        analysis.run(on_progress, folder)
    finally:
        folder.save(analysis.session)
        folder.close()


def analyze_into(
    recording: inputs.Recording, out: Path, job: Job, on_progress: OnProgress = lambda *_: None
) -> Session:
    """The session is `unfinished` from its first file to its last, so that a rerun may replace it."""
    path = (files := tuple(inputs.files_of(recording)))[0]
    if job.video and inputs.is_detections(path):
        raise InputError("a detections file has no pictures to annotate: leave out --video")
    if job.video and (analysed := lacking_video(files, out, job.parameters.table, job.rules)):
        _add_video(files, analysed, out, job, on_progress)
        return analysed
    check_free(out, path.name)
    with frame_saved_if_no_table(out / NO_TABLE_FILE):
        analysis = start(recording, job)
    session = analysis.session
    with claimed(out, path.name):
        session.unfinished = True
        session.save(out)
        _write_events(analysis, out, on_progress)
        session.unfinished = False
        write_report(session, out / REPORT_FILE)
        if job.video:
            _add_video(files, session, out, job, on_progress)
        session.save(out)
    return session
