"""A camera that is held, zoomed, knocked, covered and cut away from."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from tt_camera.finder import find_table
from tt_camera.follower import Follower
from tt_camera.steadier import steadied
from tt_core.camera import Camera
from tt_core.frame import Frame
from tt_core.table import CORNERS_M
from tt_core.views import moved
from tt_sim import hall
from tt_sim.look import Look

SIZE = (960, 540)
LOOK = Look.standard(SIZE)
CORNERS = LOOK.camera.project(CORNERS_M)
RATE_HZ = 15


def painted(look):
    return hall.paint(look, has_launcher=False).picture


@cache
def still():
    return painted(LOOK)


def motion(across=0.0, down=0.0, degrees=0.0, zoom=1.0):
    turn = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1] / 2), degrees, zoom)
    return np.vstack([turn + [[0, 0, across], [0, 0, down]], [0, 0, 1]])


def seen(view):
    return cv2.warpAffine(still(), view[:2], SIZE, borderMode=cv2.BORDER_REPLICATE)


def shaken(seed, count):
    rng = np.random.default_rng(seed)
    hertz, phases = np.array([0.25, 0.7, 1.9, 4.3]), rng.uniform(0, 7, (3, 4))
    waves = np.sin(2 * np.pi * hertz * np.arange(count)[:, None, None] / RATE_HZ + phases) * 0.25 / hertz
    return [motion(*one) for one in (waves.sum(2) - waves.sum(2)[0]) * [16, 16, 0.9]]


def frames(pictures):
    return (Frame.from_bgr(index, index / RATE_HZ, picture) for index, picture in enumerate(pictures))


def corners_in(pictures, follower, in_play=True):
    """Where the follower has the table in each picture; NaN where it does not know."""
    found = []
    for frame in frames(pictures):
        views = follower.update(frame, in_play)
        found.append(moved(follower.table.to_picture(CORNERS_M), views.table) if views else CORNERS * np.nan)
    return np.array(found)


def error_px(pictures, views, table=LOOK.calibration):
    follower = Follower(table)
    found = corners_in(pictures, follower)
    assert follower.table is table
    return np.abs(found - [moved(CORNERS, view) for view in views]).max()


@pytest.mark.parametrize("seed", range(2))
def test_a_hand_held_camera_is_followed_in_changing_light_and_past_a_passer_by(seed):
    views = shaken(seed, 40)
    pictures = [cv2.convertScaleAbs(seen(view), alpha=1 - index / 60) for index, view in enumerate(views)]
    for index, picture in enumerate(pictures):
        cv2.ellipse(picture, (40 * index - 300, 400), (150, 540), 0, 0, 360, (70, 55, 50), -1)
    assert error_px(pictures, views) < 1


def test_a_zoom_is_followed_from_its_first_frame():
    views = [
        motion(zoom=zoom) for zoom in [1.0] * 10 + [*np.geomspace(1, 1.5, 20), *np.geomspace(1.5, 0.9, 20)]
    ]
    assert error_px(map(seen, views), views) < 1


@pytest.mark.parametrize("knock_px", [4, 25, 110])
def test_a_knock_in_play_loses_no_frame(knock_px):
    views = [motion()] * 4 + [motion(knock_px, knock_px / 3, 0.5)] * 3
    assert error_px(map(seen, views), views) < 1


def test_a_knocked_camera_gets_a_new_calibration_between_rallies():
    follower, knock = Follower(LOOK.calibration), motion(30, -12)
    corners_in([still()] * 3 + [seen(knock)] * 30, follower, in_play=False)
    assert np.abs(follower.table.to_picture(CORNERS_M) - moved(CORNERS, knock)).max() < 1
    assert follower.update(Frame.from_bgr(33, 33 / RATE_HZ, seen(knock))) == (None, None)


def test_corners_given_for_where_the_camera_settles_are_not_moved():
    pictures = [seen(motion(20, 10))] * 3 + [still()] * 25
    assert np.abs(corners_in(pictures, Follower(LOOK.calibration))[-1] - CORNERS).max() < 0.1


def test_the_table_is_held_by_its_lines_when_the_camera_shifts_against_the_background():
    wall = cv2.resize(np.random.default_rng(0).integers(0, 255, (30, 54, 3), np.uint8), SIZE)
    table = cv2.dilate(cv2.fillPoly(wall * 0, [CORNERS.astype(np.int32)], (1, 1, 1)), np.ones((21, 21)))
    views = [motion(step / 4, step / 8) for step in range(30)]
    pictures = [np.where(cv2.warpAffine(table, view[:2], SIZE), seen(view), wall) for view in views]
    found = corners_in(pictures, Follower(LOOK.calibration))
    assert np.abs(found[-1] - moved(CORNERS, views[-1])).max() < 2.5


def test_a_scrolling_board_a_caption_and_a_passer_by_do_not_move_the_camera():
    follower = Follower(LOOK.calibration)
    board = cv2.resize(np.random.default_rng(2).integers(0, 255, (12, 80, 3), np.uint8), (960, 150))
    for step in range(16):
        picture = cv2.rectangle(still().copy(), (60 * step, 0), (60 * step + 200, 540), (40, 40, 40), -1)
        picture[:150] = np.roll(board, 5 * (step // 4), 1)  # moves, then rests, as a knocked camera does
        cv2.putText(picture, f"{step} : {step // 2}", (40, 500), cv2.FONT_HERSHEY_SIMPLEX, 2, (225,) * 3, 4)
        assert follower.update(Frame.from_bgr(step, step / 2, picture)) == (None, None)


def test_a_covered_camera_loses_the_table_and_gets_it_back_at_once():
    follower, states = Follower(LOOK.calibration), []
    for frame in frames([still()] * 2 + [still() * 0] * 15 + [still()]):
        states.append((follower.update(frame) is not None, follower.lost))
    assert [states[index] for index in (1, 2, -2, -1)] == [
        (True, False),
        (False, False),
        (False, True),
        (True, False),
    ]


def test_after_a_cut_the_table_is_found_again_and_never_misplaced():
    other = replace(LOOK, camera=Camera.looking_at(np.array([1.8, -4, 2.6]), np.zeros(3), 800, SIZE))
    found = corners_in([still()] * 3 + [painted(other)] * 15, Follower(LOOK.calibration))
    assert np.isnan(found[3]).all()
    assert np.isfinite(found[-1]).all()
    assert np.nanmax(np.abs(found[3:] - other.camera.project(CORNERS_M))) < 2


def test_a_table_found_in_steadied_frames_is_followed_from_the_start_of_its_shot():
    views = [motion()] * 8 + shaken(3, 32)
    pictures = [np.rot90(still(), 2).copy()[:, ::-1] // 8] * 8 + [seen(view) for view in views[8:]]
    table = find_table(steadied(frames(pictures)), None)
    found = corners_in(pictures, Follower(table))
    assert np.abs(found - [moved(CORNERS, view) for view in views])[16:].max() < 6


@pytest.mark.parametrize("may_be_stale", [True, False])
def test_a_table_from_before_a_restart_is_checked_and_a_given_one_is_obeyed(may_be_stale):
    follower, knock = Follower(), motion(40, 15)
    follower.set_table(LOOK.calibration, may_be_stale)
    found = corners_in([seen(knock)] * 16, follower)
    assert np.abs(found[-1] - moved(CORNERS, knock if may_be_stale else None)).max() < 2
