from types import SimpleNamespace

import numpy as np
import pytest

from tt_core.errors import InputError
from tt_core.images import to_bgr
from tt_core.stamps import RisingClock


def image(encoding, pixel, padding=0):
    rows = np.pad(np.tile(np.array(pixel, np.uint8), (4, 6)), ((0, 0), (0, padding)))
    return SimpleNamespace(data=rows.tobytes(), width=6, height=4, encoding=encoding, is_bigendian=0)


@pytest.mark.parametrize(
    ("message", "bgr"),
    [
        (image("bgr8", [1, 2, 3]), [1, 2, 3]),
        (image("rgb8", [1, 2, 3], padding=2), [3, 2, 1]),
        (image("rgba8", [1, 2, 3, 255]), [3, 2, 1]),
        (image("mono8", [9]), [9, 9, 9]),
    ],
)
def test_other_nodes_encodings_are_read(message, bgr):
    assert (to_bgr(message) == bgr).all()


def test_an_unknown_encoding_is_named():
    with pytest.raises(InputError, match="'h264'"):
        to_bgr(image("h264", [1]))


def test_time_keeps_rising_when_stamps_jump_back():
    clock = RisingClock()
    assert [clock.update(stamp) for stamp in (10.0, 10.5, 3.0, 3.5)] == [10.0, 10.5, 11.5, 12.0]
