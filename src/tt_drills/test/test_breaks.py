"""A drill goes on through restarts of the nodes that watch its balls."""

import numpy as np
import pytest

from tt_core import clock
from tt_drills.aim import Aim
from tt_drills.coverage import Coverage
from tt_drills.drills import Drill, Feed
from tt_drills.run import BREAKS_IN_A_ROW, DrillRun
from tt_launcher_driver.controls import TWO_WHEELS


@pytest.mark.parametrize("aimed", [True, False])
def test_balls_lost_in_breaks_are_not_failed_feeds_but_endless_breaks_end_the_drill(aimed):
    run = DrillRun(Drill(feeds=[Feed()]), 2, TWO_WHEELS, Aim(), aimed, False, np.random.default_rng(0))
    for number in range(BREAKS_IN_A_ROW):
        assert run.next_throw(10.0 * number)
        run.interrupt()  # before the ball has left, so it is still awaited
        assert run.next_throw(10.0 * number + 5) is None
        run.threw("thrown", 10.0 * number + 5)
        run.interrupt()
    assert "keep breaking off" in run.ending[1]


@pytest.fixture
def play(monkeypatch):
    """Sends the tracker's times at 10 Hz. Gives, for each, whether it was a break and whether to feed."""
    coverage, wall_s = Coverage(), [0.0]
    monkeypatch.setattr(clock, "now_s", lambda: wall_s[0])

    def play(start_s, count, scored=True):
        for time_s in start_s + np.arange(count) / 10:
            wall_s[0] += 0.1
            coverage.scored_s = time_s // 1 if scored else coverage.scored_s
            yield coverage.follow(time_s, False), coverage.is_whole

    list(play(100, 20))
    return play


@pytest.mark.parametrize("resumed_s", [95, 105], ids=["a tracker that catches up", "a gap"])
def test_feeds_wait_for_a_second_after_a_break_that_nobody_announced(play, resumed_s):
    assert set(play(102, 10)) == {(False, True)}
    first, *rest = play(resumed_s, 15)
    assert first == (True, False)
    assert (set(rest[:8]), set(rest[11:])) == ({(False, False)}, {(False, True)})


def test_feeds_wait_for_a_scoring_that_is_away(play):
    assert not any(feeds for _, feeds in list(play(102, 100, scored=False))[16:])
    assert next(play(112, 1)) == (False, True)
