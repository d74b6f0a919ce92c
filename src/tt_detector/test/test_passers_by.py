import cv2
import numpy as np
import pytest

from tt_core.frame import Frame
from tt_detector.passers_by import PassersBy
from tt_sim import hall
from tt_sim.look import Look

LOOK = Look.standard((640, 360))
STILL = hall.paint(LOOK, has_launcher=False).picture


def hidden_in(pictures):
    passers_by = PassersBy(LOOK.calibration)
    return [
        passers_by.update(Frame.from_bgr(step, step / 10, one), None) for step, one in enumerate(pictures)
    ]


@pytest.mark.parametrize("width_px", [90, 280])
def test_someone_who_crosses_is_boxed_and_leaves_no_ghost(width_px):
    lefts = np.arange(-width_px - 40, 720, 40)
    found = hidden_in(
        cv2.rectangle(STILL.copy(), (u, 0), (u + width_px, 360), (70, 55, 50), -1) for u in lefts
    )
    for left, boxes in zip(lefts, found, strict=True):
        if 0 <= left <= 640 - width_px:
            assert boxes == pytest.approx(np.array([[left, 0, left + width_px, 360]]), abs=10)
    assert not len(found[-1])


def test_a_player_and_a_change_of_light_hide_nothing():
    body = LOOK.camera.project(np.array([[-2.0, 0, 1.0], [-1.5, 0, -0.76]])).astype(int).tolist()
    player = cv2.rectangle(STILL.copy(), *body, (20, 20, 20), -1)
    assert not any(map(len, hidden_in([STILL, player, cv2.convertScaleAbs(STILL, alpha=0.8)])))


def test_what_a_zoom_leaves_out_is_no_passer_by():
    passers_by = PassersBy(LOOK.calibration)
    for step, zoom in enumerate([1.0, 1.5]):
        view = np.vstack([cv2.getRotationMatrix2D((320, 180), 0, zoom), [0, 0, 1]])
        frame = Frame.from_bgr(step, step, cv2.warpPerspective(STILL, view, LOOK.size))
        assert not len(passers_by.update(frame, view))
