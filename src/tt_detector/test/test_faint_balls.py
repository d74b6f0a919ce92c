import cv2
import numpy as np
import pytest

from tt_core.frame import Frame
from tt_core.streak import draw_streak
from tt_detector.detector import Model
from tt_detector.settings import DetectorSettings
from tt_detector.training.props import Props
from tt_detector.training.scenes import VISIBLE_ALONE, SceneRenderer
from tt_sim.look import Look


@pytest.mark.parametrize(
    ("width", "hall", "ball", "noise", "step_balls", "shutter"),
    [
        pytest.param(720, 165, 250, 1, 7, 1.0, id="open shutter over a pale table"),
        pytest.param(720, 30, 110, 4, 5, 0.5, id="dim and noisy hall"),
        pytest.param(352, 80, 240, 1, 5, 0.2, id="two pixels wide"),
        pytest.param(720, 235, 170, 1, 4, 0.2, id="grey before a bright wall"),
    ],
)
def test_a_faint_ball_is_found_and_centred(width, hall, ball, noise, step_balls, shutter):
    table, rng = Look.standard((width, width * 9 // 16)).calibration, np.random.default_rng(0)
    ball_px = float(table.camera.ball_px(np.zeros(3)))
    detector, errors = Model(DetectorSettings()).detector(table), []
    step = np.array([step_balls, 0.4]) * ball_px
    for index in range(12):
        picture = np.full((table.size[1], width, 3), hall, np.uint8)
        place = np.multiply(table.size, (0.2, 0.4)) + index * step
        path = place + np.linspace(-0.5, 0.5, 40)[:, None] * shutter * step
        draw_streak(picture, path, ball_px / 2, np.full(3, float(ball)), 0.0, 1.0, 2.2)
        grainy = np.clip(picture + rng.normal(0, noise, (*picture.shape[:2], 1)), 0, 255).astype(np.uint8)
        boxes = detector.update(Frame.from_bgr(index, index / 30, grainy)).boxes
        errors.append(np.linalg.norm(boxes[:, :2] - place, axis=1).min(initial=1e3) / ball_px)
    assert np.percentile(errors[2:], 80) < 0.5


def test_no_ball_is_labelled_that_cannot_be_seen():
    renderer = SceneRenderer(Props([], []), 96, 5.0, np.random.default_rng(0))
    labelled = 0
    for _ in range(100):
        wall = np.full((96, 96, 3), 235, np.uint8)
        frames = [wall.copy() for _ in range(3)]
        boxes = renderer._visible_ball(frames, np.array([48.0, 48]), 8.0)
        trace = cv2.absdiff(frames[0], wall).max()
        assert trace >= VISIBLE_ALONE if boxes else trace == 0
        labelled += len(boxes)
    assert 20 < labelled < 95
