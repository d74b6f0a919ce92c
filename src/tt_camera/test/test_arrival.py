"""Streams that carry no times."""

import socket
import threading
from itertools import count

import cv2
import numpy as np
import pytest

from tt_camera import arrival
from tt_camera.arrival import Beat
from tt_camera.video import Video


def stamps_of(arrivals_s):
    beat = Beat()
    return np.array(
        [stamp_s for one_s in np.maximum.accumulate(arrivals_s) for stamp_s in beat.update(one_s)]
    )


def network(name, taken_s, rng):
    """The times of the pictures that arrive, and of their arrivals."""
    if name == "losses":
        taken_s = taken_s[rng.random(len(taken_s)) > 0.03]
    arrivals_s = taken_s + 0.03 + rng.exponential(0.006 if name == "jitter" else 0.001, len(taken_s))
    if name == "stalls":
        arrivals_s[::75] += 0.15
    if name == "pairs":
        arrivals_s[:-1:2] = arrivals_s[1::2]
    return taken_s, arrivals_s


@pytest.mark.parametrize("rate_hz", [29.97, 60])
@pytest.mark.parametrize("name", ["jitter", "losses", "stalls", "pairs"])
def test_a_flights_time_is_right_whatever_the_network_does(rate_hz, name):
    taken_s, arrivals_s = network(name, np.arange(900) / rate_hz, np.random.default_rng(1))
    stamps_s, flight = stamps_of(arrivals_s), round(0.33 * rate_hz)
    assert len(stamps_s) >= len(taken_s) - 1
    assert (np.diff(stamps_s) > 0).all()
    delays_s = (stamps_s - taken_s[: len(stamps_s)])[arrival.REMEMBERED :]
    assert np.percentile(np.abs(delays_s[flight:] - delays_s[:-flight]), 90) < 0.03 * 0.33
    assert np.median(np.abs(np.diff(delays_s))) < 0.0005


@pytest.mark.parametrize(("before_hz", "after_hz"), [(30, 24), (30, 15), (20, 60)])
def test_the_stamps_follow_a_camera_that_changes_its_rate(before_hz, after_hz):
    taken_s = np.cumsum([1 / before_hz] * 200 + [1 / after_hz] * 200)
    errors_s = stamps_of(taken_s) - taken_s
    assert np.abs(errors_s).max() < 0.1
    assert np.abs(errors_s[-50:]).max() < 0.001


@pytest.mark.parametrize("length", [b"Content-Length: %d\r\n", b"X-Size: %d\r\n"])
def test_mjpeg_over_http_is_stamped_by_its_arrivals(monkeypatch, length):
    ticks = count()
    monkeypatch.setattr(arrival, "monotonic", lambda: 5000 + next(ticks) / 60)
    picture = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
    jpeg = cv2.imencode(".jpg", picture)[1].tobytes()
    part = b"--edge\r\nContent-Type: image/jpeg\r\n" + length % len(jpeg) + b"\r\n" + jpeg + b"\r\n"
    header = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=edge\r\n\r\n"

    def serve():
        with server.accept()[0] as viewer:
            viewer.recv(4096)
            viewer.sendall(header + part * 25 + b"--edge--\r\n")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        times_s = [frame.time_s for frame in Video(f"http://127.0.0.1:{server.getsockname()[1]}/video")]
    assert len(times_s) >= 20
    assert times_s == pytest.approx(np.arange(len(times_s)) / 60, abs=1e-4)
