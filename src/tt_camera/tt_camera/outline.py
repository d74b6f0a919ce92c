"""Follows the table by its own lines.

A camera that shifts as well as turns moves the table against the background, and so does a push to the table.
"""

import numpy as np

from tt_camera.key_frame import FEWEST_PATCHES, Pyramid
from tt_camera.patches import Stiffness
from tt_core.calibration import Calibration
from tt_core.table import CORNERS_M, Floats
from tt_core.views import View, inverse, moved, zoom

PATCHES_A_SIDE = 16
STIFFNESS = Stiffness(1.0)  # a table is too flat in the picture to say much about the shape of the rest
LEAST_AGREEMENT = 0.25
EVERY_S, AT_REST_EVERY_S = 0.06, 0.5
RATE = 0.5  # the share of a misfit that one look corrects
SLACK_PX = 0.75  # at the finest level; the table is left where it is until it has moved further


class Outline:
    def __init__(self, table: Calibration, pyramid: Pyramid, view: View, time_s: float) -> None:
        steps = np.arange(PATCHES_A_SIDE)[:, None, None] / PATCHES_A_SIDE
        places = table.to_picture(
            (CORNERS_M + steps * (np.roll(CORNERS_M, -1, 0) - CORNERS_M)).reshape(-1, 3)
        )
        centres = moved(places, zoom(1 / pyramid.shrink(0)))
        self._patches = pyramid.patches(0, centres, np.eye(3) if view is None else view)
        self._corners, self._slack_px = places[:4], SLACK_PX * pyramid.shrink(0)
        self._looked_s = self.seen_s = time_s
        self._slip: View = (
            None  # from the calibration's pixels to where the table now is in the reference view
        )
        self.at_rest = self.is_plain = True  # at the last look; plain is with most of its lines in view

    @property
    def is_blank(self) -> bool:
        return len(self._patches) < FEWEST_PATCHES

    def view(self, background: View) -> View:
        """The view of the table, given that of the background."""
        if background is None or self._slip is None:
            return self._slip if background is None else background
        return background @ self._slip

    def update(self, pyramid: Pyramid, background: View, time_s: float, at_rest: bool) -> None:
        if 0 <= time_s - self._looked_s < (AT_REST_EVERY_S if at_rest and self.at_rest else EVERY_S):
            return
        self._looked_s = time_s
        behind: Floats = np.eye(3) if background is None else background
        slip: Floats = np.eye(3) if self._slip is None else self._slip
        fit = pyramid.find(0, self._patches, behind @ slip, STIFFNESS)
        self.is_plain = bool(2 * (fit.agrees > 0.5).sum() > len(fit.agrees))
        if fit.agreement < LEAST_AGREEMENT:
            return
        self._patches.learn(fit)
        self.seen_s, found = time_s, inverse(behind) @ fit.homography
        found /= found[2, 2]
        self.at_rest = np.abs(moved(self._corners, found) - moved(self._corners, slip)).max() < self._slack_px
        if not (at_rest and self.at_rest):
            self._slip = slip + RATE * (found - slip)
