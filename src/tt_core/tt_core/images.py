"""Pictures to and from the payloads of ROS image messages, live or out of a bag."""

from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from rosbags.image import message_to_cvimage
from rosbags.image.image import ImageError, to_cvtype

from tt_core.errors import InputError
from tt_core.frame import Frame, Pixels

JPEG_QUALITY = 80
LARGEST_SIDE_PX = 1920  # on a topic; a larger raw picture does not fit the shared-memory transport
UNNAMED_CHANNELS = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}  # as OpenCV means them


class Chroma(NamedTuple):
    """How the colour follows the luma plane."""

    across: int  # pixels to a sample
    down: int
    interleaved: bool = True
    red_first: bool = False


PLANAR = {
    "nv12": Chroma(2, 2),
    "nv21": Chroma(2, 2, red_first=True),
    "nv16": Chroma(2, 1),
    "nv61": Chroma(2, 1, red_first=True),
    "nv24": Chroma(1, 1),
    "nv42": Chroma(1, 1, red_first=True),
    "yuv420": Chroma(2, 2, interleaved=False),
    "i420": Chroma(2, 2, interleaved=False),
    "yv12": Chroma(2, 2, interleaved=False, red_first=True),
}


def to_bgr(message: Any) -> Pixels:
    """Of an `Image` or a `CompressedImage`."""
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if picture is None:
            raise InputError(f"a compressed image in the format {message.format!r} cannot be decoded")
        return picture
    try:
        return _planar(message, data) if message.encoding.lower() in PLANAR else _packed(message, data)
    except (ImageError, ValueError, TypeError, cv2.error):
        raise InputError(
            f"an image of {message.width}x{message.height} in the encoding {message.encoding!r}, with "
            f"{data.size} bytes, cannot be read"
        ) from None


def _rows(data: Pixels, count: int, step: int) -> Pixels:
    """Drivers may pad each row, and the whole."""
    return data[: count * step].reshape(count, step)


def _packed(message: Any, data: Pixels) -> Pixels:
    encoding = UNNAMED_CHANNELS.get(message.encoding, message.encoding)
    *_, dtype, channels = to_cvtype(encoding)
    row_bytes = message.width * channels * np.dtype(dtype).itemsize
    rows = _rows(data, message.height, max(message.step, row_bytes))[:, :row_bytes]
    fields = {name: getattr(message, name) for name in ("width", "height", "is_bigendian")}
    packed = SimpleNamespace(data=np.ascontiguousarray(rows), encoding=encoding, **fields)
    return message_to_cvimage(cast(Any, packed), "bgr8")


def _planar(message: Any, data: Pixels) -> Pixels:
    """`step` and `height` should be the luma's, but some drivers count the chroma into one of them."""
    layout, width, height = PLANAR[message.encoding.lower()], message.width, message.height
    growth, step = 1 + 2 / (layout.across * layout.down), max(message.step, width)
    if data.size < step * height * growth:
        if step >= width * growth:
            step = round(step / growth)
        elif data.size == step * height:
            height = round(height / growth)
    luma, chroma = _rows(data, height, step), data[height * step :]
    count, chroma_step = height // layout.down, step // layout.across
    if layout.interleaved:
        pairs = _rows(chroma, count, 2 * chroma_step)
        planes = [pairs[:, 0::2], pairs[:, 1::2]]
    else:
        planes = np.split(_rows(chroma, 2 * count, chroma_step), 2)
    halved = [plane[:: 2 // layout.down, :: 2 // layout.across] for plane in planes]
    blue, red = halved[::-1] if layout.red_first else halved
    return Frame(0, 0.0, luma[:, :width], blue, red).to_bgr()


def to_jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def no_wider_than(picture: Pixels, side_px: int) -> Pixels:
    size = fitted((picture.shape[1], picture.shape[0]), side_px)
    return picture if size == picture.shape[1::-1] else cv2.resize(picture, size)


def fitted(size: tuple[int, int], side_px: int) -> tuple[int, int]:
    """The even size that a picture has once its longer side is at most `side_px`."""
    scale = min(side_px / max(size), 1.0)
    return round(size[0] * scale) & ~1, round(size[1] * scale) & ~1
