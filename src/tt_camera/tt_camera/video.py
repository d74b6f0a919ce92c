"""Frames from a video file, the parts of one recording, or a stream, all on one clock."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

from av.container import InputContainer

from tt_camera.container import open_video
from tt_camera.decoder import Decoder
from tt_camera.parts import STAMPS_AGREE_S, Header, header_of
from tt_camera.stream import is_url, public_name
from tt_core.errors import InputError
from tt_core.frame import Frame


@dataclass(frozen=True)
class Piece:
    """What is decoded in one go: a file, or a camcorder's files, which may be cut inside a picture."""

    files: tuple[str | Path, ...]
    start_s: float = 0.0  # of its first picture, on the recording's clock
    duration_s: float = 0.0

    def open(self) -> AbstractContextManager[InputContainer]:
        return open_video(*self.files)


def _pieces(files: Sequence[str | Path], headers: Sequence[Header]) -> list[Piece]:
    if len(files) > 1 and all(before.stamps_run_on_in(after) for before, after in pairwise(headers)):
        first, last = headers[0], headers[-1]
        return [Piece(tuple(files), 0.0, last.first_stamp_s + last.duration_s - first.first_stamp_s)]
    pieces, start_s = [], 0.0
    for file, header in zip(files, headers, strict=True):
        pieces.append(Piece((file,), start_s, header.duration_s))
        start_s += header.duration_s
    return pieces


class Video:
    """Iterate once. Afterwards `damage` says why it ended early, if it did."""

    def __init__(self, *sources: str | Path, start_s: float = 0.0) -> None:
        """Frames before `start_s` are left out. The rest keep their times; their numbers are estimates."""
        self.sources, self.name = sources, public_name(str(sources[0]))
        self._is_live = is_url(str(sources[0]))
        headers = [] if self._is_live else [header_of(Path(source)) for source in sources]
        self.pieces = _pieces(sources, headers) if headers else [Piece(sources)]
        self.filmed = headers[0].filmed if headers else None
        self.duration_s = self.pieces[-1].start_s + self.pieces[-1].duration_s
        self.damage: str | None = None
        self.rate_hz = 0.0
        self._frames = self._read(start_s)
        if (first := next(self._frames, None)) is None:
            raise InputError(
                f"{self.name} holds no readable frame" + f" after {start_s:.1f} s" * (start_s > 0)
            )
        self.first, self.size = first, first.size

    def __iter__(self) -> Iterator[Frame]:
        return chain([self.first], self._frames)

    def again(self) -> "Video":
        """The same recording, from its start."""
        return Video(*self.sources)

    def _read(self, start_s: float) -> Iterator[Frame]:
        index, time_s = None, -math.inf
        passed = sum(piece.start_s <= start_s for piece in self.pieces[1:])
        for piece in self.pieces[passed:]:
            offset_s = piece.start_s
            with piece.open() as container:
                decoder = Decoder(container, self._is_live)
                with closing(decoder.pictures(start_s - offset_s)) as pictures:
                    for stamp_s, planes in pictures:
                        self.rate_hz = decoder.rate_hz
                        if (back_s := time_s - (offset_s + stamp_s)) >= 0:
                            if len(piece.files) > 1 and back_s < STAMPS_AGREE_S:  # repeated at a cut
                                continue
                            offset_s += back_s + 1 / self.rate_hz  # recordings joined end to end
                        time_s = offset_s + stamp_s
                        if time_s >= start_s:
                            index = round(time_s * self.rate_hz) if index is None else index + 1
                            yield Frame(index, time_s, *planes)
            missing_s = piece.start_s + piece.duration_s - time_s
            if decoder.damaged or missing_s > max(0.5, 3 / decoder.rate_hz):
                name = public_name(str(piece.files[-1]))
                self.damage = f"{name} is damaged or cut short; it was read up to {max(time_s, 0):.1f} s"
