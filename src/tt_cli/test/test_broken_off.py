"""`tt analyze` when it is ended from outside, runs twice at once, or is given no folder."""

import json
import signal
import subprocess
import sys

import pytest

# The real command, except that after its 100th frame it waits for a line on its input.
HELD = """
import signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
from tt_cli.main import main
from tt_sessions.folder import Folder
add = Folder.add
def held(folder, detections):
    add(folder, detections)
    if getattr(detections, "frame", None) == 100:
        print("held", flush=True)
        sys.stdin.readline()
Folder.add = held
main()
"""


@pytest.fixture
def hold(clip, tmp_path):
    started = []

    def start():
        command = [
            sys.executable,
            "-c",
            HELD,
            "analyze",
            clip.path,
            "--corners",
            clip.corners,
            "--out",
            tmp_path,
        ]
        started.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        assert started[-1].stdout.readline() == "held\n"
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_an_analysis_that_was_broken_off_is_kept_until_a_rerun_replaces_it(hold, tt, clip, tmp_path):
    def stored():
        return json.loads((tmp_path / "session.json").read_text())

    for number in (signal.SIGTERM, signal.SIGHUP):
        process = hold()
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert stored()["unfinished"]
        assert stored()["bounces"]
        assert (tmp_path / "detections.csv").read_text().count("\n") > 10
    process = hold()
    process.kill()
    process.wait(60)

    process = hold()
    second = tt("analyze", clip.path, "--corners", clip.corners, "--out", tmp_path)
    assert (second.returncode, "another run is writing" in second.stderr) == (2, True)
    process.communicate("\n", 100)
    assert (process.returncode, stored()["unfinished"]) == (0, False)
    assert tuple(shot["outcome"] for shot in stored()["shots"]) == clip.outcomes
    frames = [int(line.split(",")[0]) for line in (tmp_path / "detections.csv").read_text().splitlines()[1:]]
    assert frames == sorted(frames)


def test_with_no_folder_given_each_analysis_gets_a_new_one(tt, clip, tmp_path):
    assert tt("analyze", "absent.mp4", cwd=tmp_path).returncode == 2
    assert not list(tmp_path.iterdir())
    (tmp_path / "sessions" / "club").mkdir(parents=True)
    (tmp_path / "club.csv").write_text("frame,time_s,u,v\n0,0.0,100,100\n")
    result = tt("analyze", "club.csv", "--corners", clip.corners, "--size", "640x360", cwd=tmp_path)
    assert "Report: sessions/club_2/report.html" in result.stdout
    assert (tmp_path / "sessions" / "club_2" / "session.json").exists()
