"""The `tt` command, as typed."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest

from tt_bringup.parameters import Parameters

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def analysed(tt, clip, tmp_path_factory):
    out = tmp_path_factory.mktemp("analysed")
    result = tt("analyze", clip.path, "--out", out, "--video", "--player", "<script>alert(1)</script>")
    assert result.returncode == 0, result.stderr
    assert "Score:" in result.stdout
    return out


def test_analyze_finds_the_table_and_writes_every_file(analysed, clip):
    session = json.loads((analysed / "session.json").read_text())
    assert tuple(shot["outcome"] for shot in session["shots"]) == clip.outcomes
    for shot, true in zip(session["shots"], clip.world.shots, strict=True):
        assert shot["feed_time_s"] == pytest.approx(true.feed_time_s, abs=0.05)
        assert shot["landing_m"] == pytest.approx(true.landing_m, abs=0.04)
    with (analysed / "tracks.csv").open() as file:
        assert next(csv.reader(file)) == ["frame", "time_s", "track", "u", "v", "x_m", "y_m", "z_m"]
    with av.open(str(analysed / "annotated.mp4")) as video:
        assert video.streams.video[0].frames == round(clip.seconds * 50)
    report = (analysed / "report.html").read_text()
    assert "&lt;script&gt;" in report
    assert "<script>" not in report


def test_its_detections_give_the_same_shots(tt, analysed, tmp_path):
    first = json.loads((analysed / "session.json").read_text())
    corners = ",".join(str(value) for corner in first["table"]["corners"] for value in corner)
    assert (
        tt(
            "analyze",
            analysed / "detections.csv",
            "--out",
            tmp_path,
            "--size",
            "640x360",
            "--corners",
            corners,
        ).returncode
        == 0
    )
    again = json.loads((tmp_path / "session.json").read_text())
    for shot, before in zip(again["shots"], first["shots"], strict=True):
        assert (shot["outcome"], shot["landing_m"]) == (
            before["outcome"],
            pytest.approx(before["landing_m"], abs=0.002),
        )


def test_a_session_is_never_overwritten(tt, analysed, clip):
    before = (analysed / "session.json").read_bytes()
    assert "already holds a session" in tt("analyze", clip.path, "--out", analysed).stderr
    assert (analysed / "session.json").read_bytes() == before


def test_a_folder_is_analysed_past_a_bad_video_and_reported_on(tt, clip, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.mp4").write_text("not a video")
    for name in ("b 打球.MP4", "c.mp4"):
        shutil.copy(clip.path, tmp_path / "in" / name)
    assert tt("calibrate", clip.path, "--out", tmp_path / "table.yaml").returncode == 0
    assert (tmp_path / "table.check.jpg").exists()
    result = tt(
        "analyze", tmp_path / "in", "--out", tmp_path / "out", "--table", tmp_path / "table.yaml", "--cut"
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["b 打球", "c"]
    assert tt("report", tmp_path / "out", cwd=tmp_path).returncode == 0
    assert "Progress over 2 sessions" in (tmp_path / "progress.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze absent.mp4 --out o", "absent.mp4 does not exist"),
        ("analyze empty.mp4 --out o", "empty.mp4 is empty"),
        ("analyze notes.txt --out o", "notes.txt is not a"),
        ("analyze clip.mp4 --out o --corners 1,1,2,2,3,3,4,4", "do not outline a table"),
        ("analyze clip.mp4 --out o --launcher-side up", "launcher_side"),
        ("analyze clip.mp4 --out o --params bad.yaml", "line 1: tracker"),
        ("analyze d.csv --out o --corners 1,2,3,4,5,6,7,8", "--size"),
        ("run rounds:=0 out:=o", "rounds"),
        ("run colour:=red out:=o", "no argument 'colour'"),
        ("run source:=/dev/video97 out:=o", "no camera at /dev/video97"),
        (
            "run source:=topic:/image launcher:=robopong port:=/dev/ttyNone out:=o",
            "no serial port /dev/ttyNone",
        ),
        ("run source:=clip.mp4 launcher:=robopong out:=o", "a recording cannot drive a launcher"),
        (
            "launcher fire --driver robopong --port /dev/ttyNone",
            "cannot open the launcher's port /dev/ttyNone",
        ),
    ],
)
def test_bad_input_gives_one_line_and_writes_nothing(tt, clip, tmp_path, arguments, cause):
    files = {
        "empty.mp4": "",
        "notes.txt": "words " * 500,
        "bad.yaml": "tracker: {coast_s: -1}",
        "d.csv": "frame,time_s,u,v\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "clip.mp4").symlink_to(clip.path)
    result = tt(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert cause in result.stderr
    assert not (tmp_path / "o").exists()


def test_analyze_needs_neither_ros_nor_pytorch(clip, tmp_path):
    absent = ["rclpy", "tt_msgs", "sensor_msgs", "std_msgs", "builtin_interfaces", "torch"]
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); from tt_cli.main import main; main()"
    subprocess.run([sys.executable, "-c", program, "analyze", clip.path, "--out", tmp_path], check=True)
    assert (tmp_path / "report.html").exists()


def test_the_shipped_parameter_file_holds_the_defaults():
    assert Parameters.load(ROOT / "config" / "params.yaml") == Parameters()


def test_the_reference_describes_every_parameter_and_argument():
    from tt_bringup.arguments import Arguments

    reference = (ROOT / "docs" / "reference.md").read_text()
    for model in (Arguments, *(field.annotation for field in Parameters.model_fields.values())):
        for name, field in model.model_fields.items():
            assert f"`{name}`" in reference
            assert field.description in reference


def test_unlabelled_video_gives_labels_on_its_balls(clip):
    import numpy as np

    from tt_analysis.train import from_video

    parts, _ = from_video(clip.path, Parameters().changed(table={"corners": clip.corners}))
    changes = [
        crop[1, int(y), int(x)]
        for part in parts
        for crop, ((x, y, width, _), _) in zip(part.crops, part.balls, strict=True)
        if width
    ]
    assert len(changes) > 60
    assert np.percentile(changes, 10) > 15


def test_a_full_disk_is_an_error_and_no_traceback(clip, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("mounting a small disk needs root")
    script = (
        f'mount -t tmpfs -o size=8k tmpfs "$1" && exec {sys.executable} -m tt_cli analyze "$2" --out "$1"'
    )
    result = subprocess.run(
        ["unshare", "-m", "sh", "-c", script, "-", tmp_path, clip.path], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
    assert "No space left" in result.stderr
