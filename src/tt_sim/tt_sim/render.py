"""The simulated camera: a world and a time in, a picture out."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import cv2
import numpy as np

from tt_core.frame import Pixels
from tt_core.streak import draw_streak
from tt_core.table import BALL_RADIUS_M, Floats, inside_by_m
from tt_sim import hall, people
from tt_sim.look import Look
from tt_sim.world import World

GRAINS = 6  # noisy copies of the hall, which take turns
MAINS_FLICKER_HZ = 100.0


class Renderer:
    def __init__(self, look: Look, world: World) -> None:
        self._look, self._world, self._camera = look, world, look.camera
        self._hall = hall.paint(look, world.has_launcher)
        rng = np.random.default_rng([look.seed, 4])
        self._grainy = []
        for _ in range(GRAINS):
            grain = rng.standard_normal(self._hall.picture.shape[:2], np.float32) * np.float32(look.noise)
            self._grainy.append(cv2.add(self._hall.picture, cv2.merge([grain] * 3), dtype=cv2.CV_8U))
        self._count = 0
        self._picture = self._hall.picture.copy()

    def warm_up(self) -> None:
        """Compile or load the kernels now, and not when the first ball flies."""
        World(np.random.default_rng(0)).feed(1, 60)
        self._ball(np.zeros((10, 3)), 5.0)

    def render(self, time_s: float) -> Pixels:
        """A BGR picture, valid until the next call."""
        look, world = self._look, self._world
        self._count += 1
        np.copyto(self._picture, self._grainy[self._count % GRAINS])
        figures = [
            people.player(time_s, end, world.strokes, look) for end in (-1, 1)[: 2 - world.has_launcher]
        ]
        figures += [people.passer_by(time_s, look)] if look.passer_by else []
        things = []
        for limbs in figures:
            # The forearm and racket reach out, so they can be in front of a ball when the body is not.
            for part in (limbs[:9], limbs[9:]):
                depth_m = float(self._camera.depth_m(part[-1].end_m))
                things.append((depth_m, partial(self._limbs, part, depth_m)))
        shutter = time_s + np.linspace(-0.5, 0.5, 10) * look.exposure_s
        for ball in world.balls:
            if ball.start_s <= time_s < ball.end_s:
                path_m = ball.at(shutter)
                depth_m = float(self._camera.depth_m(path_m[5]))
                self._shadow(path_m)
                things.append((depth_m, partial(self._ball, path_m, depth_m)))
        for depth_m, draw in sorted(things, key=lambda thing: -thing[0]):
            if depth_m > 0.7:
                draw()
        if look.flicker:
            gain = 1 + look.flicker * math.sin(2 * math.pi * (MAINS_FLICKER_HZ + 0.7) * time_s)
            cv2.convertScaleAbs(self._picture, self._picture, gain)
        return self._picture

    @contextmanager
    def _at_depth(self, pixels: Floats, margin_px: float, depth_m: float) -> Iterator[None]:
        """What is drawn inside shows only where neither the table nor the net is nearer."""
        left, top = np.maximum(pixels.min(0) - margin_px - 2, 0).astype(int)
        right, bottom = np.maximum(pixels.max(0) + margin_px + 3, 0).astype(int)
        box = np.s_[top:bottom, left:right]
        before = self._picture[box].copy()
        yield
        if not before.size:
            return
        veiled = self._hall.net_depth_m[box] < depth_m
        if veiled.any():
            mixed = cv2.addWeighted(before, hall.NET_DENSITY, self._picture[box], 1 - hall.NET_DENSITY, 0)
            cv2.copyTo(mixed, veiled.view(np.uint8), self._picture[box])
        hidden = self._hall.depth_m[box] < depth_m
        cv2.copyTo(before, hidden.view(np.uint8), self._picture[box])

    def _limbs(self, limbs: list[people.Limb], depth_m: float) -> None:
        ends = self._camera.project(np.array([limb[:2] for limb in limbs]))
        px_per_m = self._camera.intrinsics[0, 0] / depth_m
        with self._at_depth(ends.reshape(-1, 2), 0.17 * px_per_m, depth_m):
            for limb, (a, b) in zip(limbs, hall.fixed_point(ends).tolist(), strict=True):
                width = max(round(limb.width_m * px_per_m), 1)
                cv2.line(self._picture, a, b, limb.colour, width, cv2.LINE_AA, hall.SUBPIXEL_BITS)

    def _ball(self, path_m: Floats, depth_m: float) -> None:
        path, radius = self._camera.project(path_m), float(self._camera.ball_px(path_m[5])) / 2
        x, y, z = path_m[5].tolist()
        # On the table, the ball's lower half is drawn over surface that is nearer than its centre.
        resting = z > 0 and inside_by_m(x, y) > -BALL_RADIUS_M
        with self._at_depth(path, radius, depth_m - 0.15 * resting):
            draw_streak(self._picture, path, radius, np.array(self._look.ball, float), 0.25, 1.0, 1.8)

    def _shadow(self, path_m: Floats) -> None:
        x, y, z = path_m[5].tolist()
        if 0 < z < 0.4 and inside_by_m(x, y) > 0.03:
            path = self._camera.project(path_m * [1, 1, 0])
            radius = float(self._camera.ball_px(path_m[5])) * 0.4
            draw_streak(self._picture, path, radius, np.zeros(3), 0.0, 0.3 * (1 - z / 0.4), 1.0)
