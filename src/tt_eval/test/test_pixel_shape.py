from dataclasses import replace

import numpy as np
import pytest

from tt_analysis.pixel_shape import shape_in_play
from tt_core.calibration import Calibration, Lens
from tt_core.pose import fit_camera
from tt_sim.look import Look
from tt_sim.world import World


@pytest.mark.parametrize("aspect", [1.0, 0.75])
def test_the_balls_fall_tells_a_squeezed_picture_from_a_square_one(sight, aspect):
    size = 960, 720
    look, world = Look.standard((round(size[0] / aspect), size[1])), World(np.random.default_rng(1))
    seen = sight(world, look, 30, 0, world.feed(5, 60))
    detections = [replace(one, boxes=one.boxes * [aspect, 1, 1, 1, 1]) for one in seen]
    square = Calibration(size=size, corners=(np.array(look.calibration.corners) * [aspect, 1]).tolist())
    camera, _ = fit_camera(np.array(square.corners), size, aspect=0.75)
    squeezed = square.changed(lens=Lens.centred(size, 0.75, 0).refocused(camera.intrinsics[0, 0]))
    table, events = shape_in_play(square, iter(detections), lambda _: iter(detections), [squeezed])
    assert table is (square if aspect == 1 else squeezed)
    assert len(list(events)) == len(detections)
