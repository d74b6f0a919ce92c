"""The simulator node: pictures on `image_raw`, and a launcher on a pseudo-terminal."""

import queue
import tempfile
import time
from pathlib import Path

import numpy as np
from rclpy.executors import SingleThreadedExecutor

from tt_core.ros.node import run_node
from tt_core.ros.pictures import SourceNode
from tt_sim.ballistics import Ballistics
from tt_sim.launchers import EMULATORS
from tt_sim.look import Look
from tt_sim.match import MatchPlay
from tt_sim.render import Renderer
from tt_sim.settings import SimSettings
from tt_sim.world import Player, World

UNCABLED_FEEDS_PER_MINUTE = 40
LATEST_S = 0.05


class SimNode(SourceNode):
    def __init__(self) -> None:
        super().__init__("sim")
        self._settings = settings = self.read_settings(SimSettings)
        size = settings.width, settings.height
        look = (
            Look.standard(size)
            if settings.view == "standard"
            else Look.random(settings.seed, size, settings.view)
        )
        self._world = World(np.random.default_rng(settings.seed), Player(settings.skill, settings.weak_side))
        self._match = (
            MatchPlay(self._world, look.launcher_side, settings.best_of) if settings.play == "match" else None
        )
        self._renderer = Renderer(look, self._world)
        self._renderer.warm_up()
        self._ballistics = Ballistics.hidden(settings.seed) if settings.hidden_aim else Ballistics()
        self._throws: queue.SimpleQueue[tuple[float, ...]] = queue.SimpleQueue()
        self._emulator = None
        if emulator := EMULATORS.get(settings.play):
            port = Path(settings.port or Path(tempfile.mkdtemp(), "launcher"))
            self._emulator = emulator(port, lambda *controls: self._throws.put(controls))
        self._frame = 0
        self._start_s, self._free_s = time.time(), 0.0
        self.start_source(settings)
        self.follow_detector()

    def close(self) -> None:
        if self._emulator:
            self._emulator.close()

    def step(self, executor: SingleThreadedExecutor) -> None:
        rate_hz = self._settings.rate_hz
        if not self._frame:
            self._start_s = time.time()
        if self._settings.lossless or not self._frame:
            if not self.may_send(executor, self._start_s + self._frame / rate_hz, 1.0):
                return
        else:  # like a camera, it keeps to the clock and skips the frames it was far too late for
            self._frame = max(self._frame, int((time.time() - self._start_s - LATEST_S) * rate_hz))
            time.sleep(max(self._start_s + self._frame / rate_hz - time.time(), 0.0))
        time_s = self._frame / rate_hz
        self._play(time_s)
        self.send(self._renderer.render(time_s), self._start_s + time_s)
        self._frame += 1
        executor.spin_once(timeout_sec=0)

    def _play(self, time_s: float) -> None:
        world, balls = self._world, len(self._world.balls)
        while not self._throws.empty():
            top, bottom, pan, tilt = self._throws.get()
            world.throw(time_s, *self._ballistics.launch(top, bottom, pan, tilt, world.rng))
        if not self.is_scored:
            self._free_s = time_s + 1
        elif self._emulator is None and time_s >= self._free_s:
            if self._match is None:
                world.feed(1, UNCABLED_FEEDS_PER_MINUTE, time_s)
                self._free_s = time_s + 60 / UNCABLED_FEEDS_PER_MINUTE
            elif self._match.score.winner is None:
                self._match.time_s = time_s + 0.5
                self._match.play_point()
                self._free_s = self._match.time_s
        if len(world.balls) > balls:
            world.forget_before(time_s)
            if self._settings.truth:
                world.save_truth(Path(self._settings.truth))


def main() -> None:
    run_node(SimNode)


if __name__ == "__main__":
    main()
