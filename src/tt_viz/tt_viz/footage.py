"""The video of a session, wherever it is kept: its recording, or the replays of a live one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tt_camera.video import Video
from tt_core.encode import Samples
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_sessions import replays
from tt_sessions.folder import added_videos
from tt_sessions.session import Session
from tt_viz.soundtrack import has_sound, sound_of
from tt_viz.spans import Span, joined


class MovedError(InputError):
    """The recording is not where it was."""


@dataclass(frozen=True)
class Reel:
    """An unbroken stretch of video. Its times are the video's, which differ from life's in slow motion."""

    files: tuple[Path, ...]
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Footage:
    reels: tuple[Reel, ...]  # in order; they may overlap, or leave gaps
    is_recording: bool = True

    @classmethod
    def of_recording(cls, files: Sequence[Path], session: Session) -> "Footage":
        """A file may understate its length, but the analysis has read to its end."""
        video = Video(*files)
        end_s = max(video.duration_s, session.video_s(session.duration_s) + 1 / video.rate_hz)
        return cls((Reel(tuple(files), 0.0, end_s),))

    def within(self, spans: Iterable[Span]) -> list[Span]:
        """The parts of the spans that were filmed."""
        filmed = joined((reel.start_s, reel.end_s) for reel in self.reels)
        common = [(max(a[0], b[0]), min(a[1], b[1])) for a in joined(spans) for b in filmed]
        return [(start_s, end_s) for start_s, end_s in common if start_s < end_s]

    def frames(self, span: Span) -> Iterator[Frame]:
        from_s, end_s = span
        for reel in self.reels:
            if reel.start_s < end_s and from_s < reel.end_s:
                for frame in Video(*reel.files, start_s=max(from_s - reel.start_s, 0.0)):
                    if (time_s := reel.start_s + frame.time_s) >= end_s:
                        return
                    if time_s >= from_s:
                        yield replace(frame, time_s=time_s)
                        from_s = time_s + replays.SAME_FRAME_S

    def sound(self, spans: list[Span]) -> Iterator[Samples] | None:
        """Of the spans, end to end. None if the video is silent."""
        pieces = Video(*self.reels[0].files).pieces if self.is_recording else []
        return sound_of(pieces, spans) if has_sound(pieces) else None


def recording_of(session: Session, folder: Path) -> tuple[Path, ...]:
    """Its files: added in the app, where they were analysed, or else beside the session's folder."""
    if added := added_videos(folder):
        return added
    analysed = tuple(Path(file) for file in session.source_files)
    if analysed and all(file.is_file() for file in analysed):
        return analysed
    names = [file.name for file in analysed] or [Path(session.source).name]
    for place in (folder, folder.parent):
        files = tuple(place / name for name in names)
        if all(file.is_file() for file in files) and not why_another(files, session):
            return files
    return ()


def why_another(files: Sequence[Path], session: Session) -> str:
    """Why these files cannot be what the session was made from; empty if they can."""
    try:
        video = Video(*files)
    except InputError as error:
        return str(error)
    if session.table and video.size != session.table.size:
        return "{} is {}x{}, but the session's video was {}x{}".format(
            files[0].name, *video.size, *session.table.size
        )
    if 0 < video.duration_s < session.video_s(session.duration_s) - 1:
        return f"{files[0].name} is shorter than the session"
    return ""


def footage_of(session: Session, folder: Path) -> Footage:
    if kept := replays.replays_in(folder):
        return Footage(tuple(Reel((one.path,), one.start_s, one.end_s) for one in kept), is_recording=False)
    if files := recording_of(session, folder):
        return Footage.of_recording(files, session)
    if session.first_stamp_s is not None and not session.source_files:
        raise InputError("no video was kept of this live session")
    where = session.source_files[0] if session.source_files else session.source
    raise MovedError(f"the video {where} has been moved or deleted")
