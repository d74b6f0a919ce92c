"""A pinhole camera placed in the table frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tt_core.kernel import kernel
from tt_core.table import BALL_RADIUS_M, Floats

# Where balls in play tend to be. It settles depth until a flight is solved.
PLAY_CENTRE_M = np.array([0.0, 0.0, 0.25])
PLAY_SPREAD_M = np.array([1.3, 0.45, 0.4])


@kernel
def likely_places(pixels: Floats, to_ray: Floats, position_m: Floats) -> Floats:
    places_m = np.empty((len(pixels), 3))
    for index in range(len(pixels)):
        ray, toward, length = places_m[index], 0.0, 0.0
        for axis in range(3):
            ray[axis] = (
                to_ray[axis, 0] * pixels[index, 0] + to_ray[axis, 1] * pixels[index, 1] + to_ray[axis, 2]
            )
            toward += ray[axis] * (PLAY_CENTRE_M[axis] - position_m[axis]) / PLAY_SPREAD_M[axis] ** 2
            length += (ray[axis] / PLAY_SPREAD_M[axis]) ** 2
        for axis in range(3):
            ray[axis] = position_m[axis] + ray[axis] * max(toward / length, 0.5)
    return places_m


@dataclass(frozen=True, eq=False)
class Camera:
    intrinsics: Floats  # 3x3
    rotation: Floats  # table frame to optical frame (x right, y down, z ahead)
    position_m: Floats

    @classmethod
    def looking_at(
        cls, position_m: Floats, target_m: Floats, focal_px: float, size: tuple[int, int]
    ) -> "Camera":
        ahead = (target_m - position_m) / np.linalg.norm(target_m - position_m)
        right = np.cross(ahead, [0.0, 0.0, 1.0])
        right /= np.linalg.norm(right)
        rotation = np.array([right, np.cross(ahead, right), ahead])
        return cls(centred_intrinsics(focal_px, size), rotation, position_m)

    @cached_property
    def matrix(self) -> Floats:
        """3x4, scaled so that its third row gives depth in metres."""
        return self.intrinsics @ np.column_stack([self.rotation, -self.rotation @ self.position_m])

    @cached_property
    def to_ray(self) -> Floats:
        return self.rotation.T @ np.linalg.inv(self.intrinsics)

    @property
    def elevation_deg(self) -> float:
        """How steeply the camera looks down on the table's centre."""
        return float(np.degrees(np.arcsin(self.position_m[2] / np.linalg.norm(self.position_m))))

    def project(self, points_m: Floats) -> Floats:
        scaled = points_m @ self.matrix[:, :3].T + self.matrix[:, 3]
        return scaled[..., :2] / scaled[..., 2:]

    def depth_m(self, points_m: Floats) -> Floats:
        return points_m @ self.matrix[2, :3] + self.matrix[2, 3]

    def ball_px(self, points_m: Floats) -> Floats:
        return 2 * BALL_RADIUS_M * self.intrinsics[0, 0] / self.depth_m(points_m)

    def rays(self, pixels: Floats) -> Floats:
        """Directions through pixels, each long enough to add one metre of depth."""
        return pixels @ self.to_ray[:, :2].T + self.to_ray[:, 2]

    def on_plane(self, pixels: Floats, z_m: float) -> Floats:
        rays = self.rays(pixels)
        return self.position_m + rays * (z_m - self.position_m[2]) / rays[..., 2:]

    def plane_sigma_m(self, place_m: Floats, sigma_px: float) -> Floats:
        """How far an error in the picture moves a place on its level plane, along each axis."""
        moved_m = self.on_plane(self.project(place_m) + np.eye(2) * sigma_px, place_m[2]) - place_m
        return np.sqrt(np.square(moved_m).sum(0))

    def likely_place(self, pixels: Floats) -> Floats:
        """The point on each pixel's ray where a ball in play most probably is."""
        flat = np.ascontiguousarray(pixels, float).reshape(-1, 2)
        return likely_places(flat, self.to_ray, self.position_m).reshape(*pixels.shape[:-1], 3)


def centred_intrinsics(focal_px: float, size: tuple[int, int]) -> Floats:
    return np.array([[focal_px, 0, (size[0] - 1) / 2], [0, focal_px, (size[1] - 1) / 2], [0, 0, 1]])
