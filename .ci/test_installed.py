"""The `tt` command as pip installs it. `.ci/wheel` runs these in the environment that it installed into."""

import importlib.metadata
import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def installed(tmp_path):
    def run(*arguments):
        command = [Path(sys.prefix, "bin", "tt"), *arguments]
        environment = {"HOME": str(tmp_path), "ROS_DOMAIN_ID": "19"}
        result = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=environment, timeout=600
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run


def test_it_says_its_version_and_its_help(installed):
    assert installed("--version") == f"tt {importlib.metadata.version('tt-trainer')}\n"
    assert "--corners" in installed("analyze", "--help")


def test_it_scores_a_rendered_clip(installed, clip, tmp_path):
    installed("analyze", clip.path, "--out", "out", "--video")
    session = json.loads((tmp_path / "out" / "session.json").read_text())
    assert tuple(shot["outcome"] for shot in session["shots"]) == clip.outcomes
    assert (tmp_path / "out" / "report.html").stat().st_size > 0
    assert [path.name for path in tmp_path.iterdir()] == ["out"]  # no library left a device id in the home


def test_it_scores_a_real_clip(installed, data, tmp_path):
    video = min((data / "rallies" / "durban-side").glob("*.mp4"))
    installed("analyze", video, "--out", "out", "--mode", "match")
    session = json.loads((tmp_path / "out" / "session.json").read_text())
    labelled_s = json.loads(video.with_suffix(".json").read_text())["bounce_times_s"]
    found = [any(abs(one["time_s"] - time_s) < 0.085 for one in session["bounces"]) for time_s in labelled_s]
    assert sum(found) >= 0.75 * len(found) > 0
    assert len(session["points"]) == 1


@pytest.mark.skipif(not importlib.util.find_spec("rclpy"), reason="ROS is not installed")
def test_it_runs_the_graph(installed, tmp_path):
    installed("demo", "--headless", "--rounds", "1", "--record", "--out", "out")
    session, truth = (
        json.loads((tmp_path / "out" / name).read_text()) for name in ("session.json", "truth.json")
    )
    assert (
        [shot["outcome"] for shot in session["shots"]] == [shot["outcome"] for shot in truth["shots"]] != []
    )
