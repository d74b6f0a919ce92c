"""Recovers the camera from the four corners of the table."""

import math

import cv2
import numpy as np
from scipy.optimize import leastsq

from tt_core.camera import Camera, centred_intrinsics
from tt_core.errors import InputError
from tt_core.table import CORNERS_M, Floats, Side

TOWARD_SIDE = {"right": (1, 0), "left": (-1, 0), "far": (0, -1), "near": (0, 1)}
CORNER_SIGMA = 0.0015  # of the picture's width
WORST_MISFIT = 0.035  # of the table's size in the picture


class WrongSideError(InputError):
    """The launcher side names no end of the table."""


def anticlockwise(corners: Floats) -> Floats:
    """The corners in the order they have when the table is seen from above."""
    spokes = corners - corners.mean(0)
    ordered = corners[np.argsort(np.arctan2(-spokes[:, 1], spokes[:, 0]))]
    edges = np.roll(ordered, -1, 0) - ordered
    following = np.roll(edges, -1, 0)
    turns = edges[:, 1] * following[:, 0] - edges[:, 0] * following[:, 1]
    if turns.min() < 25:
        raise InputError("the corners do not outline a table: they must make a convex four-sided shape")
    return ordered


def centred_lens(focal_px: float, size: tuple[int, int], aspect: float) -> Floats:
    """Intrinsics that make things look `aspect` times too wide."""
    intrinsics = centred_intrinsics(focal_px, size)
    intrinsics[1, 1] /= aspect
    return intrinsics


def fit_camera(
    corners: Floats, size: tuple[int, int], intrinsics: Floats | None = None, aspect: float = 1.0
) -> tuple[Camera, float]:
    """The camera that best sees `CORNERS_M` at `corners`, and how unlikely it is (chi-squared)."""
    width = max(size)

    def lens_at(zoom: float) -> Floats:
        focal_px = width * math.exp(min(max(zoom, -3), 4))
        return centred_lens(focal_px, size, aspect) if intrinsics is None else intrinsics

    def errors(values: Floats) -> Floats:
        rotation, lens = cv2.Rodrigues(values[:3])[0], lens_at(values[6])
        scaled = (CORNERS_M @ rotation.T + values[3:6]) @ lens.T
        pixels = (scaled[:, :2] / scaled[:, 2:] - corners).ravel() / (CORNER_SIGMA * width)
        # Four corners barely fix a long lens. Most lenses are normal and most cameras near level.
        return np.array([*pixels.tolist(), (values[6] - 0.1) / 0.6, rotation[0, 2] / 0.1])

    fits = []
    for zoom in (-0.5, 0.7):
        lens = lens_at(zoom)
        _, turn, shift = cv2.solvePnP(CORNERS_M, corners, lens, np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
        values = leastsq(errors, np.r_[turn.ravel(), shift.ravel(), zoom], full_output=True, ftol=1e-4)[0]
        rotation = np.asarray(cv2.Rodrigues(values[:3])[0], float)
        seen_by = Camera(lens_at(values[6]), rotation, -rotation.T @ values[3:6])
        real = seen_by.position_m[2] > 0 and seen_by.depth_m(CORNERS_M).min() > 0
        fits.append((seen_by, float(np.sum(errors(values) ** 2)) if real else np.inf))
    return min(fits, key=lambda fit: fit[1])


def orient(
    corners: Floats, side: Side, size: tuple[int, int], intrinsics: Floats | None = None
) -> tuple[Camera, Floats]:
    """Tell the table's ends from its sides. Returns the corners in the order of `CORNERS_M`."""
    ordered = anticlockwise(corners)
    choices = []
    for first in (0, 1):
        turned = np.roll(ordered, first, 0)
        lengthwise = turned[:2].mean(0) - turned[2:].mean(0)
        pointing = lengthwise @ TOWARD_SIDE[side] / np.linalg.norm(lengthwise)
        turned = np.roll(turned, 2, 0) if pointing < 0 else turned
        camera, cost = fit_camera(turned, size, intrinsics)
        misfit = np.abs(camera.project(CORNERS_M) - turned).max() / np.ptp(turned, axis=0).max()
        if misfit < WORST_MISFIT and np.isfinite(cost):
            named = abs(pointing) > 0.12
            choices.append((cost + (0 if named else 30), named, camera, turned))
    if not choices:
        raise InputError("the corners do not outline a table: no camera sees 2.74 x 1.525 m that way")
    _, named, camera, turned = min(choices, key=lambda choice: choice[0])
    if not named:
        ends = "far or near" if side in ("left", "right") else "left or right"
        raise WrongSideError(
            f"the table's ends are {ends} in this picture, so the launcher side cannot be {side}"
        )
    return camera, turned
