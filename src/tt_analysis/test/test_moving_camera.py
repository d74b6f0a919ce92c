"""A hand-held recording gives the calls of a still one, and says where each frame lay."""

import numpy as np

from tt_analysis import analyze
from tt_core.calibration import Calibration
from tt_core.encode import write_video
from tt_core.events import Detections
from tt_core.views import as_reference
from tt_sessions.timeline import read_timeline


def swayed(frame):
    """The view that takes the still picture to the hand-held one."""
    across, down = 9 * np.sin(np.array([2.0, 3.1]) * frame.time_s) + 1.5 * np.sin(12 * frame.time_s)
    return np.array([[1, 0, across], [0, 1, down], [0, 0, 1]])


def test_a_hand_held_drill_is_called_and_each_frames_view_is_stored(clip, tmp_path):
    frames = list(clip.frames(25))
    write_video((as_reference(one, np.linalg.inv(swayed(one))) for one in frames), tmp_path / "held.mp4")
    session = analyze(tmp_path / "held.mp4", out=tmp_path / "out", corners=clip.look.calibration.corners)
    assert tuple(shot.outcome for shot in session.shots) == clip.outcomes
    assert not session.voids

    table, *rest = read_timeline(tmp_path / "out" / "timeline.csv")
    assert isinstance(table, Calibration)
    assert [type(one) for one in rest] == [Detections] * len(frames)
    middle = np.array([320, 180, 1])
    for one, frame in zip(rest[1:], frames[1:], strict=True):
        u, v, depth = one.to_frame @ middle
        assert np.abs(np.array([u, v]) / depth - (swayed(frame) @ middle)[:2]).max() < 0.5
