"""The paper's bounce rule, kept to measure against: the ball leaves its parabola in the picture."""

from collections import defaultdict

import numpy as np

from tt_core.calibration import Calibration
from tt_core.events import Flight
from tt_core.table import Floats, inside_by_m

FITTED = 5  # sightings
LEAVES_PX = 0.003  # of the picture's width


def paper_bounces(flights: list[Flight], table: Calibration) -> Floats:
    """Rows of time, x and y. It is given our tracks, and places a bounce midway between two frames."""
    tracks: dict[int, list[list[float]]] = defaultdict(list)
    for flight in flights:
        tracks[flight.ball] += flight.sightings[:, 1:].tolist()
    found = []
    for sightings in tracks.values():
        rows, start = np.array(sorted(sightings)), 0
        for index in range(len(rows)):
            recent = rows[max(start, index - FITTED) : index]
            if len(set(recent[:, 0])) < 3:
                continue
            expected_v = np.polyfit(recent[:, 0] - rows[index, 0], recent[:, 2], 2)[-1]
            if expected_v - rows[index, 2] > LEAVES_PX * table.size[0]:
                time_s, *pixel = (rows[index - 1] + rows[index]) / 2
                x_m, y_m, _ = table.camera.on_plane(table.undistort(np.array(pixel)), 0.0)
                found += [(time_s, x_m, y_m)] if inside_by_m(x_m, y_m) > 0 else []
                start = index
    return np.reshape(found, (-1, 3))
