"""The Python API, as its page shows it."""

import re
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from tt_analysis import InputError, analyze

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_pages_examples_give_the_true_play_without_ros(clip, tmp_path, monkeypatch):
    (tmp_path / "practice.mp4").symlink_to(clip.path)
    monkeypatch.chdir(tmp_path)
    for name in ("rclpy", "tt_msgs"):
        monkeypatch.setitem(sys.modules, name, None)
    first, *rest = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    shown = {}
    exec(first, shown)
    assert tuple(shot.outcome for shot in shown["session"].shots) == clip.outcomes
    assert [path.name for path in tmp_path.iterdir()] == ["practice.mp4"]

    exec("".join(rest), shown)
    stored = shown["stored"]
    assert tuple(shot.outcome for shot in stored.shots) == clip.outcomes
    assert (stored.rules.player, stored.rules.rounds) == ("Kim", 5)
    for true in clip.world.shots:
        assert any(
            one.place_m[:2] == pytest.approx(true.feed_landing_m, abs=0.05) for one in shown["bounces"]
        )
    assert sum(one.is_feed and one.begins == "unknown" for one in shown["flights"]) == len(clip.outcomes)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("gone.mp4", {}, "gone.mp4 does not exist"),
        ("rtsp://ann:hush@camera/a", {}, "^a stream is not a recording"),
        (".", {}, "2 recordings"),
        ("a.mp4", {"video": True}, "needs an output folder"),
        ("a.mp4", {"mode": "tennis"}, "scoring.mode"),
        ("a.mp4", {"corners": [(1, 2), (3, 4)]}, "eight numbers"),
        ("a.mp4", {"parameters": {"traker": {"noise_balls": 1}}}, "traker"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(clip, tmp_path, monkeypatch, source, options, cause):
    monkeypatch.chdir(tmp_path)
    for name in ("a.mp4", "b.mp4"):
        Path(name).symlink_to(clip.path)
    with pytest.raises(InputError, match=cause):
        analyze(source, **options)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_bags_stale_camera_info_is_refused_unless_a_file_takes_its_place(clip, tmp_path):
    store = get_typestore(Stores.ROS2_JAZZY)
    image, info, roi = (
        store.types[f"sensor_msgs/msg/{name}"] for name in ("Image", "CameraInfo", "RegionOfInterest")
    )
    header = store.types["std_msgs/msg/Header"](
        store.types["builtin_interfaces/msg/Time"](1_700_000_000, 0), ""
    )
    matrix = [500.0, 0, 320, 0, 500, 180, 0, 0, 1]
    lens = "plumb_bob", np.zeros(5), np.array(matrix), np.zeros(9), np.zeros(12)
    messages = {
        "/pi/camera_info": info(header, 480, 640, *lens, 0, 0, roi(0, 0, 0, 0, False)),
        "/pi/image_raw": image(header, 360, 640, "nv21", 0, 640, np.full(540 * 640, 128, np.uint8)),
    }
    with Writer(tmp_path / "bag", version=8) as writer:
        for topic, message in messages.items():
            connection = writer.add_connection(topic, message.__msgtype__, typestore=store)
            writer.write(connection, 1, store.serialize_cdr(message, message.__msgtype__))
    with pytest.raises(InputError, match="CameraInfo of /pi/image_raw does not fit"):
        analyze(tmp_path / "bag", corners=clip.corners)
    (tmp_path / "ost.yaml").write_text(
        f"{{image_width: 640, image_height: 360, camera_matrix: {{data: {matrix}}}, "
        "distortion_coefficients: {data: [0, 0, 0, 0]}}"
    )
    session = analyze(tmp_path / "bag", corners=clip.corners, camera_info=tmp_path / "ost.yaml")
    assert session.table.lens.matrix == tuple(matrix)
    assert datetime.fromisoformat(session.started).timestamp() == 1_700_000_000
