import numpy as np
import pytest

from tt_tracker.hearing import Hearing

BOUNCES_S = np.cumsum(np.random.default_rng(0).uniform(0.4, 0.8, 12))


def taught(clicks_s):
    """By all the bounces but the last."""
    hearing = Hearing()
    hearing.hear(sorted(clicks_s))
    for time_s in BOUNCES_S[:-1]:
        hearing.learn(time_s)
    return hearing


@pytest.mark.parametrize("delay_s", [-0.24, 0.0, 0.12])
def test_a_click_speaks_for_a_bounce_and_silence_against_one(delay_s):
    hearing, last_s = taught(BOUNCES_S + delay_s), BOUNCES_S[-1]
    assert hearing.nats(last_s - 0.02, last_s + 0.02) > 1.5
    assert hearing.nats(last_s - 0.2, last_s - 0.16) < -1.5


@pytest.mark.parametrize("per_s", [0, 2, 15])
def test_silence_and_unrelated_noise_count_for_next_to_nothing(per_s):
    hearing = taught(np.random.default_rng(1).uniform(0, 9, 9 * per_s))
    assert max(abs(hearing.nats(time_s, time_s + 0.033)) for time_s in np.arange(6, 8, 0.033)) < 0.7
