"""What the stages hand to each other: detections, then flights and contacts."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tt_core.table import Floats, Side, Vector

Spin = Literal["top", "back", "flat"]
# A ball is first seen leaving the launcher, in a toss, or just appearing. A drop is a fall past the table's
# plane that touches nothing.
ContactKind = Literal["launch", "toss", "appear", "racket", "table", "net", "drop", "floor", "vanish"]
SLOWEST_STROKE_MPS = 0.8


@dataclass(frozen=True, slots=True)
class Detections:
    frame: int
    time_s: float
    boxes: Floats = field(default_factory=lambda: np.empty((0, 5)))  # u, v, width, height, score
    clicks_s: tuple[float, ...] = ()  # in a file's sound; each comes with a frame shortly before its own
    to_frame: Floats | None = None  # the homography from the boxes' pixels to the frame's, if they differ
    # Left, top, right and bottom of each part of the picture that something close to the lens hides.
    hidden: Floats = field(default_factory=lambda: np.empty((0, 4)))


@dataclass(frozen=True, slots=True)
class Contact:
    """Where one of a ball's flights ends or the next begins."""

    ball: int
    kind: ContactKind
    time_s: float
    place_m: Vector
    velocity_mps: Vector  # on leaving, for a ball that is first seen or is hit; otherwise on arriving
    probability: float = 1.0
    seen: bool = True  # False where it was hidden and follows from the flight
    sigma_m: Vector = (0.0, 0.0, 0.0)  # one standard deviation of the place

    @property
    def heading(self) -> int:
        """The sign of x toward which the ball goes; 0 if it is too slow for a stroke."""
        along_mps = self.velocity_mps[0]
        return 0 if abs(along_mps) < SLOWEST_STROKE_MPS else 1 if along_mps > 0 else -1


@dataclass(frozen=True, slots=True)
class Bounce:
    """A ball touching the table."""

    ball: int
    time_s: float
    x_m: float
    y_m: float
    sigma_m: tuple[float, float]  # one standard deviation of x and y
    seen: bool = True  # False where it was hidden and follows from the flight

    @classmethod
    def of(cls, contact: Contact) -> "Bounce | None":
        """If the contact is more probably a bounce on the table than not."""
        if contact.kind != "table" or contact.probability < 0.5:
            return None
        return cls(contact.ball, contact.time_s, *contact.place_m[:2], contact.sigma_m[:2], contact.seen)

    def is_same(self, other: "Bounce") -> bool:
        """A track that broke can give one bounce twice: inferred from its start, and seen from its end."""
        apart_m = math.dist((self.x_m, self.y_m), (other.x_m, other.y_m))
        return abs(self.time_s - other.time_s) < 0.04 and apart_m < 0.3


@dataclass(frozen=True, slots=True)
class Flight:
    """One ball in free flight, from one contact or first sighting to the next or the last."""

    ball: int
    begins: Literal["unknown", "bounce", "hit", "net"]
    sightings: Floats  # rows of frame, time_s, u, v
    path: Floats  # rows of time_s, x_m, y_m, z_m from end to end
    velocity_mps: Vector = (0.0, 0.0, 0.0)  # at the start of the path
    spin: Spin | None = None
    bounce: Bounce | None = None  # the one that ends it
    ends_at_net: bool = False

    @property
    def start_s(self) -> float:
        return float(self.path[0, 0])

    @property
    def end_s(self) -> float:
        return float(self.path[-1, 0])

    @property
    def is_feed(self) -> bool:
        """Whether it sets off toward the player, briskly, from the launcher's side of the net."""
        if self.begins == "net" or self.velocity_mps[0] > -1.5:
            return False
        crosses_briskly = self.path[0, 1] > -0.3 and self.velocity_mps[0] < -3.0
        return bool((self.path[0, 1] > 0.15 or crosses_briskly) and self.path[:, 3].max() > 0.1)

    def places_m(self, times_s: Floats) -> Floats:
        return np.column_stack([np.interp(times_s, self.path[:, 0], axis) for axis in self.path.T[1:]])

    def at_net(self) -> Floats | None:
        return self.at_plane(0.0)

    def at_plane(self, x_m: float) -> Floats | None:
        """The row of `path` at which the ball first crosses this plane."""
        past_m = self.path[:, 1] - x_m
        crossings = np.flatnonzero(past_m[:-1] * past_m[1:] < 0)
        if not len(crossings):
            return None
        before, after = self.path[crossings[0]], self.path[crossings[0] + 1]
        return before + (after - before) * (before[1] - x_m) / (before[1] - after[1])


@dataclass(frozen=True, slots=True)
class Prediction:
    """When and where a ball will meet a plane."""

    time_s: float
    sigma_s: float
    place_m: Vector
    velocity_mps: Vector  # on arriving
    covariance: Floats  # 3x3, of the place; it has no spread across the plane


@dataclass(frozen=True, slots=True)
class BallState:
    """A ball in flight, as far as the frames up to now tell. Later frames may tell otherwise."""

    ball: int  # as in its contacts
    time_s: float
    place_m: Vector
    velocity_mps: Vector
    spin_rad_s: Vector
    covariance: Floats  # 9x9, of the place, velocity and spin
    probability: float  # that it is a ball in flight
    seen_s: float  # its last sighting
    bounce: Prediction | None  # its next on the table
    crossing: Prediction | None  # of the end line ahead of it


@dataclass(frozen=True, slots=True)
class TrackerUpdate:
    """What the tracker concluded from one frame."""

    time_s: float
    settled_s: float  # no contact still to come is earlier
    flights: tuple[Flight, ...] = ()
    interrupted: bool = False  # nothing was seen for a while after `settled_s`
    contacts: tuple[Contact, ...] = ()  # each ball's are in the order of time
    launcher_side: Side | None = None  # the end at +x
