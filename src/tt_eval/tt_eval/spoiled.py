"""`tt eval --spoiled`: simulated drills, filmed as people film, and analysed with no option but the file."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tt_analysis.analysis import Job, start
from tt_analysis.inputs import recordings_in
from tt_analysis.parameters import PipelineParameters
from tt_core.calls import Shot
from tt_core.encode import write_video
from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_core.table import Floats, Side
from tt_eval.simulation import SIZE, ShotTally
from tt_sim.ball import Physics
from tt_sim.film import film_at, slow_motion_times_s
from tt_sim.look import Look, View
from tt_sim.spoiling import SPOILERS
from tt_sim.world import World

KINDS = ("clean", *SPOILERS, "ramp", "split", "15fps")
SHOTS_A_SCENE = 10
FEEDS_A_MINUTE = (45, 80)
# Scenes take each of these in turn. The lengths share no factor, so that every mixture occurs.
SIDES: tuple[Side, ...] = ("right", "left")
VIEWS: tuple[View, ...] = ("side", "side", "oblique")
STRENGTHS = (1.0, 1.5, 0.5, 1.25, 0.75)
RATES_HZ = (30, 30, 30, 60, 30, 30, 60)
SLOW_RATE_HZ, SLOW_FOR_S, RAMP_S = 30, 4.0, 0.7  # a ramp's length is the video's, at strength 1


@dataclass(frozen=True)
class Scene:
    kinds: str  # one of `KINDS`, or several joined by +
    seed: int

    def __str__(self) -> str:
        return f"{self.kinds}-{self.seed}"

    def has(self, kind: str) -> bool:
        return kind in self.kinds.split("+")

    @property
    def strength(self) -> float:
        return STRENGTHS[self.seed % len(STRENGTHS)]

    @property
    def rate_hz(self) -> int:
        usual = SLOW_RATE_HZ if self.has("ramp") else RATES_HZ[self.seed % len(RATES_HZ)]
        return 15 if self.has("15fps") else usual

    @cached_property
    def look(self) -> Look:
        return Look.random(self.seed, SIZE, VIEWS[self.seed % len(VIEWS)], SIDES[self.seed % len(SIDES)])

    @cached_property
    def world(self) -> World:
        world = World(np.random.default_rng(self.seed), physics=Physics.random(self.seed))
        world.feed(SHOTS_A_SCENE, np.random.default_rng(self.seed).uniform(*FEEDS_A_MINUTE))
        return world

    @cached_property
    def times_s(self) -> Floats:
        """When each frame was taken."""
        seconds, rng = self.world.balls[-1].start_s + 3.0, np.random.default_rng([self.seed, 6])
        if not self.has("ramp"):
            return np.arange(0, seconds, 1 / self.rate_hz)
        from_s, factor = rng.uniform(1.5, 4.0), int(rng.choice([4, 8]))
        slow_s = from_s, from_s + SLOW_FOR_S
        return slow_motion_times_s(self.rate_hz, seconds, slow_s, factor, RAMP_S * self.strength)

    def frames(self) -> Iterator[Frame]:
        frames = film_at(self.world, self.look, self.times_s, self.rate_hz)
        for name, spoil in SPOILERS.items():
            if self.has(name):
                frames = spoil(frames, self.strength, np.random.default_rng([self.seed, 7]))
        return frames

    def filmed(self, folder: Path) -> Path:
        """A folder with the scene's video, which is made unless it is there."""
        target = folder / str(self)
        if target.exists():
            return target
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder) as scratch:
            made, frames = Path(scratch, "made"), self.frames()
            made.mkdir()
            if self.has("split"):  # as a GoPro names its parts, and while a return is in the air
                join = round(self.world.strokes[len(self.world.strokes) // 2].time_s * self.rate_hz) + 3
                write_video(islice(frames, join), made / "GX010042.MP4", "ultrafast")
                frames = (replace(one, time_s=one.time_s - join / self.rate_hz) for one in frames)
            write_video(frames, made / ("GX020042.MP4" if self.has("split") else "drill.mp4"), "ultrafast")
            made.rename(target)
        return target

    def called(self, folder: Path, parameters: PipelineParameters) -> list[Shot]:
        """The shots, each with its feed at the true time of the frame that the session points to."""
        analysis = start(recordings_in([self.filmed(folder)])[0], Job(parameters, {}))
        deque(analysis.events, 0)
        session, video_s = analysis.session, np.arange(len(self.times_s)) / self.rate_hz
        feeds_s = [session.video_s(shot.feed_time_s or 0.0) for shot in session.shots]
        true_s = np.interp(feeds_s, video_s, self.times_s).tolist()
        return [replace(shot, feed_time_s=one) for shot, one in zip(session.shots, true_s, strict=True)]


def kinds_in(text: str) -> list[str]:
    kinds = list(KINDS) if text == "all" else text.split(",")
    if unknown := {kind for mixture in kinds for kind in mixture.split("+")} - set(KINDS):
        raise InputError(f"{min(unknown)!r:.40} is not a way of filming: choose from all, {', '.join(KINDS)}")
    return kinds


def evaluate(text: str, shots: int, seed: int, out: Path | None, parameters: PipelineParameters) -> None:
    """Prints a line for each kind, and one for each scene that is not wholly right."""
    with TemporaryDirectory() as scratch:
        for kinds in kinds_in(text):
            tally = ShotTally()
            for scene in (Scene(kinds, seed + step) for step in range(math.ceil(shots / SHOTS_A_SCENE))):
                try:
                    called = scene.called(out or Path(scratch), parameters)
                except InputError as error:
                    called = []
                    print(f"    {scene} was refused: {error}")
                tally.add(called, scene.world.shots)
                alone = ShotTally().add(called, scene.world.shots)
                if called and (alone.right < alone.shots or alone.extra):
                    print(f"    {scene}, strength {scene.strength}: {alone.outcomes()}", flush=True)
            print(f"{kinds}: {tally.outcomes()}", flush=True)
