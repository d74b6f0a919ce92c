"""Follows a moving camera from frame to frame by its background."""

from collections.abc import Iterable, Iterator

import numpy as np

from tt_camera.key_frame import LEVELS, KeyFrame, Pyramid
from tt_camera.patches import Fit
from tt_core.frame import Frame
from tt_core.table import Floats
from tt_core.views import View, as_reference, moved

CHECK_S = 0.5  # between looks at a camera that is at rest, unless its edges stir
STIR_EVERY_S = 0.025  # which is every frame up to 40 fps
STIR_FACTOR, STIR_GREYS = 1.5, 2  # of the change that was last found to be only noise, and more
STILL_PX, REST_S = 0.3, 1.0  # it is at rest once it has kept within this, at the finest level, for so long
LEAST_AGREEMENT = 0.2  # after a cut, captions and chance give less
USUAL_SHARE = 0.8  # of the last frame's agreement; with less, the search is widened
STAYS_SHARE = 0.3  # of the background, which shows that a board has scrolled and the camera has not moved
WORN_SHARE, WORN_S = 0.4, 2.0  # a key frame of which less is found, for so long, is replaced
CUT_S = 0.25  # without the background, after which it is another shot
# Shares of the picture's width by which it has strayed, while it moves and once it is at rest.
FAR, FAR_AT_REST = 0.15, 0.05
PROBES = np.array([[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8]])  # where a motion is measured


class Tripwire:
    """Tells from a few pixels that a camera at rest may have stirred, at far less cost than a fit."""

    def __init__(self) -> None:
        self._rows = self._columns = np.empty((0, 1), int)
        self._greys = np.empty((0, 1), np.int16)
        self._change = self._noise = self._time_s = 0.0

    def set(self, frame: Frame, places: Floats) -> None:
        """With a frame that has proved to be still, and for each landmark a few places across it."""
        self._columns, self._rows = np.clip(places, 0, np.subtract(frame.size, 1)).astype(int).T
        self._greys = frame.luma[self._rows, self._columns].astype(np.int16)
        self._noise, self._change = self._change, 0.0

    def is_tripped(self, frame: Frame) -> bool:
        if not self._greys.size or 0 <= frame.time_s - self._time_s < STIR_EVERY_S:
            return False
        self._time_s = frame.time_s
        changes = sorted(np.abs(frame.luma[self._rows, self._columns] - self._greys).max(0).tolist())
        self._change = changes[len(changes) * 2 // 3]
        return self._change > STIR_FACTOR * self._noise + STIR_GREYS


class Steadier:
    """Follows one shot. Its first frame is the reference view."""

    def __init__(self, frame: Frame) -> None:
        self.view: View = None
        self.at_rest = True
        self._size, self._probes = frame.size, PROBES * frame.size
        pyramid = Pyramid(frame)
        self._still_px = STILL_PX * pyramid.shrink(0)
        self._key = KeyFrame(pyramid, np.eye(3))
        self._latest = self._resting = np.eye(3)
        self._agreement, self._tripwire = 0.0, Tripwire()
        self._now_s = self._seen_s = self._moved_s = self._fresh_s = self._due_s = frame.time_s

    @property
    def is_cut(self) -> bool:
        return abs(self._now_s - self._seen_s) > CUT_S

    @property
    def has_strayed(self) -> bool:
        """Whether the picture has left so much of the reference view that a new one would serve better."""
        return self.offset(self.view) > (FAR_AT_REST if self.at_rest else FAR)

    def offset(self, view: View) -> float:
        """How far a view is from the reference, as a share of the picture's width."""
        return 0.0 if view is None else self._apart_px(view, np.eye(3)) / max(self._size)

    def update(self, frame: Frame, pyramid: Pyramid) -> bool:
        """Whether `view` is this frame's."""
        self._now_s = now_s = frame.time_s
        if self.at_rest and self._seen_s <= now_s < self._due_s and not self._tripwire.is_tripped(frame):
            self._seen_s = now_s
            return True
        if self._key.is_blank:  # nothing shows that the camera moves
            self._key, self._seen_s, self._due_s = KeyFrame(pyramid, self._latest), now_s, now_s + CHECK_S
            self.at_rest = True
            return True
        fit = self._best_fit(pyramid)
        if fit.agreement < LEAST_AGREEMENT:
            self._due_s = now_s
            return False
        self._seen_s, self._due_s, self._agreement = now_s, now_s + CHECK_S, fit.agreement
        self._follow(fit.homography / fit.homography[2, 2])
        self._key.fine.learn(fit)
        if (fit.agrees > 0.5).mean() > WORN_SHARE:
            self._fresh_s = now_s
        elif now_s - self._fresh_s > WORN_S:
            self._key, self._fresh_s = KeyFrame(pyramid, self._latest), now_s
        if self.at_rest:
            self._tripwire.set(frame, self._key.edges(self._latest))
        return True

    def _best_fit(self, pyramid: Pyramid) -> Fit:
        """From the cheapest search to the widest, until one does about as well as usual."""
        key, enough = self._key, max(USUAL_SHARE * self._agreement, 2 * LEAST_AGREEMENT)
        best = key.find(pyramid, self._latest, 0 if self.at_rest else 1)
        if self.at_rest and self._has_left(best.homography):
            best = key.find(pyramid, best.homography, 1)
        if best.agreement < enough:
            best = max(best, key.find(pyramid, self._latest, LEVELS - 1), key=lambda fit: fit.agreement)
        if best.agreement < enough:
            best = max(
                best, key.find(pyramid, key.shifted_view(pyramid), LEVELS - 2), key=lambda fit: fit.agreement
            )
        if self.at_rest and self._has_left(best.homography):
            unmoved = key.check(pyramid, self._resting)
            return unmoved if key.fine.share_for(unmoved, best) > STAYS_SHARE else best
        return best

    def _has_left(self, view: Floats) -> bool:
        return self._apart_px(view, self._resting) > self._still_px

    def _follow(self, view: Floats) -> None:
        if self._has_left(view):
            self._resting, self._moved_s, self.at_rest = view, self._now_s, False
        if self.at_rest:
            return
        self.at_rest = self._now_s - self._moved_s > REST_S
        is_back = self.at_rest and self._apart_px(view, np.eye(3)) < self._still_px
        self._latest, self.view = (np.eye(3), None) if is_back else (view, view)
        if self.at_rest:
            self._resting = self._latest

    def _apart_px(self, view: Floats, other: Floats) -> float:
        return float(np.abs(moved(self._probes, view) - moved(self._probes, other)).max())


def following(steadier: Steadier | None, frame: Frame) -> Steadier:
    """The steadier that has taken this frame: a new one after a cut, or once the camera has strayed."""
    if steadier is None:
        return Steadier(frame)
    steadier.update(frame, Pyramid(frame))
    return Steadier(frame) if steadier.is_cut or steadier.has_strayed else steadier


def steadied(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Each frame in the reference view of its shot."""
    steadier = None
    for frame in frames:
        steadier = following(steadier, frame)
        yield as_reference(frame, steadier.view)
