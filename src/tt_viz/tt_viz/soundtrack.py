"""The sound of chosen spans of a recording, in step with its pictures."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import av
import numpy as np

from tt_camera.container import first_stamp_s
from tt_camera.video import Piece
from tt_core.encode import SOUND_HZ, Samples
from tt_viz.spans import Span

SLACK = SOUND_HZ // 50  # samples by which a block's stamp may be off before it counts as a gap
RUN_UP_S = 0.5  # a decoder's first samples after a seek are wrong
Block = tuple[float, Samples]  # with its time in the recording


def has_sound(pieces: Sequence[Piece]) -> bool:
    for piece in pieces:
        with piece.open() as container:
            if container.streams.audio:
                return True
    return False


def _blocks(piece: Piece, from_s: float) -> Iterator[Block]:
    """They end where the sound does, or is damaged."""
    with piece.open() as container, suppress(av.FFmpegError, ValueError):
        sound = container.streams.best("audio")
        if not (isinstance(sound, av.AudioStream) and sound.codec_context):
            return
        origin_s = first_stamp_s(container) - piece.start_s
        if from_s - RUN_UP_S > piece.start_s:
            container.seek(round((origin_s + from_s - RUN_UP_S) * av.time_base))
        resampler = av.AudioResampler("fltp", "stereo", SOUND_HZ)
        for decoded in container.decode(sound):
            for block in resampler.resample(decoded):
                yield (block.time or 0.0) - origin_s, np.asarray(block.to_ndarray(), np.float32)


def _silence(count: int) -> Iterator[Samples]:
    for first in range(0, count, SLACK):
        yield np.zeros((2, min(count - first, SLACK)), np.float32)


def _exactly(blocks: Iterable[Block], start_s: float, count: int) -> Iterator[Samples]:
    """`count` samples from `start_s` on, silent where the recording has none."""
    given = 0
    for time_s, samples in blocks:
        early = given - round((time_s - start_s) * SOUND_HZ)
        if early < -SLACK:
            gap = min(-early, count - given)
            yield from _silence(gap)
            given += gap
        skipped = max(early, 0) if early > SLACK or not given else 0
        if (wanted := samples[:, skipped : skipped + count - given]).size:
            yield wanted
            given += wanted.shape[1]
        if given == count:
            return
    yield from _silence(count - given)


def sound_of(pieces: Sequence[Piece], spans: list[Span]) -> Iterator[Samples]:
    """The spans end to end."""
    for start_s, end_s in spans:
        begun = [piece for piece in pieces if piece.start_s <= start_s]
        heard = [*begun[-1:], *pieces[len(begun) :]]
        blocks = (block for piece in heard for block in _blocks(piece, start_s))
        yield from _exactly(blocks, start_s, round((end_s - start_s) * SOUND_HZ))
