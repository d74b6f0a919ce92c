"""A call is only as sure as the view of its ending."""

import numpy as np
import pytest

from tt_core.calibration import Calibration
from tt_core.events import Contact, Detections, TrackerUpdate
from tt_scoring.keeper import Keeper
from tt_sessions.rules import Rules
from tt_sessions.session import Session

TABLE = Calibration(size=(1280, 720), corners=((330, 330), (950, 330), (1060, 480), (220, 480)))
# Kind, time, place along the table and speed along it.
FEED = [("launch", 1.0, 1.4, -6), ("table", 1.4, -0.9, -4)]
LOST = [*FEED, ("vanish", 1.5, -1.3, -4)]
FLIES_BY = [*FEED, ("drop", 1.8, -2.2, -3), ("floor", 2.0, -2.7, -3), ("vanish", 2.1, -2.8, -2)]
LANDS = [*FEED, ("racket", 1.65, -1.6, 7), ("table", 2.05, 0.9, 5), ("vanish", 2.2, 1.5, 4)]
NETTED = [*FEED, ("racket", 1.65, -1.6, 7), ("net", 1.9, 0.0, 6), ("table", 2.1, -0.2, -0.5)]


def called(rows, hidden_m):
    """With someone in front of the stretch `hidden_m` of the table's length throughout."""
    keeper = Keeper(Session(table=TABLE, rules=Rules(mode="drill")))
    left, right = TABLE.to_picture(np.outer(hidden_m, [1, 0, 0]))[:, 0]
    for frame in range(120):
        keeper.cover.add(Detections(frame, frame / 30, hidden=np.array([[left, 0, right, 720]])))
    heights_m = {"table": 0.02, "drop": 0.02, "floor": -0.74, "net": 0.1}
    contacts = tuple(
        Contact(1, kind, time_s, (x_m, 0, heights_m.get(kind, 0.3)), (mps, 0, -2), sigma_m=(0.01,) * 3)
        for kind, time_s, x_m, mps in rows
    )
    keeper.update(TrackerUpdate(9.0, 9.0, contacts=contacts))
    session = keeper.session
    return [(shot.outcome, shot.unsure) for shot in session.shots] + [void.reason for void in session.voids]


@pytest.mark.parametrize(
    ("rows", "hidden_m", "expected"),
    [
        (LOST, (0.2, 1.2), ("miss", False)),
        (LOST, (-2.2, -1.4), "lost"),
        (FLIES_BY, (0.2, 1.2), ("miss", False)),
        (FLIES_BY, (-1.9, -1.3), ("miss", True)),
        (LANDS, (-1.9, -0.4), ("valid", False)),
        (NETTED, (0.6, 1.4), ("incorrect_landing", False)),
        (NETTED, (-1.2, -0.5), ("incorrect_landing", True)),
    ],
)
def test_only_what_was_hidden_is_doubted(rows, hidden_m, expected):
    assert called(rows, hidden_m) == [expected]
