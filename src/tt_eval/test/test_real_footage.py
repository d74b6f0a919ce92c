"""Floors under the figures of docs/accuracy.md."""

import numpy as np

from tt_analysis.parameters import PipelineParameters
from tt_eval.labelled import evaluate


def test_side_view_rallies(data):
    side = evaluate(data / "rallies" / "durban-side", None, PipelineParameters())["side view"]
    assert side.ours.f1 > 0.97
    assert all(winner for winner, _ in side.points)
    assert sum(cause for _, cause in side.points) >= 8


def test_measured_flights(data):
    groups = evaluate(data / "flights", None, PipelineParameters())
    for view, worst_m in (("side", 0.07), ("oblique", 0.1), ("back", 0.2)):
        errors_m = groups[f"{view} view"].flight_errors_m
        assert len(errors_m) >= 68
        assert np.mean(errors_m) < worst_m


def test_fragments_at_120_fps(data):
    assert evaluate(data / "fragments", None, PipelineParameters())["side view"].ours.f1 > 0.975
