from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from tt_core.errors import InputError
from tt_core.images import to_bgr
from tt_core.stamps import RisingClock


def image(encoding, pixel, padding=0):
    rows = np.pad(np.tile(np.array(pixel, np.uint8), (4, 6)), ((0, 0), (0, padding)))
    fields = {"width": 6, "height": 4, "step": rows.shape[1], "is_bigendian": 0}
    return SimpleNamespace(data=rows.tobytes(), encoding=encoding, **fields)


@pytest.mark.parametrize(
    ("message", "bgr"),
    [
        (image("bgr8", [1, 2, 3]), [1, 2, 3]),
        (image("rgb8", [1, 2, 3], padding=2), [3, 2, 1]),
        (image("rgba8", [1, 2, 3, 255]), [3, 2, 1]),
        (image("mono8", [9]), [9, 9, 9]),
        (image("8UC1", [9]), [9, 9, 9]),
    ],
)
def test_other_nodes_encodings_are_read(message, bgr):
    assert (to_bgr(message) == bgr).all()


def planar(encoding, picture, padding):
    """The bytes, with each row padded."""
    planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
    luma, chroma = planes[:8], planes[8:].reshape(2, 4, 6)
    chroma = chroma[::-1] if encoding in ("nv21", "yv12") else chroma
    chroma = chroma.repeat(1 + (encoding in ("nv16", "nv24")), 1).repeat(1 + (encoding == "nv24"), 2)
    chroma = np.pad(chroma, ((0, 0), (0, 0), (0, padding * chroma.shape[2] // 12)))
    chroma = chroma.transpose(1, 2, 0) if encoding.startswith("nv") else chroma
    return np.pad(luma, ((0, 0), (0, padding))).tobytes() + chroma.tobytes()


@pytest.mark.parametrize("encoding", ["nv12", "nv21", "nv16", "nv24", "yuv420", "yv12"])
@pytest.mark.parametrize("habit", ["plain", "padded", "chroma in step", "chroma in height"])
def test_planar_encodings_are_read_however_the_driver_counts(encoding, habit):
    picture = np.random.default_rng(0).integers(30, 220, (4, 6, 3), np.uint8).repeat(2, 0).repeat(2, 1)
    data = planar(encoding, picture, 4 * (habit == "padded"))
    step, height = {
        "plain": (12, 8),
        "padded": (16, 8),
        "chroma in step": (len(data) // 8, 8),
        "chroma in height": (12, len(data) // 12),
    }[habit]
    data += bytes(7 * (habit == "padded"))
    message = SimpleNamespace(data=data, width=12, height=height, step=step, encoding=encoding)
    assert to_bgr(message) == pytest.approx(picture.astype(int), abs=3)


@pytest.mark.parametrize("encoding", ["nv21", "bgr8"])
def test_an_image_with_too_few_bytes_is_refused(encoding):
    message = SimpleNamespace(data=bytes(50), width=12, height=8, step=12, encoding=encoding, is_bigendian=0)
    with pytest.raises(InputError, match="with 50 bytes"):
        to_bgr(message)


def test_an_unknown_encoding_is_named():
    with pytest.raises(InputError, match="'h264'"):
        to_bgr(image("h264", [1]))


def test_time_keeps_rising_when_stamps_jump_back():
    clock = RisingClock()
    assert [clock.update(stamp) for stamp in (10.0, 10.5, 3.0, 3.5)] == [10.0, 10.5, 11.5, 12.0]
