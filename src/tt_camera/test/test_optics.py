"""Lenses that come with no calibration file, and ends that the picture rules out."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_camera.finder import find_table, with_corners
from tt_camera.locate import locate
from tt_camera.settings import TableSettings
from tt_core.calibration import Calibration, Lens
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.table import CORNERS_M
from tt_sim import hall, spoiling
from tt_sim.look import Look

SIZE = (960, 540)
IN_PLAY_M = np.array([[1.8, 0.3, 0.4], [-1.8, -0.3, 0.5], [0, 0, 0.6], [1.0, 0.6, 0], [-1.2, -0.6, 0]])


@cache
def view(name):
    look = Look.random(7, SIZE, name)
    return look, Frame.from_bgr(0, 0, hall.paint(look, has_launcher=True).picture)


def spoiled(frame, spoil, strength):
    return next(spoil([frame], strength, np.random.default_rng(0)))


def through_fisheye(pixels, strength):
    centre, focal_px = (np.array(SIZE) - 1) / 2, spoiling.FISHEYE_FOCAL_WIDTHS * SIZE[0] / strength**0.5
    radii = np.linalg.norm(pixels - centre, axis=1, keepdims=True)
    return centre + (pixels - centre) / radii * focal_px * np.arctan(
        radii / spoiling.FISHEYE_SHRINK / focal_px
    )


@given(st.floats(0.5, 1.5), st.floats(0, 2.5), st.floats(300, 5000), st.floats(0, 960), st.floats(0, 540))
def test_a_measured_lens_is_undone_exactly_at_any_focal_length(aspect, bend, focal_px, u, v):
    lens, pixel = Lens.centred(SIZE, aspect, bend), np.array([[u, v]])
    bent = lens.refocused(focal_px).distort(pixel)
    assert bent == pytest.approx(lens.distort(pixel), abs=1e-3)
    assert lens.undistort(bent) == pytest.approx(pixel, abs=1e-3)


def test_a_measured_lens_is_told_to_others_in_opencvs_model():
    lens, pixels = Lens.centred(SIZE, 0.9, 2.0).refocused(500), np.array([[-100.0, 100.0], [700.0, 400.0]])
    assert len(lens.as_standard().distortion) == 8
    assert lens.as_standard().distort(pixels) == pytest.approx(lens.distort(pixels), abs=0.2)


@pytest.mark.parametrize(("name", "strength"), [("side", 1.5), ("oblique", 0.5)])
def test_an_action_cameras_lens_is_measured_and_stored(name, strength, tmp_path):
    look, frame = view(name)
    find_table([spoiled(frame, spoiling.wide_lens, strength)], look.launcher_side).save(
        tmp_path / "table.yaml"
    )
    table = Calibration.load(tmp_path / "table.yaml")
    assert table.to_picture(IN_PLAY_M) == pytest.approx(
        through_fisheye(look.camera.project(IN_PLAY_M), strength), abs=4
    )


def test_the_lens_is_measured_where_the_corners_are_given():
    look, frame = view("side")
    corners = through_fisheye(look.camera.project(CORNERS_M), 1)
    table = with_corners(corners, SIZE, spoiled(frame, spoiling.wide_lens, 1), look.launcher_side, None)
    assert table.to_picture(IN_PLAY_M) == pytest.approx(
        through_fisheye(look.camera.project(IN_PLAY_M), 1), abs=4
    )


@pytest.mark.parametrize(("name", "strength"), [("side", 1), ("oblique", 1.5)])
def test_the_net_shows_that_a_picture_was_squeezed(name, strength):
    look, frame = view(name)
    table = find_table([spoiled(frame, spoiling.squeezed, strength)], look.launcher_side)
    assert table.lens.aspect == pytest.approx(1 - strength / 4, abs=0.01)
    assert table.camera.position_m == pytest.approx(look.camera.position_m, abs=0.3)


@pytest.mark.parametrize("cut_px", [120, 160])
def test_an_ordinary_lens_stays_ordinary_whatever_the_pictures_shape(cut_px):
    picture = view("side")[1].to_bgr()[:, cut_px : SIZE[0] - cut_px]
    assert find_table([Frame.from_bgr(0, 0, picture)], None).lens is None


def test_a_side_view_has_no_far_end(tmp_path):
    look, frame = view("side")
    look.calibration.save(tmp_path / "table.yaml")
    corners = ",".join(map(str, np.ravel(look.calibration.corners)))
    file = {"file": str(tmp_path / "table.yaml")}
    for known, frames in (({}, [frame]), ({"corners": corners}, [frame]), (file, [frame]), (file, None)):
        with pytest.raises(InputError, match="ends are left and right"):
            locate(TableSettings(launcher_side="far", **known), SIZE, frames)
        assert locate(TableSettings(launcher_side="left", **known), SIZE, frames).launcher_side == "left"
