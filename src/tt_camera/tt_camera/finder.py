"""Finds the table in pictures from a still camera."""

from collections.abc import Iterable
from itertools import islice

import cv2
import numpy as np

from tt_camera import table_score
from tt_camera.lines import outlines
from tt_core.calibration import PLACEMENT_ADVICE, Calibration, Lens
from tt_core.errors import InputError
from tt_core.frame import Frame, Pixels
from tt_core.pose import WrongSideError, anticlockwise
from tt_core.table import CORNERS_M, Floats, Side

WORKING_WIDTH_PX = 960
ODDEST_CAMERA = 14.0
LEAST_LIKENESS = 3.1
NO_TABLE = f"no table found in the picture: {PLACEMENT_ADVICE}, or give its corners"
PICTURES, PICTURE_STEP_S, ATTEMPTS = 5, 0.4, 15


class Scene:
    """The view without what moves through it, at a size where a table's lines are thin."""

    def __init__(self, pictures: list[Pixels], lens: Lens | None = None) -> None:
        height, width = pictures[0].shape[:2]
        self.size, self.lens = (width, height), lens
        self.scale = WORKING_WIDTH_PX / max(self.size)
        self._size = round(width * self.scale), round(height * self.scale)
        method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
        small = [cv2.resize(picture, self._size, interpolation=method) for picture in pictures]
        picture = np.sort(small, 0)[len(small) // 2]
        if lens:
            grid = np.indices(self._size, float).T
            bent = lens.scaled(self.scale).distort(grid).astype(np.float32)
            picture = cv2.remap(picture, bent[..., 0].copy(), bent[..., 1].copy(), cv2.INTER_LINEAR)
        self._planes = np.ascontiguousarray(picture.transpose(2, 0, 1))
        # Lines are white on most tables and a bright colour on some.
        self._grey = cv2.addWeighted(
            self._planes.max(0), 0.4, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), 0.6, 0
        )

    def find(self) -> Floats | None:
        """The table's corners in the picture, an end's two first."""
        shapes = outlines(self._grey)
        shapes = np.concatenate([shapes, np.roll(shapes, 1, 1)])
        shapes = shapes[np.ptp(shapes[..., 0], axis=1) > WORKING_WIDTH_PX / 12]
        if not len(shapes):
            return None
        best = np.array([self._on_edges(shape) for shape in shapes[np.argsort(-self._scores(shapes))[:8]]])
        shapes = np.concatenate([best, np.roll(best, 1, 1)])
        scores = self._scores(shapes)
        if scores.max() < LEAST_LIKENESS:
            return None
        corners = (shapes[scores.argmax()] + 0.5) / self.scale - 0.5
        return self.lens.distort(corners) if self.lens else corners

    def likeness(self, corners: Floats) -> float:
        """Of corners in the order of `CORNERS_M`; a table scores about 3.5 to 5."""
        straight = self.lens.undistort(corners) if self.lens else corners
        return float(self._scores(((straight + 0.5) * self.scale - 0.5)[None])[0])

    def _scores(self, shapes: Floats) -> Floats:
        matrices, oddness = table_score.projections(shapes, self._size)
        scores = np.full(len(shapes), -np.inf)
        likely = np.flatnonzero(oddness < ODDEST_CAMERA)[:6000]
        found = table_score.features(self._grey, self._planes, np.ascontiguousarray(matrices[likely]))
        breadth = np.minimum(np.ptp(shapes[likely, :, 0], axis=1) / WORKING_WIDTH_PX, 0.3)
        scores[likely] = found @ table_score.WEIGHTS - 0.04 * oddness[likely] + 0.5 * np.log(breadth / 0.3)
        # Where a player hides one end, the other half and the net's tape make a fine outline.
        halved = (found[:, table_score.OVERRUN] > 0.28) & (found[:, table_score.NET] < 0.5)
        scores[likely] -= halved
        # Score captions are also dark boxes with light lines, and keep to the picture's rim.
        off_centre = np.abs(shapes.mean(1) / self._size - 0.5).max(1)
        return scores - 8 * np.maximum(off_centre - 0.3, 0)

    def _on_edges(self, corners: Floats) -> Floats:
        """Move each side onto the outer edge of its painted line, which is part of the table."""
        ring = CORNERS_M[:, :2].astype(np.float32)
        to_picture = cv2.getPerspectiveTransform(ring, corners.astype(np.float32))
        grey = self._grey.astype(np.float32)
        offsets = np.arange(-5, 5.1, 0.25)
        lines = []
        for side in range(4):
            a, b = CORNERS_M[side, :2], CORNERS_M[(side + 1) % 4, :2]
            inward_m = np.array([a[1] - b[1], b[0] - a[0]]) / np.linalg.norm(b - a)
            edge_m = a + np.linspace(0.05, 0.95, 60)[:, None] * (b - a)
            edge, middle = (
                cv2.perspectiveTransform((edge_m + shift * inward_m)[None], to_picture)[0]
                for shift in (0, 0.01)
            )
            direction = (edge[-1] - edge[0]) / np.linalg.norm(edge[-1] - edge[0])
            inward = np.array([direction[1], -direction[0]])
            places = (edge[:, None] + offsets[:, None] * inward).astype(np.float32)
            profiles = cv2.remap(grey, places[..., 0].copy(), places[..., 1].copy(), cv2.INTER_LINEAR)
            above = np.clip(profiles - np.maximum(profiles[:, :1], profiles[:, -1:]), 0, None)
            clear = above.max(1) > 12
            if clear.sum() >= 12:
                weights = np.clip(above[clear] - above[clear].max(1, keepdims=True) / 2, 0, None)
                centres = weights @ offsets / weights.sum(1) - ((middle - edge) @ inward)[clear]
                edge = edge[clear] + centres[:, None] * inward
            du, dv, u, v = cv2.fitLine(edge.astype(np.float32), cv2.DIST_WELSCH, 1.0, 0.01, 0.01).ravel()
            lines.append(np.cross([u, v, 1.0], [u + du, v + dv, 1.0]))
        meets = np.cross(np.roll(lines, 1, 0), lines)
        refined = meets[:, :2] / meets[:, 2:]
        return refined if np.abs(refined - corners).max() < 12 else corners


def oriented(corners: Floats, scene: Scene, side: Side | None) -> Calibration:
    """A calibration whose ends are the first two and last two `corners`.

    With no `side` the launcher is on the right, or far where the table is seen from an end.
    """
    lengthwise = corners[:2].mean(0) - corners[2:].mean(0)
    sideways = abs(lengthwise[0]) > abs(lengthwise[1])
    ends = "left and right" if sideways else "far and near"
    usual: list[Side] = ["right", "far"] if sideways else ["far", "right"]
    for tried in [side] if side else usual:
        calibration = Calibration(
            size=scene.size, corners=corners.round(2).tolist(), launcher_side=tried, lens=scene.lens
        )
        try:
            launcher_end = calibration.to_picture(CORNERS_M[:2])
        except WrongSideError:
            continue
        nearest = np.linalg.norm(corners - launcher_end[:, None], axis=2).argmin(1)
        if nearest[0] // 2 == nearest[1] // 2:
            return calibration
    raise InputError(f"the table's ends are {ends} in this picture, so the launcher side cannot be {side}")


def with_corners(
    corners: Floats, size: tuple[int, int], frame: Frame | None, side: Side | None, lens: Lens | None
) -> Calibration:
    """Corners alone may not show which edges are the ends; without a `side`, the net does."""
    if side is None and frame is not None:
        scene = Scene([frame.to_bgr()], lens)
        choices = [np.roll(anticlockwise(corners), first, 0) for first in (0, 1)]
        scores = [scene.likeness(choice) for choice in choices]
        if max(scores) > min(scores) + 0.3:
            side = oriented(choices[int(np.argmax(scores))], scene, None).launcher_side
    return Calibration(size=size, corners=corners.tolist(), launcher_side=side or "right", lens=lens)


def find_table(frames: Iterable[Frame], side: Side | None, lens: Lens | None = None) -> Calibration:
    """Tries each two seconds in turn for half a minute, as a recording may start on anything."""

    def spaced() -> Iterable[Pixels]:
        due_s = -np.inf
        for frame in frames:
            if frame.time_s >= due_s:
                due_s = frame.time_s + PICTURE_STEP_S
                yield frame.to_bgr()

    source = iter(spaced())
    for _ in range(ATTEMPTS):
        if not (pictures := list(islice(source, PICTURES))):
            break
        scene = Scene(pictures, lens)
        if (corners := scene.find()) is not None:
            return oriented(corners, scene, side)
    raise InputError(NO_TABLE)
