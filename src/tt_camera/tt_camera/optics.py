"""Works out a lens that has no calibration file: its distortion, and pixels that are not square.

An ordinary lens stays ordinary. Another has to be suggested by the picture, and then to suit the table.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tt_camera.scene import Scene, Sighting
from tt_core.calibration import Lens
from tt_core.pose import fit_camera
from tt_core.table import Floats

WIDESCREEN, CLASSIC = 16 / 9, 4 / 3
SAME_SHAPE = 0.05
ASPECT_RANGE = (0.49, 1.51)
# These are in the units of a table's likeness.
TAPE_WEIGHT = 6.0
# Of taking a picture of an odd shape for squeezed widescreen, and of any rarer squeeze.
USUAL_SQUEEZE_COST, RARE_SQUEEZE_COST = 0.25, 0.6
UNBENT_COST = 1.0  # of keeping a picture as it is, though its edges are curved


@dataclass(frozen=True)
class Guess:
    """A view through a lens that it may have been filmed with. Only a known lens has its focal length."""

    scene: Scene
    cost: float = 0.0
    is_known: bool = False

    def merit(self, corners: Floats) -> float:
        """Four corners suit any pixel shape. It takes something upright, the net, to tell which is true."""
        scene = self.scene
        camera, _ = fit_camera(scene.undistort(corners), scene.size, aspect=scene.aspect)
        return scene.likeness(corners) + TAPE_WEIGHT * scene.tape_fit(camera) - self.cost

    def settled(self, corners: Floats) -> Scene:
        """With the focal length that corners in the order of `CORNERS_M` show."""
        scene = self.scene
        if self.is_known or scene.lens is None:
            return scene
        camera, _ = fit_camera(scene.undistort(corners), scene.size, aspect=scene.aspect)
        return scene.through(scene.lens.refocused(float(camera.intrinsics[0, 0])))


def _aspects(size: tuple[int, int]) -> Iterator[tuple[float, float]]:
    """With their costs. Recorders and converters squeeze pictures that were of a usual shape."""
    yield 1.0, 0.0
    shape = max(size) / min(size)
    if abs(shape / WIDESCREEN - 1) < SAME_SHAPE:
        return
    is_odd = abs(shape / CLASSIC - 1) > SAME_SHAPE
    for usual in (WIDESCREEN, CLASSIC):
        aspect = shape / usual if size[0] >= size[1] else usual / shape
        if abs(aspect - 1) > SAME_SHAPE and ASPECT_RANGE[0] < aspect < ASPECT_RANGE[1]:
            yield aspect, USUAL_SQUEEZE_COST if is_odd and usual == WIDESCREEN else RARE_SQUEEZE_COST


def may_be_squeezed(size: tuple[int, int]) -> bool:
    return len(list(_aspects(size))) > 1


def guesses(scene: Scene) -> list[Guess]:
    """Mostly there is just one."""
    if scene.lens:
        return [Guess(scene, is_known=True)]
    size, found = scene.size, []
    for aspect, cost in _aspects(size):
        bend = scene.bend(aspect)
        ordinary = aspect == 1 and not bend
        found.append(Guess(scene if ordinary else scene.through(Lens.centred(size, aspect, bend)), cost))
        if aspect == 1 and bend:
            found.append(Guess(scene, UNBENT_COST))
    return found


def sight(scene: Scene) -> tuple[Guess, Sighting] | None:
    """The table that is being filmed, and the lens that it is most like a table through."""
    found = [(guess, sighting) for guess in guesses(scene) if (sighting := guess.scene.find())]
    if len(found) < 2:
        return next(iter(found), None)
    return max(found, key=lambda one: one[0].merit(one[1].corners) + one[1].prominence)
