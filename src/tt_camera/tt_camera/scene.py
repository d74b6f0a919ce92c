"""Finds the table in one still view."""

from copy import copy
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tt_camera import table_score
from tt_camera.distortion import bend_of
from tt_camera.lines import outlines, segments
from tt_core.calibration import Calibration, Lens
from tt_core.camera import Camera
from tt_core.frame import Pixels
from tt_core.table import CORNERS_M, Floats

WORKING_WIDTH_PX = 960
NARROWEST_PX = WORKING_WIDTH_PX / 12
WIDEST_MARGIN = 0.2  # of the picture, on each side
ODDEST_CAMERA = 20.0  # chi-squared
# Tables score from about 4.2 to 6, and the best shape in a view without one mostly under 3.6.
LEAST_LIKENESS, SURE_LIKENESS = 3.9, 4.8
SEEN_AGAIN_LIKENESS = 3.4  # it takes less to see a table again than to find it
WHITE_GREYS, MOST_GAIN = 220, 8
STILL_GREYS = 6  # what noise and compression change an edge by
PROFILE_PX = np.arange(-5, 5.1, 0.25)  # where a side's cross-section is sampled, from outside to inside
# How many shapes go on to each dearer step of the search.
MOST_SCORED, MOST_NETS, MOST_REFINED, MOST_VARIED = 10_000, 400, 8, 4


@dataclass(frozen=True)
class Sighting:
    """A shape that may be a table."""

    corners: Floats  # in the picture, an end's two first
    likeness: float
    weakest_line: float  # the share that shows of the side that shows least
    prominence: float

    def beats(self, other: "Sighting") -> bool:
        """Of two outlines of one table the truer wins, and of two tables the one being filmed."""
        if _overlap(self.corners[None], other.corners)[0]:
            return self.likeness > other.likeness
        return self._merit > other._merit

    @property
    def _merit(self) -> float:
        # An idle table shows more clearly than one with players at it, which is no reason to take it.
        return min(self.likeness, SURE_LIKENESS) + self.prominence


def _overlap(shapes: Floats, other: Floats) -> NDArray[np.bool_]:
    """Whether the box around each shape covers a third of the box around `other`, or the reverse."""
    shared = np.minimum(shapes.max(1), other.max(0)) - np.maximum(shapes.min(1), other.min(0))
    smaller = np.minimum(np.ptp(shapes, axis=1).prod(1), np.ptp(other, axis=0).prod())
    return shared.clip(0).prod(1) > smaller / 3


def _both_ways(shapes: Floats) -> Floats:
    """Each shape, and then the same with its ends for sides."""
    return np.stack([shapes, np.roll(shapes, 1, 1)], 1).reshape(-1, 4, 2)


def _outer_edges(profiles: Pixels, half_line_px: Floats) -> Floats:
    """Where the table ends in each cross-section of a side, or NaN where that does not show."""

    def middle_of_peak(values: Pixels, places: Floats) -> Floats:
        weights = np.clip(values - values.max(1, keepdims=True) / 2, 0, None) + 1e-9
        return np.asarray(weights @ places / weights.sum(1))

    outside, inside = profiles[:, 0], profiles[:, -1]
    above = np.clip(profiles - np.maximum(outside, inside)[:, None], 0, None)
    by_line = middle_of_peak(above, PROFILE_PX) - half_line_px
    # Where a pale surface drowns the line, the step up from the surroundings is left.
    by_step = middle_of_peak(np.diff(profiles), (PROFILE_PX[1:] + PROFILE_PX[:-1]) / 2)
    return np.select([above.max(1) > 12, inside - outside > 60], [by_line, by_step], np.nan)


class Scene:
    """The view without what moves through it, at a size where a table's lines are thin."""

    def __init__(self, pictures: list[Pixels], lens: Lens | None = None) -> None:
        height, width = pictures[0].shape[:2]
        self.size = width, height
        self.scale = WORKING_WIDTH_PX / max(self.size)
        size = round(width * self.scale), round(height * self.scale)
        method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
        small = [cv2.resize(picture, size, interpolation=method) for picture in pictures]
        picture = np.sort(small, 0)[len(small) // 2]
        # Contrasts are judged in grey levels, so a dim picture is brought up to an ordinary exposure.
        lightest = max(float(np.percentile(picture[::2, ::2], 99.9)), WHITE_GREYS / MOST_GAIN)
        self._picture = cv2.convertScaleAbs(picture, alpha=max(WHITE_GREYS / lightest, 1))
        self._straighten(lens)

    def through(self, lens: Lens | None) -> "Scene":
        """The same pictures, had they been taken with another lens."""
        other = copy(self)
        other._straighten(lens)
        return other

    def _straighten(self, lens: Lens | None) -> None:
        self.lens, self.aspect = lens, lens.aspect if lens else 1.0
        picture, size = self._picture, np.array(self._picture.shape[1::-1])
        self._margin, self._span = np.zeros(2), size
        self._found_segments: Floats | None = None
        if lens and any(lens.distortion):
            small = lens.scaled(self.scale)
            # Straightening a wide lens's picture pushes its rim outward, and the table's ends with it.
            rim = small.undistort(np.array([[0, size[1] / 2], [size[0] / 2, 0]]))
            self._margin = np.clip(-rim.diagonal(), 0, WIDEST_MARGIN * size).round()
            grid = np.indices((size + 2 * self._margin).astype(int).tolist(), float).T - self._margin
            columns, rows = np.ascontiguousarray(small.distort(grid).transpose(2, 0, 1), np.float32)
            picture = cv2.remap(picture, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        self._size = picture.shape[1], picture.shape[0]
        self._planes = np.ascontiguousarray(picture.transpose(2, 0, 1))
        # Lines are white on most tables and a bright colour on some.
        self._grey = cv2.addWeighted(
            self._planes.max(0), 0.4, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), 0.6, 0
        )

    def find(self, besides: Floats | None = None) -> Sighting | None:
        """The table that is being filmed, but for any with the corners `besides`."""
        shapes = outlines(self._grey, self._segments())
        shapes = shapes[np.ptp(shapes[..., 0], axis=1) > NARROWEST_PX]
        if besides is not None:
            shapes = shapes[~_overlap(shapes, self._working(besides))]
        found = None
        while (best := self._search(shapes)) is not None:
            rival = self._sighting(best)
            if rival.likeness < LEAST_LIKENESS or (found and not rival.beats(found)):
                break
            found = rival
            shapes = shapes[~_overlap(shapes, best) & (self._prominence(shapes) > found.prominence)]
        return found

    def likeness(self, corners: Floats) -> float:
        """How much corners in the order of `CORNERS_M` look like a table's."""
        return float(self._scores(self._working(corners)[None])[0])

    def bend(self, aspect: float) -> float:
        """The distortion that the edges show, were pixels of this shape."""
        return bend_of(self._grey, self._segments(), aspect)

    def undistort(self, pixels: Floats) -> Floats:
        return self.lens.undistort(pixels) if self.lens else pixels

    def tape_fit(self, camera: Camera) -> float:
        """How well a camera's idea of the vertical suits the net."""
        matrix = camera.matrix * [[self.scale], [self.scale], [1]]
        matrix[:2] += np.outer((self.scale - 1) / 2 + self._margin, matrix[2])
        return table_score.tape_fit(self._grey, matrix)

    def shows(self, table: Calibration) -> bool:
        return self.likeness(table.to_picture(CORNERS_M)) > SEEN_AGAIN_LIKENESS

    @property
    def edges(self) -> NDArray[np.bool_]:
        return cv2.Canny(self._grey, 60, 120) > 0

    def has_view_of(self, other: "Scene") -> bool:
        """Whether the camera stood still between the two, so that many edges are where they were."""
        unchanged = cv2.absdiff(self._grey, other._grey)[other.edges] < STILL_GREYS
        return bool(unchanged.sum() > unchanged.size / 3)

    def _working(self, pixels: Floats) -> Floats:
        return (self.undistort(pixels) + 0.5) * self.scale - 0.5 + self._margin

    def _segments(self) -> Floats:
        if self._found_segments is None:
            self._found_segments = segments(self._grey)
        return self._found_segments

    def _off_centre(self, shapes: Floats) -> Floats:
        """In the picture's widths and heights."""
        return (shapes.mean(1) - self._margin) / self._span - 0.5

    def _sighting(self, shape: Floats) -> Sighting:
        corners = (shape - self._margin + 0.5) / self.scale - 0.5
        return Sighting(
            self.lens.distort(corners) if self.lens else corners,
            float(self._scores(shape[None])[0]),
            min(table_score.side_paint(self._grey, shape[None], side)[0] for side in range(4)),
            float(self._prominence(shape[None])[0]),
        )

    def _prominence(self, shapes: Floats) -> Floats:
        """People film their table large and in the middle. It is 0 for one that fills the width."""
        off_centre = np.linalg.norm(self._off_centre(shapes), axis=1)
        return 2 * np.log(np.ptp(shapes[..., 0], axis=1) / self._span[0]) - (off_centre / 0.25) ** 2

    def _search(self, shapes: Floats) -> Floats | None:
        """The shape most like a table, from among these and their near variants."""
        shapes = self._shortlist(_both_ways(shapes))
        if not len(shapes):
            return None
        varied = [self._with_side_moved(shape, side) for shape in shapes[:MOST_VARIED] for side in range(4)]
        shapes = _both_ways(np.concatenate([shapes, self._shortlist(np.concatenate(varied))]))
        return np.ascontiguousarray(shapes[self._scores(shapes).argmax()])

    def _shortlist(self, shapes: Floats) -> Floats:
        """The best few distinct shapes, best first, with their sides on the lines' outer edges."""
        matrices, oddness = table_score.projections(shapes, self._size, self.aspect)
        shapes, matrices = shapes[oddness < ODDEST_CAMERA], matrices[oddness < ODDEST_CAMERA]
        shapes = shapes[np.argsort(-table_score.rough_smoothness(self._planes, matrices))[:MOST_SCORED]]
        shapes = shapes[np.argsort(-self._scores(shapes, with_net=False))[:MOST_NETS]]
        shapes = shapes[np.argsort(-self._scores(shapes))]
        refined: list[Floats] = []
        while len(shapes) and len(refined) < MOST_REFINED:
            refined.append(self._on_edges(shapes[0]))
            shapes = shapes[np.abs(shapes - shapes[0]).max((1, 2)) > 4]
        shapes = np.reshape(refined, (-1, 4, 2))
        return shapes[np.argsort(-self._scores(shapes))]

    def _with_side_moved(self, shape: Floats, side: int) -> Floats:
        """The best other places for one side, which may be too faint or too hidden to have given a line.

        The two sides that meet it may be doubled in length, as the net's tape also passes for an end.
        """
        before, start, end, after = (side + np.arange(-1, 3)) % 4
        stretch = np.geomspace(0.7, 2.1, 90)
        first, second = np.nonzero(np.abs(np.log(stretch[:, None] / stretch)) < 0.25)
        shapes = np.repeat(shape[None], len(first), 0)
        shapes[:, start] = shape[before] + stretch[first, None] * (shape[start] - shape[before])
        shapes[:, end] = shape[after] + stretch[second, None] * (shape[end] - shape[after])
        oddness = table_score.projections(shapes, self._size, self.aspect)[1]
        shapes, oddness = shapes[oddness < ODDEST_CAMERA], oddness[oddness < ODDEST_CAMERA]
        scores = table_score.side_paint(self._grey, shapes, side) + table_score.ODDNESS_WEIGHT * oddness
        return shapes[np.argsort(-scores)[:40]]

    def _scores(self, shapes: Floats, with_net: bool = True) -> Floats:
        matrices, oddness = table_score.projections(shapes, self._size, self.aspect)
        scores = table_score.outline_scores(self._grey, self._planes, matrices)
        scores += table_score.ODDNESS_WEIGHT * oddness
        if with_net:
            scores += table_score.net_features(self._grey, matrices) @ table_score.NET_WEIGHTS
        # Small shapes match by chance more often.
        scores += 0.5 * np.log(np.minimum(np.ptp(shapes[..., 0], axis=1) / (0.3 * WORKING_WIDTH_PX), 1))
        # Score captions are also dark boxes with light lines, and keep to the picture's rim.
        off_centre = np.abs(self._off_centre(shapes)).max(1)
        return scores - 8 * np.maximum(off_centre - 0.3, 0)

    def _on_edges(self, corners: Floats) -> Floats:
        """Move each side onto the outer edge of its painted line, which is part of the table."""
        ring = CORNERS_M[:, :2].astype(np.float32)
        to_picture = cv2.getPerspectiveTransform(ring, corners.astype(np.float32))
        grey = self._grey.astype(np.float32)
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
            places = (edge[:, None] + PROFILE_PX[:, None] * inward).astype(np.float32)
            profiles = cv2.remap(grey, places[..., 0].copy(), places[..., 1].copy(), cv2.INTER_LINEAR)
            shifts = _outer_edges(profiles, (middle - edge) @ inward)
            clear = np.isfinite(shifts)
            if clear.sum() >= 12:
                edge = edge[clear] + shifts[clear, None] * inward
            du, dv, u, v = cv2.fitLine(edge.astype(np.float32), cv2.DIST_WELSCH, 1.0, 0.01, 0.01).ravel()
            lines.append(np.cross([u, v, 1.0], [u + du, v + dv, 1.0]))
        meets = np.cross(np.roll(lines, 1, 0), lines)
        refined = meets[:, :2] / meets[:, 2:]
        # A sharp corner slides far when its sides move by a pixel or two.
        return refined if np.abs(refined - corners).max() < 25 else corners
