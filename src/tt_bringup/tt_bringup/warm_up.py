"""Compiles every kernel, so that the first real run does not have to."""

import numpy as np

from tt_camera.scene import Scene
from tt_detector import steady_detector
from tt_detector.detector import Model
from tt_detector.settings import DetectorSettings
from tt_drills.aim import Aim
from tt_launcher_driver.controls import TWO_WHEELS
from tt_sim.look import Look
from tt_sim.render import Renderer
from tt_sim.world import World
from tt_tracker import tracker


def warm_up() -> None:
    renderer = Renderer(Look.standard((640, 360)), World(np.random.default_rng(0)))
    renderer.warm_up()
    Scene([renderer.render(0.0)]).find()
    steady_detector.warm_up(Model(DetectorSettings()))
    tracker.warm_up()
    Aim().solve(TWO_WHEELS, (-0.8, 0.0), 6.0, 0.0)


if __name__ == "__main__":
    warm_up()
