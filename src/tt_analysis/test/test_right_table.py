import cv2
import numpy as np
import pytest

from tt_analysis import analyze
from tt_analysis.right_table import table_in_play
from tt_core.encode import write_video
from tt_core.events import Bounce, Flight, TrackerUpdate
from tt_core.frame import Frame

TIMES_S = np.linspace(0, 0.4, 21)
PATH = np.column_stack([TIMES_S, 1.05 - 5 * TIMES_S, 0 * TIMES_S, 4.9 * (0.16 - TIMES_S**2)])
FLIGHT = Flight(1, "hit", np.zeros((21, 4)), PATH, bounce=Bounce(1, 0.4, -1.0, 0.0, (0.01, 0.01)))


@pytest.mark.parametrize(
    ("ours_s", "theirs_s", "taken"),
    [(3, 1, "ours"), (90, 1, "ours"), (None, 50, "theirs"), (None, None, "ours")],
)
def test_only_a_table_without_any_flight_gives_way(ours_s, theirs_s, taken):
    def track(table):
        flight_s = {"ours": ours_s, "theirs": theirs_s}[table]
        return (TrackerUpdate(second, second, (FLIGHT,) * (second == flight_s)) for second in range(100))

    table, tracked = table_in_play("ours", track("ours"), track, ["theirs"])
    assert table == taken
    assert [update.time_s for update in tracked] == list(range(100))


def test_an_idle_table_in_the_foreground_gives_way_to_the_one_in_play(clip, tmp_path):
    idle = cv2.resize(next(clip.frames()).to_bgr()[130:], None, fx=1.1, fy=1.1)[:252, 32:672]
    frames = (
        Frame.from_bgr(one.index, one.time_s, np.vstack([one.to_bgr()[60:266], idle]))
        for one in clip.frames(30)
    )
    write_video(frames, tmp_path / "two.mp4", "ultrafast")
    session = analyze(tmp_path / "two.mp4")
    assert tuple(shot.outcome for shot in session.shots) == clip.outcomes
    assert any("the one in play was taken" in note for note in session.notes)
