"""Where the table is in the picture, and the file that stores it."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from pydantic import Field, PositiveInt, model_validator
from typing_extensions import Self

from tt_core.camera import Camera
from tt_core.errors import InputError
from tt_core.files import read_model, write_model
from tt_core.pose import centred_lens, orient
from tt_core.settings import Settings
from tt_core.table import OPPOSITE, Floats, Side
from tt_core.views import zoom

LOWEST_VIEW_DEG = 4.0
FOCAL_RANGE_PX = (10, 100_000)
LARGEST_DISTORTION = 1e6
WIDEST_RAY_RAD = 1.5  # a pinhole camera has no place for a ray at a right angle
# atan(x) / x as a ratio of polynomials: the coefficients of x^2, x^4 and x^6, above and below.
ARCTANGENT_PADE = np.array([[19250, 5943, 256], [24255, 11025, 1225]]) / 15015
PLACEMENT_ADVICE = (
    "put the camera 2 to 4 m from the side of the table and at least 0.7 m above its surface, "
    "with the whole table in view"
)


class Lens(Settings):
    """The numbers of a `camera_info` calibration, or of a lens that was measured from the picture.

    A lone distortion coefficient w is the field-of-view model: a ray at tan(angle) = r shows at atan(wr) / w.
    """

    matrix: Annotated[tuple[float, ...], Field(min_length=9, max_length=9)]
    distortion: tuple[float, ...] = (0.0,) * 5
    fisheye: bool = False

    @model_validator(mode="after")
    def _possible(self) -> Self:
        focal_u, _, _, below, focal_v, _, *last_row = self.matrix
        shortest_px, longest_px = FOCAL_RANGE_PX
        in_range = min(focal_u, focal_v) >= shortest_px and np.abs(self.matrix).max() <= longest_px
        if not in_range or [below, *last_row] != [0, 0, 0, 1]:
            raise ValueError("the matrix must be fx, 0, cx, 0, fy, cy, 0, 0, 1, with a real lens's pixels")
        if len(self.distortion) not in ((4,) if self.fisheye else (1, 4, 5, 8, 12, 14)):
            raise ValueError("the distortion must be 1, 4, 5, 8, 12 or 14 numbers, or 4 for a fisheye")
        if np.abs(self.distortion).max() > LARGEST_DISTORTION:
            raise ValueError("the distortion is larger than any lens's")
        return self

    @classmethod
    def centred(cls, size: tuple[int, int], aspect: float, bend: float) -> "Lens":
        """A lens of ordinary focal length, through which things look `aspect` times too wide.

        `bend` is the angle, in radians, that the picture's longer side would span in an equidistant fisheye
        with this distortion: 0 for an ordinary lens, and about 2 for an action camera.
        """
        return cls(matrix=tuple(centred_lens(max(size), size, aspect).ravel().tolist()), distortion=(bend,))

    def refocused(self, focal_px: float) -> "Lens":
        """A `centred` lens with another focal length across the picture, which bends it just as before."""
        gain = focal_px / self.matrix[0]
        matrix = self.intrinsics * [gain, gain, 1]
        return Lens(matrix=tuple(matrix.ravel().tolist()), distortion=(self.distortion[0] * gain,))

    def as_standard(self) -> "Lens":
        """In a model that OpenCV and ROS know."""
        if len(self.distortion) > 1:
            return self
        (k1, k2, k3), (k4, k5, k6) = (ARCTANGENT_PADE * self.distortion[0] ** np.array([2, 4, 6])).tolist()
        return Lens(matrix=self.matrix, distortion=(k1, k2, 0.0, 0.0, k3, k4, k5, k6))

    @property
    def aspect(self) -> float:
        return self.matrix[0] / self.matrix[4]

    @property
    def intrinsics(self) -> Floats:
        return np.reshape(self.matrix, (3, 3))

    def scaled(self, factor: float) -> "Lens":
        matrix = zoom(factor) @ self.intrinsics
        return self.model_copy(update={"matrix": tuple(matrix.ravel().tolist())})

    def undistort(self, pixels: Floats) -> Floats:
        if len(self.distortion) == 1:
            return self._radially(pixels, lambda radii: np.tan(np.minimum(radii, WIDEST_RAY_RAD)))
        given = pixels.reshape(-1, 1, 2).astype(float), self.intrinsics, np.array(self.distortion)
        straighten = cv2.fisheye.undistortPoints if self.fisheye else cv2.undistortPoints
        return np.asarray(straighten(*given, P=self.intrinsics), float).reshape(pixels.shape)

    def distort(self, pixels: Floats) -> Floats:
        if len(self.distortion) == 1:
            return self._radially(pixels, np.arctan)
        flat = pixels.reshape(-1, 2)
        rays = np.column_stack([flat, np.ones(len(flat))]) @ np.linalg.inv(self.intrinsics).T
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        bent = project(rays[:, None], np.zeros(3), np.zeros(3), self.intrinsics, np.array(self.distortion))
        return np.asarray(bent[0], float).reshape(pixels.shape)

    def _radially(self, pixels: Floats, change: Callable[[Floats], Floats]) -> Floats:
        focal_u, _, centre_u, _, focal_v, centre_v, *_ = self.matrix
        spokes = pixels - (centre_u, centre_v)
        radii = (
            np.hypot(spokes[..., :1] / focal_u, spokes[..., 1:] / focal_v) * abs(self.distortion[0]) + 1e-9
        )
        return spokes * (change(radii) / radii) + (centre_u, centre_v)


class Calibration(Settings):
    format_version: Literal[1] = 1
    size: tuple[PositiveInt, PositiveInt]
    corners: Annotated[tuple[tuple[float, float], ...], Field(min_length=4, max_length=4)]
    launcher_side: Side = "right"
    side_inferred: bool = False  # nobody gave the side, so the play may show that it is the opposite one
    lens: Lens | None = None

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        return read_model(path, cls, "table file")

    def save(self, path: Path) -> None:
        write_model(path, self)

    @property
    def is_near_picture(self) -> bool:
        return bool(np.abs(self.corners).max() <= 10 * max(self.size))

    @cached_property
    def camera(self) -> Camera:
        """Raises `InputError` for corners that are no table, or one seen too nearly edge-on."""
        corners = np.array(self.corners)
        if not self.is_near_picture:
            raise InputError("the corners lie far outside the picture")
        intrinsics = self.lens.intrinsics if self.lens else None
        camera, _ = orient(self.undistort(corners), self.launcher_side, self.size, intrinsics)
        if camera.elevation_deg < LOWEST_VIEW_DEG:
            raise InputError(
                f"the table is seen too nearly edge-on ({camera.elevation_deg:.1f} degrees) "
                f"to place a bounce: {PLACEMENT_ADVICE}"
            )
        return camera

    def undistort(self, pixels: Floats) -> Floats:
        """From pixels of the picture to pixels of `camera`."""
        return self.lens.undistort(pixels) if self.lens and pixels.size else pixels

    def distort(self, pixels: Floats) -> Floats:
        return self.lens.distort(pixels) if self.lens and pixels.size else pixels

    def to_picture(self, points_m: Floats) -> Floats:
        return self.distort(self.camera.project(points_m))

    def changed(self, **fields: object) -> "Calibration":
        """Unlike `model_copy`, this does not keep the old `camera`."""
        return Calibration.model_validate(self.model_dump() | fields)

    def with_launcher_at(self, side: str) -> "Calibration":
        """Turned round, if that is the opposite end and nobody gave this one."""
        turns = self.side_inferred and side == OPPOSITE[self.launcher_side]
        return self.changed(launcher_side=side) if turns else self

    def is_turn_of(self, other: "Calibration | None") -> bool:
        return other is not None and other != self == other.with_launcher_at(self.launcher_side)

    def for_size(self, size: tuple[int, int]) -> "Calibration":
        """The same view at another resolution."""
        if max(abs(a - b) for a, b in zip(size, self.size, strict=True)) <= 1:
            return self
        factor = size[0] / self.size[0]
        if abs(self.size[1] * factor - size[1]) > 2:
            shapes = ["{}x{}".format(*one) for one in (self.size, size)]
            raise InputError(f"the table was calibrated at {shapes[0]} but the picture is {shapes[1]}")
        corners = (np.array(self.corners) + 0.5) * factor - 0.5
        lens = self.lens.scaled(factor) if self.lens else None
        return self.changed(size=size, corners=corners.tolist(), lens=lens)


def parse_corners(text: str) -> tuple[tuple[float, float], ...]:
    try:
        numbers = [float(word) for word in text.translate(str.maketrans(",;()[]", " " * 6)).split()]
    except ValueError:
        numbers = []
    if len(numbers) != 8 or not np.isfinite(numbers).all():
        raise InputError(f"corners must be eight numbers, u,v,u,v,u,v,u,v; got {text!r:.80}")
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def table_of(message: Any) -> Calibration | None:
    """From a `tt_msgs/Table`, live or out of a bag."""
    if message.problem:
        return None
    lens = None
    if len(message.lens_matrix):
        lens = Lens(
            matrix=tuple(message.lens_matrix),
            distortion=tuple(message.lens_distortion),
            fisheye=message.lens_fisheye,
        )
    size = int(message.size[0]), int(message.size[1])
    return Calibration(
        size=size,
        corners=np.reshape(message.corners, (4, 2)).tolist(),
        launcher_side=message.launcher_side,
        side_inferred=getattr(message, "side_inferred", False),  # bags of 0.1 have no such field
        lens=lens,
    )
