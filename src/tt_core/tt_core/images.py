"""Pictures to and from the payloads of ROS image messages, live or out of a bag."""

from types import SimpleNamespace
from typing import Any, cast

import cv2
import numpy as np
from rosbags.image import message_to_cvimage
from rosbags.image.image import ImageError, to_cvtype

from tt_core.errors import InputError
from tt_core.frame import Pixels

JPEG_QUALITY = 80
LARGEST_SIDE_PX = 1920  # on a topic; a larger raw picture does not fit the shared-memory transport


def to_bgr(message: Any) -> Pixels:
    """Of an `Image` or a `CompressedImage`."""
    data = np.frombuffer(message.data, np.uint8)
    if hasattr(message, "format"):
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
        if picture is None:
            raise InputError(f"a compressed image in the format {message.format!r} cannot be decoded")
        return picture
    try:
        *_, dtype, channels = to_cvtype(message.encoding)
        # Drivers may pad each row, which the converter does not expect.
        rows = data.reshape(message.height, -1)[:, : message.width * channels * np.dtype(dtype).itemsize]
        fields = {name: getattr(message, name) for name in ("width", "height", "encoding", "is_bigendian")}
        packed = SimpleNamespace(data=np.ascontiguousarray(rows), **fields)
        return message_to_cvimage(cast(Any, packed), "bgr8")
    except (ImageError, ValueError, TypeError):
        raise InputError(f"an image in the encoding {message.encoding!r} cannot be read") from None


def to_jpeg(picture: Pixels) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def no_wider_than(picture: Pixels, side_px: int) -> Pixels:
    size = fitted((picture.shape[1], picture.shape[0]), side_px)
    return picture if size == picture.shape[1::-1] else cv2.resize(picture, size)


def fitted(size: tuple[int, int], side_px: int) -> tuple[int, int]:
    """The even size that a picture has once its longer side is at most `side_px`."""
    scale = min(side_px / max(size), 1.0)
    return round(size[0] * scale) & ~1, round(size[1] * scale) & ~1
