"""Which game is being played, and at which end the launcher stands, from how the balls are sent."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from tt_core.events import TrackerUpdate
from tt_core.table import OPPOSITE, Side
from tt_core.turning import with_launcher_at
from tt_scoring.origins import Origin, Origins, Sending
from tt_sessions.rules import Mode

Habits = dict[Origin, float]

# How each role sends balls, as the counts of a Dirichlet prior: what a camera shows of it varies by hall.
MATCH_PLAYER: Habits = {"return": 4, "answer": 0.7, "serve": 1.6, "launch": 0.02, "fresh": 0.5}
DRILL_PLAYER: Habits = {"return": 4, "answer": 1.2, "serve": 0.03, "launch": 0.02, "fresh": 0.15}
LAUNCHER: Habits = {"return": 0.1, "answer": 1, "serve": 0.05, "launch": 4, "fresh": 2.5}
FEEDER: Habits = {
    "return": 0.1,
    "answer": 1,
    "serve": 5,
    "launch": 0.2,
    "fresh": 1.5,
}  # a coach with a bucket
# For each mode: its share of the recordings, and the roles at the launcher's end and at the other.
CASTS: dict[Mode, list[tuple[float, Habits, Habits]]] = {
    "drill": [(0.96, LAUNCHER, DRILL_PLAYER), (0.04, FEEDER, DRILL_PLAYER)],
    "match": [(0.9, MATCH_PLAYER, MATCH_PLAYER)],
}


class Setup(NamedTuple):
    mode: Mode
    launcher_side: Side


class Guess:
    def __init__(self, launcher_side: Side) -> None:
        """With no play to go by, it is a drill from this end."""
        self._side = launcher_side
        self._origins, self._sent = Origins(), Counter[Sending]()

    @property
    def balls(self) -> int:
        return self._sent.total()

    def update(self, update: TrackerUpdate) -> bool:
        """Returns whether that was any evidence."""
        contacts = with_launcher_at(self._side, update).contacts if update.contacts else ()
        sent = [sending for contact in contacts if (sending := self._origins.read(contact))]
        self._sent.update(sent)
        return bool(sent)

    def shares(self, mode: Mode | None = None, side: Side | None = None) -> dict[Setup, float]:
        """The probability of each setup that agrees with what is given. A match has no launcher to place."""
        usual = side or self._side
        setups = [
            Setup("drill", usual),
            *[Setup("drill", OPPOSITE[usual])] * (not side),
            Setup("match", usual),
        ]
        setups = [setup for setup in setups if mode in (None, setup.mode)]
        nats = np.array([self._nats(setup) for setup in setups])
        return dict(zip(setups, np.exp(nats - np.logaddexp.reduce(nats)).tolist(), strict=True))

    def _nats(self, setup: Setup) -> float:
        end, nats = 1 if setup.launcher_side == self._side else -1, []
        for share, at_launcher, opposite in CASTS[setup.mode]:
            usual = {Sending(end, origin): count for origin, count in at_launcher.items()}
            usual |= {Sending(-end, origin): count for origin, count in opposite.items()}
            nats.append(
                math.log(share)
                + sum(_log_rising(usual[sending], count) for sending, count in self._sent.items())
                - _log_rising(sum(usual.values()), self.balls)
            )
        return float(np.logaddexp.reduce(nats))


def _log_rising(start: float, count: int) -> float:
    return math.lgamma(start + count) - math.lgamma(start)
