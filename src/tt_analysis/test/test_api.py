"""The Python API, as its page shows it."""

import re
import sys
from pathlib import Path

import pytest

from tt_analysis import InputError, analyze

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_pages_examples_give_the_true_play_without_ros(clip, tmp_path, monkeypatch):
    (tmp_path / "practice.mp4").symlink_to(clip.path)
    monkeypatch.chdir(tmp_path)
    for name in ("rclpy", "tt_msgs"):
        monkeypatch.setitem(sys.modules, name, None)
    first, *rest = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    shown = {}
    exec(first, shown)
    assert tuple(shot.outcome for shot in shown["session"].shots) == clip.outcomes
    assert [path.name for path in tmp_path.iterdir()] == ["practice.mp4"]

    exec("".join(rest), shown)
    stored = shown["stored"]
    assert tuple(shot.outcome for shot in stored.shots) == clip.outcomes
    assert (stored.rules.player, stored.rules.rounds) == ("Kim", 5)
    for true in clip.world.shots:
        assert any(
            one.place_m[:2] == pytest.approx(true.feed_landing_m, abs=0.05) for one in shown["bounces"]
        )
    assert sum(one.is_feed and one.begins == "unknown" for one in shown["flights"]) == len(clip.outcomes)


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("gone.mp4", {}, "gone.mp4 does not exist"),
        ("rtsp://ann:hush@camera/a", {}, "^a stream is not a recording"),
        (".", {}, "2 recordings"),
        ("a.mp4", {"video": True}, "needs an output folder"),
        ("a.mp4", {"mode": "tennis"}, "scoring.mode"),
        ("a.mp4", {"corners": [(1, 2), (3, 4)]}, "eight numbers"),
        ("a.mp4", {"parameters": {"traker": {"noise_balls": 1}}}, "traker"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(clip, tmp_path, monkeypatch, source, options, cause):
    monkeypatch.chdir(tmp_path)
    for name in ("a.mp4", "b.mp4"):
        Path(name).symlink_to(clip.path)
    with pytest.raises(InputError, match=cause):
        analyze(source, **options)
    assert len(list(tmp_path.iterdir())) == 2
