"""Frames from a V4L2 camera, stamped with the time the driver captured them."""

import time
from pathlib import Path
from typing import Any

import cv2

from tt_camera.settings import CameraSettings
from tt_core.errors import InputError
from tt_core.frame import Pixels

MANUAL_EXPOSURE, AUTOMATIC_EXPOSURE = 1, 3  # V4L2's menu


def device_of(source: str) -> str | None:
    return f"/dev/video{source}" if source.isdigit() else source if source.startswith("/dev/") else None


def check_device(device: str) -> None:
    if not Path(device).exists():
        raise InputError(f"there is no camera at {device}")


def _silence_opencv() -> None:
    """Its own lines about a camera would bury ours. The function moved in OpenCV 4.13."""
    logging: Any = getattr(cv2.utils, "logging", cv2)
    logging.setLogLevel(0)


class UsbCamera:
    def __init__(self, device: str, settings: CameraSettings) -> None:
        check_device(device)
        _silence_opencv()
        self._device, self._capture = device, cv2.VideoCapture(device, cv2.CAP_V4L2)
        if not self._capture.isOpened():
            raise InputError(
                f"{device} cannot be opened as a camera: it may be busy, or need the video group"
            )
        wanted = {
            cv2.CAP_PROP_FOURCC: int.from_bytes(b"MJPG", "little"),  # USB 2 carries no raw video this fast
            cv2.CAP_PROP_FRAME_WIDTH: settings.width,
            cv2.CAP_PROP_FRAME_HEIGHT: settings.height,
            cv2.CAP_PROP_FPS: settings.rate_hz,
            cv2.CAP_PROP_AUTO_EXPOSURE: MANUAL_EXPOSURE if settings.exposure_ms else AUTOMATIC_EXPOSURE,
        }
        if settings.exposure_ms:
            wanted[cv2.CAP_PROP_EXPOSURE] = settings.exposure_ms * 10  # in units of 0.1 ms
        for name, value in wanted.items():
            self._capture.set(name, value)

    def read(self) -> tuple[Pixels, float]:
        ok, picture = self._capture.read()
        if not ok:
            self._capture.release()
            raise InputError(f"the camera at {self._device} gives no pictures")
        # V4L2 stamps its buffers on the monotonic clock.
        age_s = time.monotonic() - self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        return picture, time.time() - (age_s if 0 <= age_s < 1 else 0)
