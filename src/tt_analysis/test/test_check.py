"""How `tt check` pairs calls, and reads a match from a bag."""

from types import SimpleNamespace

import numpy as np
import pytest

from tt_analysis.check import check, differences
from tt_analysis.parameters import PipelineParameters
from tt_bags.recorded_calls import SCORE_TYPE, TimedCall, recorded_calls
from tt_core.errors import InputError


def test_a_missing_or_extra_call_is_one_difference():
    expected = [
        TimedCall(1.0, "valid"),
        TimedCall(2.0, "out"),
        TimedCall(3.0, "miss"),
        TimedCall(4.0, "valid"),
    ]
    found = [TimedCall(1.1, "valid"), TimedCall(2.9, "out"), TimedCall(3.5, "miss"), TimedCall(4.0, "valid")]
    assert list(differences(expected, found)) == [
        (2.0, "out", None),
        (3.0, "miss", "out"),
        (3.5, None, "miss"),
    ]
    assert not list(differences([TimedCall(9.0, 0)], [TimedCall(8.0, 0)]))


def bag_of(*scores):
    def message(second, fields):
        stamp = SimpleNamespace(sec=second, nanosec=0)
        return SCORE_TYPE, SimpleNamespace(header=SimpleNamespace(stamp=stamp), mode="match", **fields)

    return SimpleNamespace(name="bag", messages=lambda *_: [message(*one) for one in enumerate(scores)])


def test_a_matchs_points_are_read_as_corrected_from_new_and_old_scores():
    def score(game, winners):
        return {"game": game, "call_ids": np.array([*winners]), "call_winners": np.array([*winners.values()])}

    new = bag_of(score(1, {1: 0}), score(1, {1: 0, 2: 1}), score(1, {2: 0}), score(2, {}), score(2, {3: 1}))
    assert recorded_calls(new) == [(1, 0), (4, 1)]
    old = bag_of(*({"calls": calls, "last_winner": won} for calls, won in [(1, 0), (2, 0), (1, 0), (2, 1)]))
    assert recorded_calls(old) == [(0, 0), (3, 1)]


def test_what_holds_no_calls_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no calls"):
        recorded_calls(bag_of())
    with pytest.raises(InputError, match="not a rosbag2"):
        check(tmp_path / "clip.mp4", PipelineParameters())
