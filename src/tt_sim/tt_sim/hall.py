"""Paints what never moves: the hall, the table, the net and the launcher."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from tt_core.camera import centred_intrinsics
from tt_core.frame import Pixels
from tt_core.table import (
    CORNERS_M,
    HALF_LENGTH_M,
    HALF_WIDTH_M,
    HEIGHT_M,
    NET_HALF_WIDTH_M,
    NET_HEIGHT_M,
    Floats,
)
from tt_sim.look import Colour, Look
from tt_sim.world import NOZZLE_M

SUBPIXEL_BITS = 4
WHITE, DARK = (235.0, 235.0, 235.0), (38.0, 36.0, 36.0)
NET_DENSITY = 0.4
NET_M = np.array([[0, -1, 0], [0, 1, 0], [0, 1, 1], [0, -1, 1]]) * [0, NET_HALF_WIDTH_M, NET_HEIGHT_M]


def fixed_point(pixels: Floats) -> Pixels:
    return (pixels.clip(-1e5, 1e5) * (1 << SUBPIXEL_BITS)).round().astype(np.int32)


@dataclass(frozen=True)
class Hall:
    picture: Pixels
    depth_m: Floats  # of the table, where it can hide something
    net_depth_m: Floats


class _Painter:
    def __init__(self, look: Look, zoom: int) -> None:
        width, height = size = look.size[0] * zoom, look.size[1] * zoom
        self.look = look
        self.camera = replace(
            look.camera, intrinsics=centred_intrinsics(look.camera.intrinsics[0, 0] * zoom, size)
        )
        self.picture = np.empty((height, width, 3), np.uint8)

    def face(self, corners_m: Floats, colour: Colour, onto: Pixels | None = None) -> None:
        if self.camera.depth_m(corners_m).min() > 0.2:
            outline = fixed_point(self.camera.project(corners_m))
            cv2.fillConvexPoly(
                self.picture if onto is None else onto, outline, colour, cv2.LINE_AA, SUBPIXEL_BITS
            )

    def rod(self, start: tuple[float, ...], end: tuple[float, ...], width_m: float, colour: Colour) -> None:
        ends = np.array([start, end])
        width = max(round(float(self.camera.ball_px(ends[0])) * width_m / 0.04), 1)
        a, b = fixed_point(self.camera.project(ends)).tolist()
        cv2.line(self.picture, a, b, colour, width, cv2.LINE_AA, SUBPIXEL_BITS)

    def depth_of(self, corners_m: Floats, axis: int) -> Floats:
        """The depth of each pixel on a face that lies in the plane where `axis` is zero."""
        mask = np.zeros(self.picture.shape[:2], np.uint8)
        self.face(corners_m, (255, 255, 255), mask)
        rays = self.camera.rays(np.indices(mask.shape[::-1], float).T)
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = np.abs(self.camera.position_m[axis] / rays[..., axis])
        return np.where(mask > 127, depth, np.inf).astype(np.float32)

    def room(self) -> None:
        look, rng = self.look, np.random.default_rng([self.look.seed, 2])
        ahead = self.camera.rotation[2] * [1, 1, 0] / np.hypot(*self.camera.rotation[2, :2])
        along = np.array([ahead[1], -ahead[0], 0])

        def panel(left: float, right: float, low: float, high: float, away: float) -> Floats:
            corners = ((left, low), (right, low), (right, high), (left, high))
            return np.array([ahead * away + along * x + [0, 0, z - HEIGHT_M] for x, z in corners])

        self.picture[:] = look.floor
        self.face(panel(-30, 30, 0, 12, 4.5), look.wall)
        for left in np.arange(-9, 9, 1.5):
            shade = np.multiply(look.wall, rng.uniform(0.7, 1.25))
            self.face(
                panel(left, left + rng.uniform(0.5, 1.3), 1.0, rng.uniform(1.5, 2.6), 4.5), tuple(shade)
            )
        for left in np.arange(-9, 9, 2.3):
            self.face(panel(left, left + 2.25, 0.03, 0.72, 3.6), tuple(np.multiply(look.table, 0.55)))
            self.face(panel(left + 0.8, left + 1.45, 0.33, 0.43, 3.6), (190, 190, 190))
        self.face(CORNERS_M * 1.03 - [0, 0, HEIGHT_M], tuple(np.multiply(look.floor, 0.72)))

    def table(self) -> None:
        for x, y, _ in CORNERS_M * [0.78, 0.8, 0]:
            self.rod((x, y, -0.06), (x, y, -HEIGHT_M), 0.05, DARK)
        for a, b in zip(CORNERS_M, np.roll(CORNERS_M, 1, 0), strict=True):
            self.face(np.array([a, b, b - [0, 0, 0.05], a - [0, 0, 0.05]]), DARK)
        self.face(CORNERS_M, WHITE)
        self.face(CORNERS_M * [1 - 0.02 / HALF_LENGTH_M, 1 - 0.02 / HALF_WIDTH_M, 0], self.look.table)
        self.rod((-HALF_LENGTH_M, 0, 0), (HALF_LENGTH_M, 0, 0), 0.003, (200, 200, 200))

    def net(self) -> None:
        y, z = NET_HALF_WIDTH_M, NET_HEIGHT_M
        meshed = self.picture.copy()
        self.face(NET_M, DARK, meshed)
        self.picture[:] = cv2.addWeighted(meshed, NET_DENSITY, self.picture, 1 - NET_DENSITY, 0)
        self.rod((0, -y, z - 0.006), (0, y, z - 0.006), 0.012, WHITE)
        for post in (-y, y):
            self.rod((0, post, -0.04), (0, post, z), 0.02, DARK)

    def launcher(self) -> None:
        x, y, z = NOZZLE_M
        self.rod((x + 0.2, y, -HEIGHT_M), (x + 0.2, y, z), 0.06, DARK)
        self.rod((x + 0.2, y, -0.25), (x + 0.2, y, -0.1), 0.26, (70, 66, 64))
        self.rod((x + 0.07, y, z), (x + 0.22, y, z - 0.02), 0.11, (50, 60, 200))


def paint(look: Look, has_launcher: bool) -> Hall:
    # OpenCV grows every face by most of a pixel, so paint large and shrink.
    painter = _Painter(look, max(4000 // look.size[0], 1))
    painter.room()
    if has_launcher:
        painter.launcher()
    painter.table()
    painter.net()
    picture = cv2.resize(painter.picture, look.size, interpolation=cv2.INTER_AREA)
    width, height = look.size
    patches = np.random.default_rng([look.seed, 3]).uniform(0.88, 1.06, (4, 6))
    light = cv2.resize(patches, (width, height), interpolation=cv2.INTER_CUBIC)[..., None]
    picture = cv2.GaussianBlur((picture * light).clip(0, 255).astype(np.uint8), (3, 3), 0.6)
    painter = _Painter(look, 1)
    return Hall(picture, painter.depth_of(CORNERS_M, 2), painter.depth_of(NET_M, 0))
