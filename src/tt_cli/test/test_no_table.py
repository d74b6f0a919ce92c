import cv2
import numpy as np

from tt_core.encode import write_video
from tt_core.frame import Frame


def test_without_a_table_a_frame_is_left_and_the_folder_stays_free(tt, clip, tmp_path):
    room = np.full((360, 640, 3), 90, np.uint8)
    cv2.circle(room, (200, 150), 60, (220, 220, 220), -1)
    pictures = [room * 0] * 30 + [room] * 30
    video, out = tmp_path / "room.mp4", tmp_path / "out"
    write_video((Frame.from_bgr(index, index / 10, one) for index, one in enumerate(pictures)), video)
    refused = tt("analyze", video, "--out", out)
    assert refused.returncode == 2
    assert "--corners" in refused.stderr
    assert "no-table.png" in refused.stderr
    assert cv2.absdiff(cv2.imread(str(out / "no-table.png")), room).mean() < 4
    assert tt("analyze", video, "--out", out, "--corners", clip.corners).returncode == 0
