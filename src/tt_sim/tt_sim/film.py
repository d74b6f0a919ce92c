"""Runs the simulated camera over a world whose play is already decided."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tt_core.frame import Frame
from tt_core.table import Floats
from tt_sim.look import Look
from tt_sim.render import Renderer
from tt_sim.world import World


def film(world: World, look: Look, rate_hz: float, seconds: float, faults: float = 0.0) -> Iterator[Frame]:
    """Frames, of which the share `faults` is dropped and as many repeat the one before."""
    renderer, rng = Renderer(look, world), np.random.default_rng([look.seed, 5])
    picture = renderer.render(0.0)
    index = 0
    for step in range(round(seconds * rate_hz)):
        luck = rng.random() if step else 1.0
        if luck < faults:
            continue
        if luck >= 2 * faults:
            picture = renderer.render(step / rate_hz)
        yield Frame.from_bgr(index, step / rate_hz, picture)
        index += 1


def film_at(world: World, look: Look, times_s: Floats, rate_hz: float) -> Iterator[Frame]:
    """Frames taken at any times, and stamped as if they had come at a steady rate."""
    renderer = Renderer(replace(look, exposure_s=min(look.exposure_s, np.diff(times_s).min())), world)
    for index, time_s in enumerate(times_s.tolist()):
        yield Frame.from_bgr(index, index / rate_hz, renderer.render(time_s))


def slow_motion_times_s(
    rate_hz: float, seconds: float, slow_s: tuple[float, float], factor: int, ramp_s: float
) -> Floats:
    """The frames that a phone exports: life speed, `factor` times slower during `slow_s`, and back.

    Each change of speed takes `ramp_s` of the video.
    """
    times_s, slowness = [0.0], 0.0
    while times_s[-1] < seconds:
        toward = 1 if slow_s[0] <= times_s[-1] < slow_s[1] else -1
        slowness = min(max(slowness + toward / (ramp_s * rate_hz), 0.0), 1.0)
        times_s.append(times_s[-1] + (1 - slowness + slowness / factor) / rate_hz)
    return np.array(times_s)
