"""Where the simulated camera stands and how the scene looks through it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tt_core.calibration import Calibration
from tt_core.camera import Camera
from tt_core.table import CORNERS_M, Side

View = Literal["side", "oblique", "behind"]
Colour = tuple[float, float, float]  # blue, green, red

TABLES = ((150, 85, 30), (125, 70, 45), (75, 110, 35), (70, 62, 58), (130, 60, 85))
FLOORS = ((60, 60, 150), (95, 135, 175), (95, 90, 85), (90, 110, 70), (130, 100, 70))
# Degrees round the table from square on to its side, and metres from its centre.
STANDPOINTS = {
    "side": ((-12, 12), (3.4, 5.5)),
    "oblique": ((30, 55), (4.2, 6.5)),
    "behind": ((72, 82), (5.5, 8)),
}


@dataclass(frozen=True)
class Look:
    camera: Camera
    size: tuple[int, int]
    launcher_side: Side = "right"
    table: Colour = TABLES[0]
    floor: Colour = (78, 76, 142)
    wall: Colour = (92, 80, 70)
    shirt: Colour = (70, 170, 235)
    ball: Colour = (250, 250, 250)
    exposure_s: float = 1 / 250
    noise: float = 2.0  # grey levels
    flicker: float = 0.0  # share of the light that follows the mains
    passer_by: bool = False
    seed: int = 0

    @classmethod
    def standard(cls, size: tuple[int, int]) -> "Look":
        camera = Camera.looking_at(
            np.array([-0.3, -4.2, 1.75]), np.array([-0.15, 0, 0.1]), 0.92 * size[0], size
        )
        return cls(camera, size)

    @classmethod
    def random(
        cls, seed: int, size: tuple[int, int], view: View = "side", side: Side | None = None
    ) -> "Look":
        """`side` puts the launcher on the left or right, which is otherwise left to chance."""
        rng = np.random.default_rng([seed, 1])
        turn, distance = (rng.uniform(*span) for span in STANDPOINTS[view])
        rise = np.radians(rng.uniform(20, 30) if view == "behind" else rng.uniform(14, 32))
        across, turn = rng.choice([-1, 1]), np.radians(turn)
        if side:
            across = 1 if side == "left" else -1
        position = distance * np.array(
            [-np.sin(turn) * np.cos(rise), across * np.cos(turn) * np.cos(rise), np.sin(rise)]
        )
        focal_px = size[0] * distance / rng.uniform(4.6, 6.0)
        camera = Camera.looking_at(position, rng.normal([-0.1, 0, 0.15], 0.08), focal_px, size)

        def near(colour: tuple[float, ...]) -> Colour:
            blue, green, red = np.clip(rng.normal(colour, 10), 0, 255).tolist()
            return blue, green, red

        return cls(
            camera,
            size,
            launcher_side="far" if view == "behind" else "right" if across < 0 else "left",
            table=near(TABLES[rng.integers(len(TABLES))]),
            floor=near(FLOORS[rng.integers(len(FLOORS))]),
            wall=near((rng.uniform(40, 185),) * 3),
            shirt=near(tuple(rng.uniform(20, 240, 3))),
            ball=near((245, 245, 245) if rng.random() < 0.65 else (45, 150, 250)),
            exposure_s=1 / rng.uniform(120, 800),
            noise=rng.uniform(0.5, 4),
            flicker=rng.uniform(0.01, 0.05) * (rng.random() < 0.25),
            passer_by=rng.random() < 0.3,
            seed=seed,
        )

    @property
    def calibration(self) -> Calibration:
        corners = self.camera.project(CORNERS_M).round(2).tolist()
        return Calibration(size=self.size, corners=corners, launcher_side=self.launcher_side)
