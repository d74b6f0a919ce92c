"""Other drivers' `CameraInfo`, judged by where a ray lands in the published picture."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from tt_camera.camera_info import lens_from
from tt_core.errors import InputError

K = np.array([[900.0, 0, 950], [0, 905, 530], [0, 0, 1]])
P = np.array([[760.0, 0, 940, 0], [0, 770, 545, 0], [0, 0, 1, 0]])
D = np.array([-0.25, 0.06, 0.001, -0.002, 0.0])
RAYS = np.array([[0.1, 0.2, 1], [-0.4, 0.1, 1], [0.5, -0.25, 1]])


def info(roi=(0, 0, 0, 0), binning=(0, 0), **changes):
    window = SimpleNamespace(**dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True)))
    fields = {"k": K.ravel(), "p": P.ravel(), "d": D, "distortion_model": "plumb_bob", "roi": window}
    fields |= {"width": 1920, "height": 1080, "binning_x": binning[0], "binning_y": binning[1]}
    return SimpleNamespace(**fields | changes)


@pytest.mark.parametrize("topic", ["/direct/image_raw", "/cam/image_rect_color/compressed"])
@pytest.mark.parametrize(
    ("roi", "binning", "size"),
    [
        ((0, 0, 0, 0), (0, 0), (1920, 1080)),
        ((300, 100, 1280, 960), (1, 1), (1280, 960)),
        ((300, 100, 1280, 960), (2, 2), (640, 480)),
        ((0, 0, 0, 0), (2, 1), (960, 1080)),
        ((300, 100, 1280, 960), (2, 2), (320, 240)),  # scaled down on its way
    ],
)
def test_a_ray_lands_where_the_driver_puts_it(topic, roi, binning, size):
    on_sensor = cv2.projectPoints(RAYS, np.zeros(3), np.zeros(3), K, D)[0][:, 0]
    on_sensor = (RAYS @ P[:, :3].T)[:, :2] if "image_rect" in topic else on_sensor
    expected = (on_sensor + 0.5 - roi[:2]) * size / np.array(roi[2:] if roi[2] else (1920, 1080)) - 0.5
    lens = lens_from(info(roi, binning), topic, size)
    assert lens.distort((RAYS @ lens.intrinsics.T)[:, :2]) == pytest.approx(expected, abs=1e-6)


def test_an_uncalibrated_camera_has_no_lens_and_a_stale_one_is_named():
    assert lens_from(info(k=np.zeros(9), d=[]), "/image_raw", (640, 480)) is None
    assert lens_from(info(p=np.zeros(12)), "/image_rect", (640, 480)) is None
    with pytest.raises(
        InputError, match=r"CameraInfo of /image_raw .* 1920x1080 .* 640x480.* camera_info file"
    ):
        lens_from(info(), "/image_raw", (640, 480))
