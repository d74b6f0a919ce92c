"""What every test shares: a private DDS domain on loopback, seeded properties, and simulated scenes."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from tt_core.encode import write_video
from tt_core.events import Detections
from tt_core.table import BALL_RADIUS_M, inside_by_m
from tt_sim.film import film
from tt_sim.look import Look
from tt_sim.world import Player, World

ROOT = Path(__file__).parent
DATA = Path(os.environ.get("TT_DATA") or ROOT.parent / "shared" / "data")
GRAPH_TESTS = {"test_graph", "test_page_score", "test_safety", "test_secrets", "test_viewers"}

os.environ |= {
    "FASTDDS_DEFAULT_PROFILES_FILE": str(ROOT / "config" / "fastdds.xml"),
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    "ROS_DOMAIN_ID": str(20 + os.getpid() % 70),
    "ROS_PYTHON_CHECK_FIELDS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def group_of(test_id):
    path = test_id.partition("::")[0]
    return "graph" if Path(path).stem in GRAPH_TESTS else path


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: group_of(item.nodeid) != "graph")  # the longest group starts first


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Where tests run side by side, one graph runs at a time, and a file's fixtures are made once."""
    from xdist.scheduler import LoadScopeScheduling

    class ByGroup(LoadScopeScheduling):
        _split_scope = staticmethod(group_of)

    return ByGroup(config, log)


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    os.environ |= {"XDG_CONFIG_HOME": str(home), "XDG_CACHE_HOME": str(home), "ROS_HOME": str(home)}


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("no real footage: set TT_DATA (docs/accuracy.md)")
    return DATA


@pytest.fixture(scope="session")
def tt():
    def run(*arguments, **options):
        command = [sys.executable, "-m", "tt_cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)

    return run


@pytest.fixture(scope="session")
def sight():
    """What a perfect detector, give or take `noise_px`, finds of the balls in view."""

    def detections(world, look, rate_hz, start_s, end_s, noise_px=0.4, hidden=lambda time_s, place: False):
        camera, rng = look.camera, np.random.default_rng(round(start_s * 1000))
        for frame in range(round(start_s * rate_hz), round(end_s * rate_hz)):
            time_s, boxes = frame / rate_hz, []
            for ball in world.balls:
                if ball.start_s <= time_s < ball.end_s:
                    place = ball.at(np.array([time_s]))[0]
                    pixel = camera.project(place)
                    behind_table = place[2] < 0 and inside_by_m(*camera.on_plane(pixel, 0.0)[:2]) > 0
                    in_view = (pixel > 0).all() and (pixel < look.size).all()
                    resting = abs(place[2] - BALL_RADIUS_M) < 1e-9
                    if in_view and not (behind_table or resting or hidden(time_s, place)):
                        boxes.append([*rng.normal(pixel, noise_px), 0, 0, 1])
            yield Detections(frame, time_s, np.reshape(boxes, (-1, 5)))

    return detections


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Three feeds, with a frame source that takes a rate."""

    class Clip:
        look, world = Look.standard((640, 360)), World(np.random.default_rng(5), Player(0.7))
        seconds = world.feed(3, 55) - 0.8
        outcomes = tuple(shot.outcome for shot in world.shots)
        path = tmp_path_factory.mktemp("clip") / "clean.mp4"
        corners = ",".join(str(value) for value in np.ravel(look.calibration.corners))

        def frames(self, rate_hz=50, faults=0.0):
            return film(self.world, self.look, rate_hz, self.seconds, faults)

    write_video(Clip().frames(), Clip.path)
    return Clip()
