import cv2
import numpy as np
import pytest

from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_detector.cadence import Cadence
from tt_detector.detector import Model
from tt_detector.drops import DropCounter
from tt_detector.runtime import SHIPPED_MODEL
from tt_detector.settings import DetectorSettings
from tt_sim.film import film
from tt_sim.look import Look
from tt_sim.world import World


@pytest.mark.parametrize(("size", "colour"), [((640, 360), (250, 250, 250)), ((1920, 1080), (45, 150, 250))])
def test_a_feed_is_found_to_a_fraction_of_its_width(size, colour):
    look, world = Look(Look.standard(size).camera, size, ball=colour), World(np.random.default_rng(3))
    world.feed(1, 40, first_s=0.2)
    detector, errors, found = Model(DetectorSettings()).detector(look.calibration), [], 0
    for frame in film(world, look, 60, 0.75):
        boxes = detector.update(frame).boxes
        found += len(boxes)
        if frame.time_s > 0.25:
            place = world.balls[0].at(np.array([frame.time_s]))[0]
            apart = np.linalg.norm(boxes[:, :2] - look.camera.project(place), axis=1)
            errors.append(apart.min(initial=1e3) / look.camera.ball_px(place))
    assert np.percentile(errors, 85) < 0.2
    assert found < 1.5 * len(errors)  # the swinging player is seldom taken for a ball


@pytest.mark.parametrize("shutter", [0.1, 0.4, 0.7])
def test_an_overexposed_streak_is_a_ball(shutter):
    detector, scores = Model(DetectorSettings()).detector(Look.standard((720, 405)).calibration), []
    for index in range(14):
        picture = np.full((405, 720, 3), 95, np.uint8)
        start = 150 + 30 * index
        cv2.line(picture, (start, 190), (start + round(30 * shutter), 190), (235, 235, 235), 4, cv2.LINE_AA)
        scores.append(detector.update(Frame.from_bgr(index, index / 25, picture)).boxes[:, 4].max(initial=0))
    assert min(scores[2:]) > 0.7


def test_25_fps_padded_to_30_gets_its_true_times_back():
    cadence = Cadence()
    times = [cadence.update(index / 30, 2 if index % 6 == 5 else 900) for index in range(60)]
    assert times[5::6] == [None] * 10
    assert np.diff([time_s for time_s in times[12:] if time_s]) == pytest.approx(0.04)


def test_stray_repeats_change_no_other_time():
    cadence = Cadence()
    times = [cadence.update(index / 30, 0 if index in (7, 18, 19) else 900) for index in range(30)]
    assert times == [None if index in (7, 18, 19) else index / 30 for index in range(30)]


def test_dropped_frames_are_counted():
    counter = DropCounter()
    for index in range(100):
        if index % 10 != 7:
            counter.update(index / 60)
    assert counter.recent_share() == pytest.approx(0.1)


def test_a_pickled_model_is_never_opened(tmp_path):
    with pytest.raises(InputError, match=r"export\.py"):
        Model(DetectorSettings(model=str(tmp_path / "yolov7.pt")))


def test_the_shipped_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED_MODEL.parent.iterdir()) < 4e6
