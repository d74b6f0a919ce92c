"""What `tt analyze` and the graph can read, and where its table is."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Union

from tt_camera.container import check_file
from tt_camera.finder import find_other_shapes, find_other_table
from tt_camera.locate import locate
from tt_camera.parts import recordings_of
from tt_camera.settings import TableSettings
from tt_camera.steadier import steadied
from tt_camera.stream import refuse_stream
from tt_camera.video import Video
from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_sessions.folder import VIDEO_FILE

if TYPE_CHECKING:
    from tt_bags.bag import Bag

Source = Union[Video, "Bag"]
Recording = Path | Sequence[Path]  # a file or a bag, or the parts of a video in playing order
BAG_SUFFIXES = (".mcap", ".db3")
TABLE_SUFFIXES = (".csv", ".tsv")
VIDEO_SUFFIXES = (
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".webm",
    ".avi",
    ".mts",
    ".m2ts",
    ".ts",
    ".mpg",
    ".mpeg",
    ".wmv",
    ".3gp",
)


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(
            file.suffix in BAG_SUFFIXES for file in path.iterdir()
        )
    return path.suffix.lower() in BAG_SUFFIXES


def is_detections(path: Path) -> bool:
    return path.suffix.lower() in TABLE_SUFFIXES


def files_of(recording: Recording) -> Sequence[Path]:
    return [recording] if isinstance(recording, Path) else recording


def open_frames(recording: Recording, topic: str = "") -> Source:
    path, *later_parts = files_of(recording)
    check_file(path)
    if is_bag(path):
        from tt_bags.bag import Bag  # slow to import

        return Bag(path, topic)
    return Video(path, *later_parts)


def table_for(source: Source, settings: TableSettings) -> Calibration:
    """Reads from the source's start, which leaves it as it was."""
    if not isinstance(source, Video):
        return locate(
            settings, source.size, source, source.table, None if settings.camera_info else source.lens
        )

    def frames() -> Iterator[Frame]:
        yield source.first
        yield from source.again()

    return locate(settings, source.size, frames())


def other_tables(video: Video, table: Calibration) -> Iterator[Calibration]:
    """Another that may be the subject, if there is one. Nothing is read until it is asked for."""
    if other := find_other_table(steadied(video.again()), table):
        yield other


def other_shapes(video: Video, table: Calibration) -> Iterator[Calibration]:
    """The same table with other pixel shapes that its net allows, read just as lazily."""
    yield from find_other_shapes(steadied(video.again()), table)


def recordings_in(paths: list[Path]) -> list[tuple[Path, ...]]:
    """Each one's files. A plain folder stands for the videos and bags inside it."""
    found = []
    for path in paths:
        refuse_stream(path)
        if not path.is_dir() or is_bag(path):
            found.append(path)
            continue
        entries = [
            entry
            for entry in sorted(path.iterdir())
            if not entry.name.startswith(".") and entry.name != VIDEO_FILE
        ]
        if not (
            inside := [entry for entry in entries if entry.suffix.lower() in VIDEO_SUFFIXES or is_bag(entry)]
        ):
            raise InputError(f"{path} holds no video and no rosbag2")
        found += inside
    return recordings_of(found)
