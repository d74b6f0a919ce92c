"""Recognises the files into which a camera split one recording.

Consecutive names alone mean nothing, since separate recordings have them too. Either the name numbers the
part, or the second file starts by the camera's clock just as the first one ends.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from tt_camera.container import check_file, duration_s, first_stamp_s, open_video, pictures_of
from tt_camera.filmed import filmed
from tt_core.errors import InputError

NUMBERED_PARTS = (
    re.compile(r"(?P<kind>G[HXS])(?P<part>\d\d)(?P<recording>\d{4})"),  # GoPro: GX010042, GX020042
    re.compile(r"(?P<kind>G)(OPR|P(?P<part>\d\d))(?P<recording>\d{4})"),  # to HERO5: GOPR0042, GP010042
    re.compile(r"(?P<kind>G[HX])(?P<recording>[A-Z]{2})(?P<part>\d{4})"),  # its loops: GHAA0001, GHAA0002
    re.compile(r"(?P<kind>DJI)_(?P<recording>\d{4})_(?P<part>\d{3})"),  # DJI_0042_001, DJI_0042_002
)
# As in DJI_0042, C0042 or VID_20250301_180000. A converter dates its files too, one after another.
CAMERAS_NAME = re.compile(r"[A-Z_]{0,4}\d{4}")
DATES_AGREE_S = 2.0  # dates are in whole seconds
STAMPS_AGREE_S = 1.0  # a camcorder may repeat a group of pictures, or cut through one


@dataclass(frozen=True)
class Header:
    format: tuple[object, ...]  # what stays the same throughout a recording
    is_transport_stream: bool
    first_stamp_s: float
    duration_s: float
    filmed: datetime | None

    def stamps_run_on_in(self, later: "Header") -> bool:
        """As in a camcorder's AVCHD, which is one transport stream cut into files."""
        ahead_s = later.first_stamp_s - self.first_stamp_s
        agree = abs(ahead_s - self.duration_s) < min(STAMPS_AGREE_S, self.duration_s / 2)
        return self.is_transport_stream and agree

    def dates_run_on_in(self, later: "Header") -> bool:
        if not (self.filmed and later.filmed):
            return False
        ahead_s = (later.filmed - self.filmed).total_seconds()
        return ahead_s > 0 and abs(ahead_s - self.duration_s) < DATES_AGREE_S


def header_of(path: Path) -> Header:
    check_file(path)
    status = path.stat()
    return _read_header(path, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(16)
def _read_header(path: Path, _version: object) -> Header:
    """Opening a file decodes a picture, and an analysis asks several times."""
    with open_video(path) as container:
        codec = pictures_of(container).codec_context
        return Header(
            (container.format.name, codec.name, codec.width, codec.height),
            container.format.name == "mpegts",
            first_stamp_s(container),
            duration_s(container),
            filmed(container),
        )


def _place(path: Path) -> tuple[str, int | None]:
    """The series of files that this one's name puts it in, and its part's number if the name has one."""
    stem, number = re.sub(r"\d", "#", path.stem.upper()), None
    for pattern in NUMBERED_PARTS:
        if named := pattern.fullmatch(path.stem.upper()):
            stem, number = f"{named['kind']} {named['recording']}", int(named["part"] or 0)
    return str(path.absolute().parent / f"{stem}{path.suffix.upper()}"), number


def _continues(before: Path, after: Path) -> bool:
    (series, number), (next_series, next_number) = _place(before), _place(after)
    if series != next_series or not (before.is_file() and after.is_file()):
        return False
    try:
        first, second = header_of(before), header_of(after)
    except InputError:  # it is reported when its turn comes, and must not cost the other its session
        return False
    if first.format != second.format:
        return False
    if number is not None:
        return next_number == number + 1
    dated_by_camera = CAMERAS_NAME.match(before.stem) is not None
    return first.stamps_run_on_in(second) or (dated_by_camera and first.dates_run_on_in(second))


def recordings_of(paths: Iterable[Path]) -> list[tuple[Path, ...]]:
    """Each recording's files in playing order. The recordings keep the order of their first files."""
    given = list(paths)
    ordered = sorted(
        range(len(given)), key=lambda index: (_place(given[index])[0], given[index].name.upper())
    )
    recordings = [[index] for index in ordered[:1]]
    for before, after in pairwise(ordered):
        if _continues(given[before], given[after]):
            recordings[-1].append(after)
        else:
            recordings.append([after])
    return [tuple(given[index] for index in indices) for indices in sorted(recordings)]


def parts_left_out(files: Sequence[Path]) -> list[Path]:
    """The files beside these that belong to the same recording."""
    first = files[0].absolute()
    series = [path for path in first.parent.glob(f"*{first.suffix}") if _place(path)[0] == _place(first)[0]]
    names = {file.name for file in files}
    # Only the neighbours are opened, since a folder may hold a thousand videos.
    series.sort(key=lambda path: path.name.upper())
    return [
        after if before.name in names else before
        for before, after in pairwise(series)
        if (before.name in names) != (after.name in names) and _continues(before, after)
    ]
