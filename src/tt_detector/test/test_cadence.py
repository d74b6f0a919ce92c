import numpy as np
import pytest

from tt_core.frame import Frame
from tt_detector.cadence import Cadence
from tt_detector.frame_history import FrameHistory
from tt_sim.look import Look


def times_of(steps, seed, jolts=(1,)):
    """What `Cadence` makes of 30 fps frames that are `steps` source frames apart, and the true times."""
    rng, cadence = np.random.default_rng(seed), Cadence()
    steps = np.resize(steps, 240)
    pace = 1000 * np.exp(np.sin(np.arange(240) / 9)) * rng.normal(1, 0.08, 240) * np.resize(jolts, 240)
    found = [cadence.update(index / 30, int(one), 50 * one) for index, one in enumerate(steps * pace)]
    return np.array(found, float), np.cumsum(steps) / steps.mean() / 30


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("steps", [[2, 2, 1], [1, 1, 2, 1, 1], [1, 1, 0, 1, 1, 1, 0, 1, 2, 1, 1, 0]])
def test_converted_video_gets_its_true_times_back(steps, seed):
    found, true = times_of(np.roll(steps, seed), seed)
    assert np.all(np.diff(found[~np.isnan(found)]) > 0)
    assert np.nanstd((found - true)[120:]) < 1e-9
    assert np.nanmean((found - np.arange(240) / 30)[120:]) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("jolts", [[1], [2, 1, 1], [2] + [1] * 11, [2] + [1] * 29])
def test_even_video_keeps_its_stamps_whatever_its_key_frames_do(jolts):
    for seed in range(5):
        assert times_of([1], seed, jolts)[0].tolist() == (np.arange(240) / 30).tolist()


def test_flickering_light_makes_no_frame_a_repeat():
    history = FrameHistory(Look.standard((320, 180)).calibration)
    for index in range(24):
        picture = np.full((180, 320, 3), (120, 120, 140, 120)[index % 4], np.uint8)
        picture[80:84, 60 + 8 * index : 64 + 8 * index] = 255
        _, planes = history.update(Frame.from_bgr(index, index / 30, picture))
        assert planes or not index
