"""Reads the standard `camera_info` YAML file that ROS's camera calibrator writes."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from tt_core.calibration import Lens
from tt_core.errors import InputError, explain
from tt_core.files import read_model

COEFFICIENTS = {"plumb_bob": (4, 5), "rational_polynomial": (8,), "equidistant": (4,), "fisheye": (4,)}


class _Matrix(BaseModel):
    data: list[float] = Field(min_length=4, max_length=14)


class _CameraInfo(BaseModel):
    image_width: PositiveInt
    image_height: PositiveInt
    camera_matrix: _Matrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Matrix


def lens_of(
    matrix: Sequence[float],
    distortion: Sequence[float],
    model: str,
    calibrated: tuple[int, int],
    size: tuple[int, int],
) -> Lens:
    """The lens for pictures of `size`, from a calibration made at the size `calibrated`."""
    if len(distortion) not in COEFFICIENTS.get(model, ()):
        raise InputError(
            f"the distortion model {model!r} with {len(distortion)} coefficients is not supported"
        )
    factor = size[0] / calibrated[0]
    if abs(calibrated[1] * factor - size[1]) > 2:
        raise InputError(
            "the lens was calibrated at {}x{} but the picture is {}x{}".format(*calibrated, *size)
        )
    fisheye = model in ("equidistant", "fisheye")
    try:
        lens = Lens(matrix=tuple(matrix), distortion=tuple(distortion), fisheye=fisheye)
    except ValidationError as error:
        raise InputError(f"bad lens calibration: {explain(error)}") from None
    return lens.scaled(factor)


def read_lens(path: Path, size: tuple[int, int]) -> Lens:
    info = read_model(path, _CameraInfo, "camera_info file")
    calibrated = info.image_width, info.image_height
    return lens_of(
        info.camera_matrix.data, info.distortion_coefficients.data, info.distortion_model, calibrated, size
    )
