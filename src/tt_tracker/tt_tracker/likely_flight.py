"""What a fit expects of a flight before it has looked at its sightings.

A fit has no process noise and sees both sides of a bounce, so its spreads are not the filter's.
"""

import math

import numpy as np

from tt_core.physics import DRAG_PER_M
from tt_core.table import Floats
from tt_tracker.priors import Priors
from tt_tracker.residuals import AXIAL, DRAG, KICK, TOP, VALUES, VX, VY, VZ, T, X, Z

FASTEST_MPS = 15.0  # past which the spreads grow no more
# Means and standard deviations of the place, in the air and at a bounce.
HEIGHT_M, IN_AIR_M, AT_BOUNCE_M = 0.25, (1.5, 0.5, 0.5), (3, 2, 1)
FALL_MPS, DRAG_SIGMA_PER_M, TIME_SIGMA_S = 2.5, 0.02, 10.0
# Standard deviations by axis: at rest, and more for each m/s of the ball's pace.
VELOCITY_MPS = np.array([(8, 0.7, 2.5), (0, 0.17, 0)])
SPIN_RAD_S = np.array([(30, 15, 15), (20, 9, 9)])  # top, side and axial
KICK_MPS = np.array([(0.2, 0.12, 0.12), (0.06, 0.03, 0.03)])


def prior_of(start: Floats, bounces: bool) -> Floats:
    """Means and standard deviations. A fixed value takes its mean from `start`."""
    pace_mps = min(math.hypot(start[VX], start[VY]), FASTEST_MPS)
    mean, sigma = prior = np.zeros((2, VALUES))
    mean[T], sigma[T] = start[T], TIME_SIGMA_S
    mean[Z], sigma[X : Z + 1] = (start[Z], AT_BOUNCE_M) if bounces else (HEIGHT_M, IN_AIR_M)
    mean[VZ], sigma[VX : VZ + 1] = -FALL_MPS * bounces, (1, pace_mps) @ VELOCITY_MPS
    mean[TOP], sigma[TOP : AXIAL + 1] = Priors.top_per_m * pace_mps, (1, pace_mps) @ SPIN_RAD_S
    mean[DRAG], sigma[DRAG] = DRAG_PER_M, DRAG_SIGMA_PER_M
    sigma[KICK:] = (1, pace_mps) @ KICK_MPS
    return prior
