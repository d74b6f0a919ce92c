import cv2
import numpy as np

from tt_detector.boxes import merge
from tt_detector.crop_predictions import CropPredictions
from tt_detector.motion import BlobFinder, blobs

BALL_PX, STEP_S = 6.0, 1 / 30
NOTHING = np.empty((0, 5))


def see(predictions, frame, *found, min_score=0.15):
    """One frame with no blobs. Returns the predicted crops and the boxes reported."""
    crops = predictions.first_look(frame * STEP_S, np.empty((0, 4)))
    boxes = np.reshape([(u, v, BALL_PX, BALL_PX, score) for u, v, score in found], (-1, 5))
    return crops, predictions.update(frame * STEP_S, boxes, min_score)


def flying():
    predictions = CropPredictions(BALL_PX)
    for frame in range(3):
        see(predictions, frame, (100 + 30 * frame, 200, 0.8))
    return predictions


def test_a_faint_streak_alone_outranks_bright_specks_on_a_player():
    rng, finder = np.random.default_rng(0), BlobFinder(BALL_PX)
    for frame in range(10):
        change = np.zeros((180, 320), np.uint8)
        change[30:150, 20:90] = rng.integers(0, 12, (120, 70))
        for u, v in rng.integers((25, 35), (85, 145), (12, 2)).tolist():
            cv2.circle(change, (u, v), 1, 80, -1)
        cv2.line(change, (110 + 20 * frame, 90), (126 + 20 * frame, 91), 25, 2)
        best = finder.update(change, STEP_S)[0]
    assert np.allclose(best[:2], (596.5, 181.5), atol=3)


def test_a_place_that_keeps_flickering_gives_way_to_a_new_blob():
    finder, change = BlobFinder(BALL_PX), np.zeros((90, 160), np.uint8)
    change[20:23, 30:33] = 100
    for _ in range(15):
        finder.update(change, STEP_S)
    change[60:63, 120:123] = 80
    assert finder.update(change, STEP_S)[:, 0].tolist() == [242.5, 62.5]


def test_noise_at_the_top_does_not_hide_a_ball_at_the_bottom():
    change = np.zeros((540, 960), np.uint8)
    change[2:480:5, 2::5] = 9
    change[500:503, 300:303] = 60
    assert blobs(change, 1)[0, :2].tolist() == [602.5, 1002.5]


def test_a_weak_detection_counts_only_where_a_flight_leads():
    crops, kept = see(flying(), 3, (400, 50, 0.08), (191, 202, 0.06))
    assert crops[:, :2].tolist() == [[190, 200]]
    assert kept[:, 0].tolist() == [191]


def test_weak_clutter_is_reported_but_costs_no_crops():
    predictions, rng = CropPredictions(BALL_PX), np.random.default_rng(1)
    for frame in range(30):
        clutter = rng.uniform((0, 0, 0.16), (200, 200, 0.45), (16, 3))
        crops, kept = see(predictions, frame, *clutter)
        assert (len(crops), len(kept)) == (0, 16)


def test_confident_clutter_does_not_displace_a_hidden_ball():
    predictions = flying()
    see(predictions, 3, *[(150 + 9 * index, 290, 0.8) for index in range(8)])
    assert [220, 200] in see(predictions, 4)[0][:, :2].tolist()


def test_a_lost_ball_is_sought_wherever_a_hit_can_have_sent_it():
    predictions, spare = flying(), np.array([[600.0, 200, 8, 8], [90, 170, 30, 12]])
    assert predictions.second_look(3 * STEP_S, NOTHING, spare).tolist() == [[90, 170, 30, 12]]
    assert not len(predictions.second_look(3 * STEP_S, np.array([[190, 200, 6, 6, 0.8]]), spare))


def test_weak_detections_alone_do_not_keep_a_flight_alive():
    predictions = flying()
    kept = [len(see(predictions, frame, (100 + 30 * frame, 200, 0.05))[1]) for frame in range(3, 15)]
    assert kept == [1] * 7 + [0] * 5


def test_a_ball_that_was_hit_leaves_no_ghost_on_its_old_course():
    assert see(flying(), 3, (110, 190, 0.99), (190, 200, 0.1))[1][:, 0].tolist() == [110]


def test_two_halves_of_a_streak_are_one_ball():
    rows = np.array([[[16.0, 16, 20, 5, 3]], [[16, 16, 20, 5, 3]]])
    found = merge(rows, np.array([[100.0, 50, 1], [118, 52, 1]]), 0.5)
    assert found[:, :2].round(6).tolist() == [[109, 51]]
