"""Exported videos, from a recording whose every second begins with a flash and a beep."""

import av
import numpy as np
import pytest

from tt_camera.video import Video
from tt_core.calibration import Calibration
from tt_core.calls import Point, Shot, Stroke
from tt_core.encode import SOUND_HZ, write_video
from tt_core.frame import Frame
from tt_sessions.record import Record
from tt_sessions.session import Session
from tt_sessions.timeline import COLUMNS
from tt_viz import export, spans
from tt_viz.annotate import Annotator
from tt_viz.footage import MovedError, footage_of

SECONDS, RATE_HZ, SIZE = 12, 25, (320, 180)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The brightness of each flash tells its second."""
    folder = tmp_path_factory.mktemp("videos") / "session"
    folder.mkdir()
    levels = [0 if index % RATE_HZ else 80 + 12 * index // RATE_HZ for index in range(SECONDS * RATE_HZ)]
    pictures = (np.full((*SIZE[::-1], 3), level, np.uint8) for level in levels)
    beep = np.zeros((2, SOUND_HZ), np.float32)
    beep[:, :2000] = np.sin(np.arange(2000) / 5) / 2
    frames = (Frame.from_bgr(index, index / RATE_HZ, picture) for index, picture in enumerate(pictures))
    write_video(frames, folder.with_name("club.mp4"), sound=iter([beep] * SECONDS), seekable=True)
    (folder / "tracks.csv").write_text("header\n0,2.4,1,100,90,0,0,0\n1,2.5,1,200,90,0,0,0\n2,2.6,1,2")
    (folder / "timeline.csv").write_text(f"{','.join(COLUMNS)}\n0,2.4,,1 0 0 0 1 20 0 0 1,,\n1,2.5,,,,\n")
    return folder


@pytest.fixture
def session():
    record = (
        Record().with_entry(Shot(0, 2.3, "valid", time_s=3.0)).with_entry(Shot(0, 9.5, "out", time_s=11.0))
    )
    table = Calibration(size=SIZE, corners=((60, 60), (260, 60), (290, 130), (30, 130)))
    return Session(source="club.mp4", table=table, duration_s=SECONDS - 1 / RATE_HZ, record=record)


def test_the_sound_stays_with_the_picture_across_cuts(folder, session, tmp_path):
    chosen, out = export.spans_of(session, session.calls), tmp_path / "out.mp4"
    export.export(footage_of(session, folder), chosen, lambda frame: frame, out, lambda *_: None)
    flashes = [(frame.time_s, frame.to_bgr().mean()) for frame in Video(out) if frame.luma.mean() > 50]
    assert [round((level - 80) / 12) for _, level in flashes] == [2, 3, 4, 9, 10, 11]
    with av.open(out) as container:
        first_s = float(next(container.decode(video=0)).time)
        container.seek(0)
        blocks = list(container.decode(audio=0))
    loud_s = np.flatnonzero(np.abs(np.hstack([one.to_ndarray()[0] for one in blocks])) > 0.2) / SOUND_HZ
    beeps_s = loud_s[np.diff(loud_s, prepend=-1) > 0.3] + blocks[0].time
    assert beeps_s == pytest.approx([first_s + time_s for time_s, _ in flashes], abs=0.005)
    assert Video(out).size == SIZE


def test_the_trail_is_drawn_while_the_ball_flies_and_follows_the_camera(folder, session):
    annotator, black = Annotator(session, folder), np.zeros((360, 640, 3), np.uint8)
    drawn = [annotator(Frame.from_bgr(0, time_s, black)).luma[200, 300] > 60 for time_s in (2.3, 2.5, 3.2)]
    assert drawn == [False, True, False]


def test_another_video_of_the_same_name_is_not_taken_for_the_sessions(folder, session):
    assert footage_of(session, folder).reels[0].files == (folder.with_name("club.mp4"),)
    session.duration_s = 100.0
    with pytest.raises(MovedError, match=r"club\.mp4 has been moved"):
        footage_of(session, folder)


def test_the_best_are_the_longest_rallies_in_the_order_of_play():
    rallies = [
        Point(10.0 * n, "left", "out", (Stroke("left", 0.0),) * size) for n, size in enumerate([3, 9, 2, 12])
    ]
    assert [len(point.strokes) for point in spans.best(rallies, 2)] == [9, 12]
