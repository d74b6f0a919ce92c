"""Runs the simulated camera over a world whose play is already decided."""

from collections.abc import Iterator

import numpy as np

from tt_core.frame import Frame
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
