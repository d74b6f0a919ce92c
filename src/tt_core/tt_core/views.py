"""How a frame lies over the reference view, which is the picture that a calibration describes.

A view is the homography from the reference's pixels to the frame's. It is None while they are the same.
"""

import cv2
import numpy as np

from tt_core.frame import Frame
from tt_core.table import Floats

View = Floats | None


def zoom(factor: float) -> Floats:
    """Maps pixels to those of the same picture at `factor` times the size."""
    return np.array([[factor, 0, (factor - 1) / 2], [0, factor, (factor - 1) / 2], [0, 0, 1]])


def resized(homography: Floats, factor: float) -> Floats:
    """The same motion, between pictures that are `factor` times the size."""
    return zoom(factor) @ homography @ zoom(1 / factor)


def moved(pixels: Floats, view: View) -> Floats:
    """Where rows of (u, v) go."""
    if view is None:
        return pixels
    scaled = pixels @ view[:, :2].T + view[:, 2]
    return scaled[:, :2] / scaled[:, 2:]


def inverse(homography: Floats) -> Floats:
    return np.asarray(np.linalg.inv(homography), float)


def as_reference(frame: Frame, view: View) -> Frame:
    """The frame as the reference view would show it. Its rim is repeated where it does not reach."""
    if view is None:
        return frame
    flags, chroma = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, resized(view, 0.5)
    planes = (
        cv2.warpPerspective(plane, homography, plane.shape[::-1], None, flags, cv2.BORDER_REPLICATE)
        for plane, homography in ((frame.luma, view), (frame.blue, chroma), (frame.red, chroma))
    )
    return Frame(frame.index, frame.time_s, *planes)
