"""How a ball flies and bounces. Vectors are tuples here, which Numba keeps in registers."""

import math

from tt_core.kernel import kernel
from tt_core.table import BALL_RADIUS_M, Vector

GRAVITY_MPS2 = 9.81
DRAG_PER_M = 0.14  # deceleration over speed squared: 40 mm, 2.7 g and a drag coefficient of 0.5
MAGNUS = 0.004  # acceleration over the cross product of spin (rad/s) and velocity
TABLE_FRICTION = 0.25
STEP_S = 0.02


@kernel
def _ahead(start: Vector, rate: Vector, seconds: float) -> Vector:
    return start[0] + rate[0] * seconds, start[1] + rate[1] * seconds, start[2] + rate[2] * seconds


@kernel
def _acceleration(v: Vector, spin: Vector, drag: float) -> Vector:
    slowing = drag * math.sqrt(v[0] ** 2 + v[1] ** 2 + v[2] ** 2)
    return (
        MAGNUS * (spin[1] * v[2] - spin[2] * v[1]) - slowing * v[0],
        MAGNUS * (spin[2] * v[0] - spin[0] * v[2]) - slowing * v[1],
        MAGNUS * (spin[0] * v[1] - spin[1] * v[0]) - slowing * v[2] - GRAVITY_MPS2,
    )


@kernel
def fly(
    position: Vector, velocity: Vector, spin: Vector, drag: float, seconds: float
) -> tuple[Vector, Vector]:
    """Position and velocity after `seconds` of free flight, which may be negative."""
    steps = int(abs(seconds) / STEP_S) + 1 if abs(seconds) < 4 else 200
    step = seconds / steps
    for _ in range(steps):
        halfway = _ahead(velocity, _acceleration(velocity, spin, drag), step / 2)
        position = _ahead(position, halfway, step)
        velocity = _ahead(velocity, _acceleration(halfway, spin, drag), step)
    return position, velocity


@kernel
def rebound(velocity: Vector, spin: Vector) -> tuple[Vector, Vector]:
    """Velocity and spin after a level surface, on which a hollow ball slides until it rolls."""
    impact = abs(velocity[2])
    restitution = max(0.96 - 0.02 * impact, 0.6)
    slip_x, slip_y = velocity[0] - BALL_RADIUS_M * spin[1], velocity[1] + BALL_RADIUS_M * spin[0]
    slip = math.sqrt(slip_x**2 + slip_y**2) + 1e-9
    grip = min(TABLE_FRICTION * (1 + restitution) * impact / slip, 0.4)
    twist = 1.5 * grip / BALL_RADIUS_M
    return (
        (velocity[0] - grip * slip_x, velocity[1] - grip * slip_y, restitution * impact),
        (spin[0] - twist * slip_y, spin[1] + twist * slip_x, spin[2]),
    )


@kernel
def spin_vector(velocity: Vector, top: float, side: float, axial: float) -> Vector:
    """Spin in the table frame from its parts as a player names them, in rad/s."""
    speed = math.sqrt(velocity[0] ** 2 + velocity[1] ** 2) + 1e-9
    along_x, along_y = velocity[0] / speed, velocity[1] / speed
    return axial * along_x - top * along_y, axial * along_y + top * along_x, side


@kernel
def velocity_to(
    start: Vector, target: Vector, seconds: float, top: float, side: float, drag: float
) -> Vector:
    """The velocity that takes a ball with this spin to `target` in `seconds`."""
    velocity = _ahead((0.0, 0.0, 0.0), _ahead(target, start, -1.0), 1 / seconds)
    for _ in range(14):
        reached, _ = fly(start, velocity, spin_vector(velocity, top, side, 0.0), drag, seconds)
        velocity = _ahead(velocity, _ahead(target, reached, -1.0), 1.15 / seconds)
    return velocity


@kernel
def fly_to_plane(
    position: Vector, velocity: Vector, spin: Vector, drag: float, x_m: float
) -> tuple[float, Vector, Vector]:
    """Time, position and velocity where free flight reaches the plane `x_m`."""
    elapsed = 0.0
    for _ in range(5):
        step = min(max((x_m - position[0]) / velocity[0], -1.0), 1.0)
        position, velocity = fly(position, velocity, spin, drag, step)
        elapsed += step
    return elapsed, position, velocity
