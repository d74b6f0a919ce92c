"""A source waits for its readers, but never for ever."""

from tt_core import clock
from tt_core.backlog import PATIENCE_S, Backlog


def test_one_answer_clears_the_frames_that_a_dead_reader_took_with_it(monkeypatch):
    monkeypatch.setattr(clock, "now_s", lambda: 0.0)
    backlog = Backlog(3)
    for time_s in (1.0, 2.0, 3.0):
        backlog.add(time_s)
    assert (backlog.is_full, backlog.is_stuck) == (True, False)
    monkeypatch.setattr(clock, "now_s", lambda: PATIENCE_S + 1)
    assert backlog.is_stuck
    backlog.give_up_on_oldest()
    assert (backlog.is_full, backlog.is_stuck) == (False, False)
    backlog.add(4.0)
    backlog.answer(4.0 - 1e-7)  # as a stamp rounds it
    assert not backlog
