"""Finds the table in a run of frames, and names the launcher's end."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, repeat

import numpy as np

from tt_camera.optics import guesses, sight
from tt_camera.scene import SEEN_AGAIN_LIKENESS, SURE_LIKENESS, Scene, Sighting
from tt_core.calibration import PLACEMENT_ADVICE, Calibration, Lens
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.pose import WrongSideError, anticlockwise, fit_camera
from tt_core.table import CORNERS_M, Floats, Side

NO_TABLE = f"no table found in the picture: {PLACEMENT_ADVICE}, or give its corners"
PICTURES, PICTURE_STEP_S = 5, 0.4  # of one look
SEARCH_S = 600.0
LONGEST_PAUSE_S = 10.0  # between looks
MORE_LOOKS = 3  # at a table that is in doubt
# A table is in doubt if a player hides much of a side, if it is too small or far out to be the subject, or
# if it is no more like a table than half of one is.
PLAIN_LINE, PLAIN_PROMINENCE = 0.65, -3.5
# How much more like a table corners must look one way round: to be taken so, and to contradict the user.
PLAIN_LEAD, OVERRULING_LEAD = 0.3, 0.8
OPEN_LEAD = 1.0  # of one pixel shape over another, below which the balls may overturn it
END_VIEW_DEG = 8.0, 18.0  # off the table's long axis: always an end view, and never one


class NoTableError(InputError):
    """`frame` is one to read the corners from."""

    def __init__(self, frame: Frame | None) -> None:
        super().__init__(NO_TABLE)
        self.frame = frame


def _seen_from_an_end(corners: Floats, view: Scene | Calibration) -> bool:
    camera, _ = fit_camera(view.undistort(corners), view.size, view.lens.intrinsics if view.lens else None)
    along_m, across_m, _ = np.abs(camera.position_m)
    # Between the two limits, it is one if the table runs more up the picture than across it.
    return bool(np.degrees(np.arctan2(across_m, along_m)) < np.clip(camera.elevation_deg, *END_VIEW_DEG))


def oriented(corners: Floats, view: Scene | Calibration, side: Side | None) -> Calibration:
    """A calibration whose ends are the first two and last two `corners`.

    With no `side` the launcher is on the right, or far where the table is seen from an end.
    """
    sideways = not _seen_from_an_end(corners, view)
    ends = "left and right" if sideways else "far and near"
    usual: list[Side] = ["right", "far"] if sideways else ["far", "right"]
    for tried in [side] if side else usual:
        calibration = Calibration(
            size=view.size, corners=corners.round(2).tolist(), launcher_side=tried, lens=view.lens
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
    """Corners alone show neither the lens nor, at times, which edges are the ends. The picture does."""
    given = Calibration(size=size, corners=corners.tolist(), launcher_side=side or "right", lens=lens)
    if frame is not None and given.is_near_picture:
        choices = [np.roll(anticlockwise(corners), first, 0) for first in (0, 1)]
        tried = [(guess, choice) for guess in guesses(Scene([frame.to_bgr()], lens)) for choice in choices]
        guess = max(tried, key=lambda one: one[0].merit(one[1]))[0]
        turned, likely = sorted(choices, key=guess.scene.likeness)
        scene, lead = guess.settled(likely), guess.scene.likeness(likely) - guess.scene.likeness(turned)
        lens = scene.lens
        overrules = lead > OVERRULING_LEAD and guess.scene.likeness(likely) > SEEN_AGAIN_LIKENESS
        if overrules or (side is None and lead > PLAIN_LEAD):
            side = oriented(likely, scene, side).launcher_side
    return Calibration(size=size, corners=corners.tolist(), launcher_side=side or "right", lens=lens)


def _looks(frames: Iterable[Frame]) -> Iterator[list[Frame]]:
    """A few spaced frames at a time, with pauses that grow as the search goes on."""
    look: list[Frame] = []
    start_s, due_s = None, -np.inf
    for frame in frames:
        start_s = frame.time_s if start_s is None else start_s
        if frame.time_s - start_s > SEARCH_S:
            break
        if frame.time_s >= due_s:
            look.append(frame)
            due_s = frame.time_s + PICTURE_STEP_S
        if len(look) == PICTURES:
            yield look
            look = []
            due_s += min((frame.time_s - start_s) / 10, LONGEST_PAUSE_S)
    if look:
        yield look


def first_view(frames: Iterable[Frame], table: Calibration) -> Frame | None:
    """An early frame that shows the table."""
    firsts = (look[0] for look in _looks(frames))
    return next((frame for frame in firsts if Scene([frame.to_bgr()], table.lens).shows(table)), None)


def _clearest(found: Sighting, first: Scene, later: Iterable[Scene]) -> Sighting:
    """Waits a little for players to move out of the way, unless the camera moves first."""
    scenes = islice(later, MORE_LOOKS)
    while (
        found.weakest_line < PLAIN_LINE
        or found.prominence < PLAIN_PROMINENCE
        or found.likeness < SURE_LIKENESS
    ):
        scene = next(scenes, None)
        if scene is None or not scene.has_view_of(first):
            break
        if (rival := scene.find()) and rival.beats(found):
            found = rival
    return found


def find_table(frames: Iterable[Frame], side: Side | None, lens: Lens | None = None) -> Calibration:
    """Looks until a table shows, as a recording may start on anything."""

    def scene_of(look: list[Frame], lens: Lens | None) -> Scene:
        return Scene([frame.to_bgr() for frame in look], lens)

    looks, busiest, most_edges = _looks(frames), None, -1
    for look in looks:
        scene = scene_of(look, lens)
        if sighted := sight(scene):
            guess, found = sighted
            corners = _clearest(found, guess.scene, map(scene_of, looks, repeat(guess.scene.lens))).corners
            return oriented(corners, guess.settled(corners), side)
        if scene.edges.sum() > most_edges:  # a hall has more of them than a title or a covered lens
            busiest, most_edges = look[len(look) // 2], int(scene.edges.sum())
    raise NoTableError(busiest)


def _first_scene(frames: Iterable[Frame], table: Calibration) -> Scene | None:
    scenes = (Scene([frame.to_bgr() for frame in look], table.lens) for look in _looks(frames))
    return next((scene for scene in scenes if scene.shows(table)), None)


def find_other_shapes(frames: Iterable[Frame], table: Calibration) -> list[Calibration]:
    """The table with each other pixel shape that suits its net nearly as well as any."""
    scene, corners = _first_scene(frames, table), table.to_picture(CORNERS_M)
    merits = [(guess, guess.merit(corners)) for guess in (guesses(scene.through(None)) if scene else [])]
    least = max((merit for _, merit in merits), default=0.0) - OPEN_LEAD
    close = (
        guess for guess, merit in merits if merit > least and scene and guess.scene.aspect != scene.aspect
    )
    others = []
    for guess in close:
        with suppress(InputError):  # no camera sees a table that way
            other = table.changed(lens=guess.settled(corners).lens)
            _ = other.camera
            others.append(other)
    return others


def find_other_table(frames: Iterable[Frame], table: Calibration) -> Calibration | None:
    """A second table, in the first view of `table`, that is large and central enough to be the subject."""
    scene = _first_scene(frames, table)
    found = scene and scene.find(besides=np.array(table.corners))
    if not (scene and found) or found.prominence < PLAIN_PROMINENCE:
        return None
    try:
        other = oriented(found.corners, scene, None if table.side_inferred else table.launcher_side)
    except InputError:  # it has no such end
        return None
    return other.changed(side_inferred=table.side_inferred)
