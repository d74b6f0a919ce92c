import cv2
import numpy as np
import pytest

from tt_analysis.parameters import PipelineParameters
from tt_core.errors import InputError
from tt_core.events import Detections
from tt_detector.detector import Model
from tt_eval import recall
from tt_sim.film import film
from tt_sim.look import Look
from tt_sim.world import World

PARAMETERS = PipelineParameters()


def target(frame, crops, boxes):
    search = recall.Search(
        Detections(frame, frame / 30, np.reshape(boxes, (-1, 5))), np.reshape(crops, (-1, 4))
    )
    return recall.Target(search, np.array([100.0, 50]), 6.0, 12.0)


def test_a_lost_ball_is_blamed_on_the_stage_that_lost_it():
    targets = [
        target(0, [105, 50, 40, 40], [[103, 52, 6, 6, 0.9], [300, 52, 6, 6, 0.6]]),
        target(1, [105, 50, 40, 40], [120, 50, 6, 6, 0.9]),
        target(2, [119, 50, 40, 40], []),
        target(3, [], []),
    ]
    assert [one.fate for one in targets] == ["found", "refused", "not proposed", "not proposed"]
    assert str(recall.RecallTally().add(targets)) == (
        "4 balls, 50.0% proposed, 50.0% of those accepted, 25.0% found; 0.50 other detections a frame"
    )


def test_frames_without_the_ball_show_against_the_truth_and_the_fitted_flights(tmp_path):
    look, world = Look.standard((640, 360)), World(np.random.default_rng(3))
    world.feed(1, 40, first_s=0.2)
    table, frames = look.calibration, list(film(world, look, 60, 0.9))
    searches = list(recall.search_frames(frames, table, Model(PARAMETERS.detector)))
    index = next(index for index, one in enumerate(searches) if one.detections.frame == 24)
    searches[index] = recall.Search(Detections(24, 0.4), searches[index].crops)
    searches[index + 1] = recall.Search(Detections(25, 25 / 60), np.empty((0, 4)))
    for targets in (
        recall.true_targets(searches, world, table),
        recall.fitted_targets(searches, table, PARAMETERS),
    ):
        fates = {one.search.detections.frame: one.fate for one in targets}
        assert [fates[frame] for frame in range(23, 27)] == ["found", "refused", "not proposed", "found"]
    recall.write_lost(
        [one for one in targets if one.search.detections.frame in range(23, 27)], frames, tmp_path / "a"
    )
    assert cv2.imread(str(tmp_path / "a-lost-01.jpg")).shape == (recall.TILE_PX, 2 * recall.TILE_PX, 3)


def test_a_folder_without_video_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no video"):
        recall.evaluate_videos(tmp_path, None, PARAMETERS)
