"""The same play with the other end of the table as the launcher's: x and y change sign."""

from dataclasses import replace

import numpy as np

from tt_core.events import BallState, Contact, Flight, Prediction, TrackerUpdate
from tt_core.table import OPPOSITE, Side, Vector

SIGNS = np.array([-1.0, -1.0, 1.0])


def _vector(values: Vector) -> Vector:
    return -values[0], -values[1], values[2]


def _contact(one: Contact) -> Contact:
    return replace(one, place_m=_vector(one.place_m), velocity_mps=_vector(one.velocity_mps))


def _flight(one: Flight) -> Flight:
    bounce = one.bounce and replace(one.bounce, x_m=-one.bounce.x_m, y_m=-one.bounce.y_m)
    return replace(one, path=one.path * [1, *SIGNS], velocity_mps=_vector(one.velocity_mps), bounce=bounce)


def _prediction(one: Prediction | None) -> Prediction | None:
    return one and replace(
        one,
        place_m=_vector(one.place_m),
        velocity_mps=_vector(one.velocity_mps),
        covariance=one.covariance * np.outer(SIGNS, SIGNS),
    )


def turned_state(one: BallState) -> BallState:
    signs = np.tile(SIGNS, 3)
    return replace(
        one,
        place_m=_vector(one.place_m),
        velocity_mps=_vector(one.velocity_mps),
        spin_rad_s=_vector(one.spin_rad_s),
        covariance=one.covariance * np.outer(signs, signs),
        bounce=_prediction(one.bounce),
        crossing=_prediction(one.crossing),
    )


def with_launcher_at(side: Side, update: TrackerUpdate) -> TrackerUpdate:
    """The update, turned if it has the launcher at the opposite end."""
    if update.launcher_side != OPPOSITE[side]:
        return update
    return replace(
        update,
        flights=tuple(map(_flight, update.flights)),
        contacts=tuple(map(_contact, update.contacts)),
        launcher_side=side,
    )
