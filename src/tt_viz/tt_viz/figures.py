"""The numbers behind a report's tables and charts."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from tt_core.calls import Shot
from tt_core.table import HALF_LENGTH_M, HALF_WIDTH_M
from tt_sessions.session import Session

Place = tuple[float, float]


@dataclass(frozen=True)
class Zone:
    x_m: float  # its corner with the lowest x and y
    y_m: float
    count: int
    share: float | None


def _cell(place: Place) -> tuple[int, int]:
    """Each half is two zones deep and three wide."""
    depth = min(int(abs(place[0]) / HALF_LENGTH_M * 2), 1)
    return depth, min(max(int((place[1] / HALF_WIDTH_M + 1) * 1.5), 0), 2)


def zone_name(place: Place) -> str:
    """As the player who hit the ball there sees it."""
    depth, across = _cell(place if place[0] > 0 else (place[0], -place[1]))
    return f"{('short', 'deep')[depth]} {('right', 'middle', 'left')[across]}"


def zones(half: int, hits: list[Place], tries: list[Place] | None = None) -> list[Zone]:
    """Each zone's share of all `hits`, or, given `tries`, of the tries in that zone."""
    hit, tried = Counter(map(_cell, hits)), Counter(map(_cell, tries or []))
    found = []
    for depth, across in np.ndindex(2, 3):
        whole = len(hits) if tries is None else tried[depth, across]
        x_m = (depth if half > 0 else -depth - 1) * HALF_LENGTH_M / 2
        share = hit[depth, across] / whole if whole else None
        count = hit[depth, across] if tries is None else whole
        found.append(Zone(x_m, (across / 1.5 - 1) * HALF_WIDTH_M, count, share))
    return found


def histogram(values: list[float], step: float) -> list[tuple[float, int]]:
    """Each bin's lower edge and count, with no more than 14 bins."""
    if not values:
        return []
    while (max(values) - min(values)) / step > 13:
        step *= 2
    bins = Counter(int(value // step) for value in values)
    return [(index * step, bins[index]) for index in range(min(bins), max(bins) + 1)]


@dataclass(frozen=True)
class DrillFigures:
    shots: list[Shot]

    @property
    def valid_share(self) -> float | None:
        return sum(shot.outcome == "valid" for shot in self.shots) / len(self.shots) if self.shots else None

    @property
    def landings(self) -> list[Place]:
        return [
            s.landing_m for s in self.shots if s.landing_m and s.outcome == "valid" and s.landing_m[0] > 0
        ]

    @property
    def speeds(self) -> list[float]:
        return [shot.speed_mps for shot in self.shots if shot.speed_mps is not None]

    @property
    def clearances_cm(self) -> list[float]:
        return [100 * shot.net_clearance_m for shot in self.shots if shot.net_clearance_m is not None]

    @property
    def feed_zones(self) -> list[Zone]:
        fed = [(shot.feed_landing_m, shot.outcome) for shot in self.shots if shot.feed_landing_m]
        return zones(-1, [place for place, outcome in fed if outcome == "valid"], [place for place, _ in fed])


@dataclass
class PlayerFigures:
    name: str
    points: int = 0
    landings: list[Place] = field(default_factory=list)  # turned so that they play toward +x
    speeds: list[float] = field(default_factory=list)
    errors: Counter[str | None] = field(default_factory=Counter)
    rallies_won: list[float] = field(default_factory=list)  # their lengths in strokes


def players(session: Session) -> list[PlayerFigures]:
    both = [PlayerFigures(session.rules.player), PlayerFigures(session.rules.opponent)]
    for rally in (rally for match in session.matches for rally in match.rallies):
        point, winner = rally.point, rally.winner
        both[winner].points += 1
        both[winner].rallies_won += [len(point.strokes)] if point.strokes else []
        both[1 - winner].errors[point.cause] += 1
        for stroke in point.strokes:
            striker = both[rally.ends.index(stroke.end)]
            striker.speeds += [stroke.speed_mps] if stroke.speed_mps else []
            if stroke.landing_m:
                x_m, y_m = stroke.landing_m
                striker.landings.append((abs(x_m), y_m if x_m > 0 else -y_m))
    return both
