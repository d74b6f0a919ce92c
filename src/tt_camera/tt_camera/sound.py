"""The clicks in a video's sound. A ball on a table makes one, and so do rackets, shoes and applause."""

from collections.abc import Iterator
from itertools import chain

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tt_camera.container import first_stamp_s
from tt_camera.video import Piece, Video
from tt_core.table import Floats

RATE_HZ, WINDOW, HOP = 32_000, 256, 128  # samples
BAND = slice(3_000 * WINDOW // RATE_HZ, 13_000 * WINDOW // RATE_HZ)  # above voices, and where a ball rings
BLOCK_S = 2.0  # over which the usual change of the sound is measured
STANDS_OUT = 7.0  # times the usual spread of that change
APART_HOPS = 10  # the least between two clicks, which is 40 ms


def clicks_in(samples: Floats) -> Floats:
    """Seconds at which the high tones suddenly grow: the peaks of the spectral flux."""
    if len(samples) < WINDOW + 2 * APART_HOPS * HOP:
        return np.empty(0)
    windows = sliding_window_view(samples, WINDOW)[::HOP] * np.hanning(WINDOW)
    loudness = np.sqrt(np.abs(np.fft.rfft(windows)[:, BAND]))
    flux = np.maximum(loudness[2:] - loudness[:-2], 0).sum(1)
    usual = np.median(flux)
    highest = sliding_window_view(np.pad(flux, APART_HOPS), 2 * APART_HOPS + 1).max(1)
    peaks = np.flatnonzero((flux == highest) & (flux > usual + STANDS_OUT * np.median(np.abs(flux - usual))))
    return ((peaks + 2) * HOP + WINDOW / 2) / RATE_HZ


def clicks_s(video: Video) -> Iterator[float]:
    """In order, on the clock of its frames."""
    return chain.from_iterable(map(_clicks_of, video.pieces))


def _clicks_of(piece: Piece) -> Iterator[float]:
    """They end where the sound does, or is damaged."""
    with piece.open() as container:
        sound = container.streams.best("audio")
        if not (isinstance(sound, av.AudioStream) and sound.codec_context):
            return
        origin_s = first_stamp_s(container) - piece.start_s
        resampler = av.AudioResampler("flt", "mono", RATE_HZ, frame_size=round(BLOCK_S * RATE_HZ))
        try:
            for decoded in chain(container.decode(sound), [None]):
                for block in resampler.resample(decoded):
                    yield from (clicks_in(block.to_ndarray()[0]) + (block.time or 0.0) - origin_s).tolist()
        except (av.FFmpegError, ValueError):  # the latter for a stream whose format changes
            return
