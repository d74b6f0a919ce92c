"""`--video` on a session that is already analysed."""

import pytest

from tt_analysis import InputError, analyze
from tt_camera.video import Video
from tt_core.calls import Shot
from tt_sessions.record import Record
from tt_sessions.session import Session


def test_the_video_is_added_without_analysing_again_unless_the_options_differ(clip, tmp_path):
    record = Record().with_entry(Shot(0, 0.2, "miss", time_s=0.3))
    Session(source=clip.path.name, table=clip.look.calibration, duration_s=2.0, record=record).save(tmp_path)
    before = (tmp_path / "session.json").read_bytes()
    for other in ({"mode": "match"}, {"launcher_side": "left"}, {"corners": [9, 9, 99, 9, 99, 60, 9, 60]}):
        with pytest.raises(InputError, match="already holds a session"):
            analyze(clip.path, tmp_path, video=True, **other)
    analyze(clip.path, tmp_path, cut=True, corners=clip.look.calibration.corners)
    assert Video(tmp_path / "annotated.mp4").duration_s == pytest.approx(1.8, abs=0.05)
    assert (tmp_path / "session.json").read_bytes() == before
    with pytest.raises(InputError, match="already holds a session"):
        analyze(clip.path, tmp_path, video=True)
