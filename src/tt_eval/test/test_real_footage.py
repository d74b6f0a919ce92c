"""Floors under the figures of docs/accuracy.md."""

import numpy as np
import pytest

from tt_analysis.analysis import Job, analyze_into
from tt_analysis.parameters import PipelineParameters
from tt_eval.labelled import evaluate


@pytest.fixture(scope="module")
def rallies(data, tmp_path_factory):
    """Every third clip of every venue."""
    folder = tmp_path_factory.mktemp("rallies")
    for venue in (data / "rallies").iterdir():
        (folder / venue.name).mkdir()
        for clip in sorted(venue.glob("*.mp4"))[1::3]:
            for path in (clip, clip.with_suffix(".json")):
                (folder / venue.name / path.name).symlink_to(path.resolve())
    return evaluate(folder, None, PipelineParameters())


def test_bounces_in_every_venue_and_view(rallies):
    assert len(rallies) == 7 + 3 + 1
    assert min(group.ours.f1 for group in rallies.values()) > 0.9
    assert rallies["every view"].ours.f1 > 0.975


def test_real_returns_are_valid_and_labelled_points_right(rallies):
    every = rallies["every view"]
    assert every.returns.valid > 0.93 * every.returns.returns
    assert every.sureness.surely_wrong == 0
    assert set(every.points) == {(True, True)}


def test_whole_points_with_no_option(data):
    assert sum(evaluate(data / "points", None, PipelineParameters())["every view"].whole_points) >= 11


def test_a_rally_with_a_robot_has_no_fault(data, tmp_path):
    job = Job(PipelineParameters().changed(table={"launcher_side": "left"}), {"mode": "drill"})
    session = analyze_into(data / "amateur" / "robot-partner-1.mp4", tmp_path, job)
    outcomes = [shot.outcome for shot in session.shots if shot.time_s < session.duration_s - 2]
    assert len(outcomes) > 5
    assert set(outcomes) == {"valid"}


def test_measured_flights(data):
    groups = evaluate(data / "flights", None, PipelineParameters())
    for view, worst_m in (("side", 0.07), ("oblique", 0.085), ("back", 0.145)):
        errors_m = groups[f"{view} view"].flight_errors_m
        assert len(errors_m) >= 68
        assert np.mean(errors_m) < worst_m


def test_fragments_at_120_fps(data):
    assert evaluate(data / "fragments", None, PipelineParameters())["side view"].ours.f1 > 0.975
