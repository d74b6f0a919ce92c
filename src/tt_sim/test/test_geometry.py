from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calibration import Calibration, Lens, parse_corners
from tt_core.camera import Camera
from tt_core.errors import InputError
from tt_core.physics import DRAG_PER_M, fly, rebound, spin_vector, velocity_to
from tt_core.table import CORNERS_M
from tt_sim.look import Look

SIZE = (1920, 1080)
speeds = st.floats(-12, 12)


@given(
    st.integers(0, 10**6),
    st.sampled_from(["side", "oblique", "behind"]),
    st.sampled_from(list(permutations(range(4)))),
)
def test_corners_in_any_order_give_back_the_camera(seed, view, order):
    look = Look.random(seed, SIZE, view)
    corners = np.array(look.calibration.corners)[list(order)].tolist()
    camera = Calibration(size=SIZE, corners=corners, launcher_side=look.launcher_side).camera
    place = np.array([0.9, -0.4, 0.02])
    assert np.linalg.norm(camera.on_plane(look.camera.project(place), 0.02) - place) < 0.005
    assert np.linalg.norm(camera.position_m - look.camera.position_m) < 0.25


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        ("0,0,0,0,0,0,0,0", "do not outline a table"),
        ("100,100,200,200,300,300,400,400", "do not outline a table"),
        ("100,100,900,100,500,200,500,900", "do not outline a table"),
        ("1,2,3", "eight numbers"),
        ("1,2,3,4,5,6,7,nan", "eight numbers"),
        ("1e9,0,2e9,0,2e9,1e9,1e9,1e9", "far outside"),
    ],
)
def test_impossible_corners_are_refused(corners, cause):
    with pytest.raises(InputError, match=cause):
        _ = Calibration(size=SIZE, corners=parse_corners(corners)).camera


def test_an_edge_on_view_says_where_to_put_the_camera():
    low = Camera.looking_at(np.array([0, -4, 0.15]), np.zeros(3), 1800, SIZE)
    with pytest.raises(InputError, match=r"edge-on.*put the camera"):
        _ = Calibration(size=SIZE, corners=low.project(CORNERS_M).tolist()).camera


def test_a_lens_bends_and_straightens_pixels():
    look = Look.standard(SIZE)
    lens = Lens(matrix=tuple(look.camera.intrinsics.ravel()), distortion=(-0.25, 0.06, 0, 0, 0))
    table = Calibration(size=SIZE, corners=lens.distort(look.camera.project(CORNERS_M)).tolist(), lens=lens)
    place = np.array([-1.2, 0.5, 0.3])
    assert np.linalg.norm(table.to_picture(place) - look.camera.project(place)) > 3
    assert table.undistort(table.to_picture(place)) == pytest.approx(look.camera.project(place), abs=0.1)


def test_a_table_file_keeps_its_calibration_at_another_resolution(tmp_path):
    Look.standard(SIZE).calibration.save(tmp_path / "table.yaml")
    table = Calibration.load(tmp_path / "table.yaml")
    assert np.allclose(
        table.for_size((1280, 720)).corners, Look.standard((1280, 720)).calibration.corners, atol=0.02
    )
    with pytest.raises(InputError, match="calibrated at 1920x1080"):
        table.for_size((640, 480))


@given(speeds, speeds, speeds, st.floats(-300, 300))
def test_flight_runs_backwards_to_where_it_began(vx, vy, vz, top):
    spin = spin_vector((vx, vy, vz), top, 0.0, 0.0)
    there = fly((0.0, 0.0, 0.0), (vx, vy, vz), spin, DRAG_PER_M, 0.3)
    assert fly(*there, spin, DRAG_PER_M, -0.3)[0] == pytest.approx((0, 0, 0), abs=0.005)


@given(speeds, speeds, st.floats(-8, -0.5), st.tuples(*[st.floats(-400, 400)] * 3))
def test_a_bounce_never_adds_energy(vx, vy, vz, spin):
    def energy(velocity, turning):
        return np.dot(velocity, velocity) + 2 / 3 * 0.02**2 * np.dot(turning, turning)

    velocity, after = rebound((vx, vy, vz), spin)
    assert velocity[2] > 0
    assert energy(velocity, after) < energy((vx, vy, vz), spin)


def test_topspin_dips_and_so_needs_more_lift():
    lifts = [
        velocity_to((-1.5, 0.0, 0.3), (0.9, 0.0, 0.02), 0.4, top, 0.0, DRAG_PER_M)[2]
        for top in (-100.0, 0.0, 100.0)
    ]
    assert lifts[0] < lifts[1] < lifts[2]
