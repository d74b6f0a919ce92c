"""One picture, kept in planar YUV 4:2:0 as decoders deliver it."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # uint8, though OpenCV's annotations do not promise it


@dataclass(frozen=True, slots=True)
class Frame:
    index: int
    time_s: float
    luma: Pixels
    blue: Pixels  # chroma planes, half the size of the luma
    red: Pixels

    @classmethod
    def from_bgr(cls, index: int, time_s: float, picture: Pixels) -> "Frame":
        height, width = picture.shape[0] & ~1, picture.shape[1] & ~1
        planes = cv2.cvtColor(picture[:height, :width], cv2.COLOR_BGR2YUV_I420)
        blue, red = planes[height:].reshape(2, height // 2, width // 2)
        return cls(index, time_s, planes[:height], blue, red)

    @property
    def size(self) -> tuple[int, int]:
        return self.luma.shape[1], self.luma.shape[0]

    def to_i420(self) -> Pixels:
        height, width = self.luma.shape[0] & ~1, self.luma.shape[1] & ~1
        chroma = np.s_[: height // 2, : width // 2]
        planes = (self.luma[:height, :width], self.blue[chroma], self.red[chroma])
        return np.concatenate([plane.ravel() for plane in planes]).reshape(-1, width)

    def to_bgr(self) -> Pixels:
        return cv2.cvtColor(self.to_i420(), cv2.COLOR_YUV2BGR_I420)
