"""The finder and the follower among what else a hall holds."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_camera import table_score
from tt_camera.finder import NoTableError, find_table, first_view, oriented
from tt_camera.follower import Follower
from tt_camera.scene import Scene
from tt_camera.video import Video
from tt_core.camera import Camera
from tt_core.frame import Frame
from tt_core.table import CORNERS_M, HEIGHT_M
from tt_sim import hall
from tt_sim.look import Look

SIZE = (960, 540)
LIGHT = (225, 225, 225)


def seen_from(bearing_deg, elevation_deg, distance_m=9.0, field_m=8.0, **colours):
    """The bearing is from the table's long axis, and the picture is `field_m` wide at the table."""
    bearing, rise = np.radians([bearing_deg, elevation_deg])
    position = distance_m * np.array([-np.cos(bearing), -np.sin(bearing), np.tan(rise)]) * np.cos(rise)
    return Look(
        Camera.looking_at(position, np.zeros(3), SIZE[0] * distance_m / field_m, SIZE), SIZE, **colours
    )


def painted(look):
    return hall.paint(look, has_launcher=False).picture


def frames(*spans):
    """From pairs of a picture and the seconds it stays, at two frames a second."""
    stills = [(Frame.from_bgr(0, 0, picture), seconds) for picture, seconds in spans]
    run = [still for still, seconds in stills for _ in range(round(2 * seconds))]
    return [replace(still, index=index, time_s=index / 2) for index, still in enumerate(run)]


def found_in(picture):
    return find_table(frames((picture, 0.5)), None)


def error_px(table, look):
    return np.abs(table.to_picture(CORNERS_M) - look.camera.project(CORNERS_M)).max()


def outline(picture, pixels, colour, width=1):
    cv2.polylines(picture, [hall.fixed_point(pixels)], True, colour, width, cv2.LINE_AA, hall.SUBPIXEL_BITS)


def with_player(picture, look, x_m, y_m, width_m):
    body = look.camera.project(np.array([[x_m, y_m, -0.6], [x_m, y_m, 0.7]]))
    width = round(width_m * look.camera.intrinsics[0, 0] / look.camera.depth_m(np.array([x_m, y_m, 0.0])))
    return cv2.line(picture.copy(), *body.astype(int).tolist(), (40, 40, 160), width)


def wall_with_trusses(depth_px=45, bay_px=70):
    picture = np.full((*SIZE[::-1], 3), (150, 165, 160), np.uint8)
    places = np.arange(0, SIZE[0] + 2 * bay_px, bay_px)
    for top in (130, 260):
        chord = np.column_stack([places, top + places / 70])
        braces = chord + np.outer(np.arange(len(places)) % 2, [0, depth_px])
        for bar in [braces, *(chord + np.array([0, depth_px * third / 3]) for third in range(4))]:
            cv2.polylines(picture, [bar.astype(np.int32)], False, LIGHT, 2, cv2.LINE_AA)
    return picture


@given(st.floats(0, 360), st.floats(8, 45), st.floats(5, 20), st.floats(5, 9))
def test_four_corners_give_the_height_of_the_net(bearing_deg, elevation_deg, distance_m, field_m):
    camera = seen_from(bearing_deg, elevation_deg, distance_m, field_m).camera
    matrices, oddness = table_score.projections(camera.project(CORNERS_M)[None], SIZE)
    post = matrices[0] @ [0, 0.9, 0.15, 1]
    assert np.abs(post[:2] / post[2] - camera.project(np.array([0, 0.9, 0.15]))).max() < 2
    assert oddness[0] < 10


def test_a_pedestals_lines_and_a_busy_hall_are_not_the_table():
    look = seen_from(21, 13, table=(75, 72, 70))
    picture, rng = painted(look), np.random.default_rng(1)
    for u, v, length, slope in rng.uniform([0, 0, 60, -0.4], [900, 170, 220, 0.4], (160, 4)):
        outline(picture, np.array([[u, v], [u + length, v + slope * length / 2]]), LIGHT)
    for a, b in ((2, 3), (3, 0)):
        top = CORNERS_M[[a, b]] * 0.92 - [0, 0, 0.07]
        face = look.camera.project(np.concatenate([top, top[::-1] * [1, 1, 0] - [0, 0, HEIGHT_M]]))
        cv2.fillConvexPoly(picture, face.astype(np.int32), (70, 66, 80))
        outline(picture, face.mean(0) + 0.85 * (face - face.mean(0)), LIGHT, 2)
    assert error_px(found_in(picture), look) < 2


@pytest.mark.parametrize("offset_m", [(0.5, 4.2, 0), (3.7, 0.3, 0)])
def test_the_filmed_table_is_taken_and_not_a_clearer_one_nearby(offset_m):
    look = seen_from(70, 22, 7.0, 11.0)
    camera = replace(look.camera, position_m=look.camera.position_m - offset_m)
    neighbour = hall.paint(replace(look, camera=camera), has_launcher=False)
    its_own = np.isfinite(np.minimum(neighbour.depth_m, neighbour.net_depth_m)).astype(np.uint8)
    picture = cv2.copyTo(neighbour.picture, cv2.dilate(its_own, np.ones((11, 11))), painted(look))
    assert error_px(found_in(with_player(picture, look, -0.6, -1.2, 0.45)), look) < 2


def test_a_net_seen_edge_on_is_not_the_centre_line():
    # From here the far edge lies just where the net's tape would, were this a view from the end.
    look = seen_from(90, 17, 15.0, 9.0, table=(62, 62, 62))
    picture = painted(look)
    for half in (-1, 1):  # the true centre line has worn off
        strip = look.camera.project(CORNERS_M * [0.47, 0.08, 0] + [0.68 * half, 0, 0])
        u, v = strip.mean(0).astype(int)
        cv2.fillConvexPoly(picture, strip.round().astype(np.int32), picture[v + 12, u].tolist())
    table = found_in(picture)
    assert table.launcher_side == "right"
    assert error_px(table, look) < 2


def test_a_pale_table_is_found_though_its_lines_barely_show():
    look = seen_from(30, 14, table=(222, 226, 220))
    assert error_px(found_in(painted(look)), look) < 3


def test_a_table_is_found_in_a_fifth_of_the_light():
    look = seen_from(30, 14, table=(170, 170, 165))
    assert error_px(found_in(painted(look) // 5), look) < 2


@pytest.mark.parametrize(("depth_px", "bay_px"), [(27, 110), (45, 45), (45, 70), (60, 90)])
def test_a_truss_is_not_a_table(depth_px, bay_px):
    with pytest.raises(NoTableError):
        found_in(wall_with_trusses(depth_px, bay_px))


@pytest.mark.parametrize(
    ("bearing_deg", "elevation_deg", "side"),
    [(21, 30, "right"), (14, 10, "right"), (14, 25, "far"), (7, 6, "far")],
)
def test_only_a_view_from_the_end_has_a_far_end(bearing_deg, elevation_deg, side):
    look = seen_from(bearing_deg, elevation_deg, 6.0, 5.0)
    corners = look.camera.project(CORNERS_M)
    table = oriented(corners, Scene([painted(look)]), None)
    assert table.launcher_side == side
    assert error_px(table, look) < 1


def test_the_finder_waits_for_a_player_to_uncover_an_end():
    look = seen_from(75, 20)
    clear = painted(look)
    hidden = with_player(clear, look, 0.95, -1.2, 0.6)
    assert error_px(find_table(frames((hidden, 5), (clear, 3)), None), look) < 2


def test_a_table_that_shows_late_is_found_and_then_followed():
    look = seen_from(60, 20)
    camera = look.camera
    bumped = replace(
        look,
        camera=Camera.looking_at(camera.position_m, np.array([0.1, 0, 0.05]), camera.intrinsics[0, 0], SIZE),
    )
    room = wall_with_trusses()
    run = frames((room * 0, 50), (room, 2), (painted(look), 20), (painted(bumped), 3))
    table = find_table(run, None)
    assert error_px(table, look) < 2
    assert first_view(run, table).time_s >= 52
    follower, tables = Follower(table), set()
    for frame in run:
        follower.update(frame)
        tables.add(follower.table.corners)
    assert len(tables) == 2
    assert error_px(follower.table, bumped) < 2.5


def test_every_tournament_stream_is_found_the_right_way_round(data):
    clips = sorted((data / "points").glob("*.mp4"))
    assert clips
    for clip in clips:
        table = find_table(Video(str(clip)), None)
        # These have no labelled corners, but a wrong outline needs a camera that is askew or elsewhere.
        along_m, across_m, _ = table.camera.position_m
        near_end = "left" if along_m < -abs(across_m) else None
        assert table.launcher_side == "right", clip.name
        assert near_end == json.loads(clip.with_suffix(".json").read_text())["near_end"], clip.name
        misfit_px = np.linalg.norm(table.to_picture(CORNERS_M)[:, None] - table.corners, axis=2).min(1)
        assert misfit_px.max() < 3, clip.name
