import json

import cv2
import numpy as np
import pytest

from tt_camera.finder import find_table, with_corners
from tt_camera.lens import read_lens
from tt_camera.video import Video
from tt_core.camera import Camera
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.table import CORNERS_M
from tt_sim.look import Look
from tt_sim.render import Renderer
from tt_sim.world import World

SIZE = (1280, 720)


def picture(look):
    return Renderer(look, World(np.random.default_rng(0))).render(0.0)


def corner_error_px(table, look):
    return np.abs(table.to_picture(CORNERS_M) - look.camera.project(CORNERS_M)).max()


@pytest.mark.parametrize(("seed", "view"), [(31, "side"), (32, "oblique"), (33, "behind")])
def test_the_table_and_its_ends_are_found(seed, view):
    look = Look.random(seed, SIZE, view)
    assert corner_error_px(find_table([Frame.from_bgr(0, 0, picture(look))], look.launcher_side), look) < 2


def test_a_corner_may_be_out_of_view():
    look = Look(Camera.looking_at(np.array([0.4, -3.0, 1.5]), np.array([0.45, 0, 0]), 1150, SIZE), SIZE)
    assert look.camera.project(CORNERS_M)[:, 0].min() < 0
    assert corner_error_px(find_table([Frame.from_bgr(0, 0, picture(look))], None), look) < 4


def test_the_net_shows_that_given_corners_are_seen_from_an_end():
    look = Look(Camera.looking_at(np.array([-7.0, 0, 3.0]), np.zeros(3), 1900, SIZE), SIZE, "far")
    frame = Frame.from_bgr(0, 0, picture(look))
    assert with_corners(np.array(look.calibration.corners), SIZE, frame, None, None).launcher_side == "far"
    with pytest.raises(InputError, match="ends are far and near"):
        find_table([frame], "left")


def test_no_table_says_where_to_put_the_camera():
    noise = np.random.default_rng(0).integers(0, 255, (360, 640, 3), np.uint8)
    with pytest.raises(InputError, match=r"no table found.*put the camera"):
        find_table([Frame.from_bgr(0, 0, noise)], None)


def test_a_camera_info_file_straightens_the_picture(tmp_path):
    look = Look.standard(SIZE)
    (tmp_path / "ost.yaml").write_text(
        f"image_width: 1280\nimage_height: 720\ncamera_name: a\ndistortion_model: plumb_bob\n"
        f"camera_matrix: {{rows: 3, cols: 3, data: {look.camera.intrinsics.ravel().tolist()}}}\n"
        f"distortion_coefficients: {{rows: 1, cols: 5, data: [-0.3, 0.08, 0, 0, 0]}}\n"
    )
    lens = read_lens(tmp_path / "ost.yaml", SIZE)
    straight = lens.undistort(np.indices(SIZE, float).T).astype(np.float32)
    bent = cv2.remap(picture(look), straight[..., 0].copy(), straight[..., 1].copy(), cv2.INTER_LINEAR)
    camera = find_table([Frame.from_bgr(0, 0, bent)], None, lens).camera
    assert np.linalg.norm(camera.position_m - look.camera.position_m) < 0.04


def test_every_real_venue_is_found(data):
    for venue in sorted((data / "rallies").iterdir()):
        clip = min(venue.glob("*.mp4"))
        labels, video = json.loads(clip.with_suffix(".json").read_text()), Video(str(clip))
        table = find_table(video, None)
        apart = np.linalg.norm(np.array(table.corners)[:, None] - labels["corners"], axis=2).min(0)
        assert apart.max() < 0.006 * video.size[0], venue.name
        assert table.launcher_side == labels["launcher_side"], venue.name
