"""Which files the browser plays for a session."""

from pathlib import Path

import av

from tt_camera.container import first_stamp_s, open_video, pictures_of
from tt_sessions.folder import PLAYABLE_FILE
from tt_viz.footage import Footage, Reel

# A browser seeks by decoding from the keyframe before. Past this many pixels, a click would feel slow.
LONGEST_RUN_UP_PIXELS = 150e6
PACKETS_SAMPLED = 1200
LATEST_FIRST_FRAME_S = 0.015


def _plays_anywhere(path: Path) -> bool:
    """Whether every browser shows it as the analysis saw it, on the same clock, and seeks in it quickly."""
    with open_video(path) as container:
        stream, sound = pictures_of(container), container.streams.audio
        codec = stream.codec_context
        if "mp4" not in container.format.name or codec.name != "h264":
            return False
        if codec.pix_fmt not in ("yuv420p", "yuvj420p") or (sound and sound[0].codec_context.name != "aac"):
            return False
        if abs(first_stamp_s(container)) > LATEST_FIRST_FRAME_S:
            return False
        run = 0
        for _, packet in zip(range(PACKETS_SAMPLED), container.demux(stream), strict=False):
            run = 0 if packet.is_keyframe else run + 1
            if run * codec.width * codec.height > LONGEST_RUN_UP_PIXELS:
                return False
        container.seek(0)
        return not next(container.decode(stream)).interlaced_frame


def needs_copy(footage: Footage, folder: Path) -> bool:
    if not footage.is_recording or (folder / PLAYABLE_FILE).exists():
        return False
    files = footage.reels[0].files
    try:
        return len(files) > 1 or not _plays_anywhere(files[0])
    except (av.FFmpegError, AttributeError, StopIteration):  # damaged, or with a stream that has no decoder
        return True


def playable_reels(footage: Footage, folder: Path) -> tuple[Reel, ...]:
    """Until a copy is made, the browser may as well try the original: many play HEVC."""
    if footage.is_recording and (folder / PLAYABLE_FILE).exists():
        return (Reel((folder / PLAYABLE_FILE,), 0.0, footage.reels[0].end_s),)
    return footage.reels
