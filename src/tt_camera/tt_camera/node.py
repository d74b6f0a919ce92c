"""The camera node: a USB camera, a stream or a video file, as `image_raw` and `camera_info`."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from rclpy.executors import SingleThreadedExecutor

from tt_camera.lens import read_lens
from tt_camera.settings import CameraSettings
from tt_camera.stream import URL_VARIABLE, is_url
from tt_camera.usb import UsbCamera, device_of
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_core.frame import Pixels
from tt_core.ros.node import run_node
from tt_core.ros.pictures import SourceNode

RETRY_S = 1.0


class CameraNode(SourceNode):
    def __init__(self) -> None:
        super().__init__("camera")
        self._settings = settings = self.read_settings(CameraSettings)
        self._is_live = device_of(settings.source) is not None or is_url(settings.source)
        self._pictures = self._open()
        self._next: tuple[Pixels, float] | None = next(self._pictures)
        size = self._next[0].shape[1], self._next[0].shape[0]
        self._lens = read_lens(Path(settings.camera_info), size) if settings.camera_info else None
        self._finished = False
        self.start_source(settings)
        if not self._is_live:
            self.follow_detector()

    def _open(self) -> Iterator[tuple[Pixels, float]]:
        if device := device_of(self._settings.source):
            camera = UsbCamera(device, self._settings)
            while True:
                yield camera.read()
        video, start_s = Video(os.environ.get(URL_VARIABLE) or self._settings.source), time.time()
        for frame in video:
            yield frame.to_bgr(), start_s + frame.time_s
        if self._is_live:
            raise InputError(f"the stream {video.name} has stopped")
        if video.damage:
            self.get_logger().warning(video.damage)

    def step(self, executor: SingleThreadedExecutor) -> None:
        if self._is_live:
            self._step_live(executor)
        elif self._finished or self.is_held:
            super().step(executor)
        elif self._next is None:
            self._finished = self.announce_end(executor)
        elif self.may_send(executor, self._next[1], self._settings.playback_rate):
            self.send(*self._next, self._lens)
            self._next = next(self._pictures, None)

    def _step_live(self, executor: SingleThreadedExecutor) -> None:
        """A camera that is unplugged is tried again until it is back."""
        try:
            self.send(*next(self._pictures), self._lens)
            executor.spin_once(timeout_sec=0)
        except InputError as error:
            self.report(str(error))
            self.get_logger().warning(str(error), throttle_duration_sec=10)
            time.sleep(RETRY_S)
            self._pictures = self._open()


def main() -> None:
    run_node(CameraNode)


if __name__ == "__main__":
    main()
