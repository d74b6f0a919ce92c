from itertools import islice

import numpy as np
import pytest

from tt_core.errors import InputError
from tt_eval.spoiled import KINDS, Scene, kinds_in
from tt_sim.film import slow_motion_times_s
from tt_sim.spoiling import SPOILERS


def test_every_spoiler_changes_the_picture_and_not_the_time():
    first = next(Scene("clean", 0).frames())
    frames = [type(first)(step, step / 2, first.luma, first.blue, first.red) for step in range(7)]
    clean = first.to_i420()
    for name, spoil in SPOILERS.items():
        spoiled = list(spoil(frames, 1.0, np.random.default_rng(0)))
        assert [one.time_s for one in spoiled] == [one.time_s for one in frames], name
        assert not all(np.array_equal(one.to_i420(), clean) for one in spoiled), name
    assert np.array_equal(first.to_i420(), clean)


def test_scenes_have_the_launcher_at_either_end_and_mix_kinds():
    assert [Scene("clean", seed).look.calibration.launcher_side for seed in range(4)] == ["right", "left"] * 2
    _, second = islice(Scene("squeezed+15fps", 0).frames(), 2)
    assert (second.size, second.time_s) == ((960, 720), 1 / 15)


def test_slow_motion_ramps_from_life_speed_and_back():
    steps_s = np.diff(slow_motion_times_s(30, 6.0, (2.0, 4.0), 8, 0.5)) * 30
    assert (steps_s[0], steps_s.min(), steps_s[-1]) == pytest.approx((1, 1 / 8, 1))
    assert np.abs(np.diff(steps_s)).max() < 0.1


def test_an_unknown_kind_is_named():
    assert kinds_in("all") == list(KINDS)
    with pytest.raises(InputError, match="'foggy' is not a way of filming"):
        kinds_in("zoom,dim+foggy")
