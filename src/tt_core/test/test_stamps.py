"""Time keeps rising, whatever the stamps do."""

from tt_core.stamps import RisingClock


def test_a_restarted_clock_goes_on_from_where_the_first_had_got_to():
    first, second = RisingClock(), RisingClock()
    assert [first.update(stamp_s) for stamp_s in (100, 200, 100, 110)] == [100, 200, 201, 211]
    first.catch_up(211.01)  # its own time, heard back
    assert first.update(110.5) == 211.5
    assert second.update(111) == 111
    second.catch_up(211.5)
    assert second.update(112) > 211.5
