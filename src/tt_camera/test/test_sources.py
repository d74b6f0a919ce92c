"""USB cameras, streams and files with odd tags."""

import socket
import time

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_camera.settings import CameraSettings
from tt_camera.stream import public_name
from tt_camera.usb import UsbCamera
from tt_camera.video import Video
from tt_core.errors import InputError


def test_a_device_that_is_no_camera_gives_our_line_and_none_of_opencvs(capfd):
    with pytest.raises(InputError, match="/dev/null cannot be opened as a camera"):
        UsbCamera("/dev/null", CameraSettings())
    assert capfd.readouterr().err == ""


class Driver:
    """In place of `cv2.VideoCapture`: one picture, taken 0.3 s before it is read."""

    def __init__(self):
        self.asked, self.pictures, self.released = {}, [np.zeros((4, 4, 3), np.uint8)], False
        self.set = self.asked.__setitem__

    def isOpened(self):
        return True

    def read(self):
        return (True, self.pictures.pop()) if self.pictures else (False, None)

    def get(self, name):
        assert name == cv2.CAP_PROP_POS_MSEC
        return (time.monotonic() - 0.3) * 1000

    def release(self):
        self.released = True


def test_a_usb_camera_is_set_up_stamped_and_released(monkeypatch):
    driver = Driver()
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    camera = UsbCamera("/dev/null", CameraSettings(rate_hz=90, exposure_ms=2))
    asked = [driver.asked[name] for name in (cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_FPS, cv2.CAP_PROP_EXPOSURE)]
    assert asked == [0x47504A4D, 90, 20]  # V4L2_PIX_FMT_MJPEG
    assert time.time() - 1 < camera.read()[1] < time.time() - 0.29
    with pytest.raises(InputError, match="gives no pictures"):
        camera.read()
    assert driver.released


def test_a_video_whose_tags_are_not_utf_8_is_read(tmp_path):
    path = tmp_path / "tagged.mp4"
    with av.open(str(path), "w") as container:
        container.metadata["title"] = "Caf?"
        stream = container.add_stream("libx264", 30)
        container.mux(stream.encode(av.VideoFrame(640, 480, "yuv420p")))
        container.mux(stream.encode())
    path.write_bytes(path.read_bytes().replace(b"Caf?", "Café".encode("latin-1")))
    assert Video(str(path)).size == (640, 480)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("rtsp://ann:p@s'\"s@camera.local:554/a?key=1", "rtsp://camera.local:554"),
        ("rtsp://[::1]:554/user=ann&password=x", "rtsp://[::1]:554"),
        ("udp://@:5000", "udp://:5000"),
        ("rtsp://ann:12/34@camera.local/a", "rtsp://..."),
        ("videos/a@b?.mp4", "videos/a@b?.mp4"),
    ],
)
def test_a_source_is_named_without_its_secrets(source, name):
    assert public_name(source) == name


@given(
    st.text("Z7:/?#@'\"\\ %[]\n", min_size=1),
    st.sampled_from(["rtsp://Z:{}@host/a", "rtsp://host:554/{}/live", "http://host?key={}"]),
)
def test_no_password_shows_in_a_name_or_a_refusal(password, url):
    try:
        shown = public_name(url.format(password))
    except InputError as error:
        shown = str(error)
    assert not {"Z", "7"} & set(shown)


def test_a_stream_that_cannot_be_opened_is_reported_without_its_secrets(capfd):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"^http://127\.0\.0\.1:\d+ cannot be opened") as refusal:
            Video(f"http://ann:hush@127.0.0.1:{closed.getsockname()[1]}/hush?key=hush")
    assert "hush" not in str(refusal.value) + capfd.readouterr().err
