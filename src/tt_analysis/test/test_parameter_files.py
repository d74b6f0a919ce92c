"""No value in a parameter file is silently dropped."""

import pytest

from tt_analysis.parameters import PipelineParameters
from tt_core.errors import InputError


def load(folder, text):
    (folder / "params.yaml").write_text(text)
    return PipelineParameters.load(folder / "params.yaml")


def test_values_count_at_either_depth(tmp_path):
    text = (
        "/**/scoring:\n  ros__parameters:\n    player: 007\n  rounds: 010\n/**/tracker:\n  ros__parameters:\n"
    )
    rules = load(tmp_path, text).scoring
    assert (rules.player, rules.rounds) == ("007", 10)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("/**/scoring: {rounds: 2}\nscoring: {player: Ann}", "scoring is repeated"),
        ("scoring:\n  ros__parameters: {rounds: 2}\n  rounds: 3", "rounds is repeated"),
        ("/**/scoring:\n  ros__parameters:\n    player: Ann\n    rounds: 0", "line 4: scoring.rounds"),
        ("scoring:\n  ros__parameters: 3", "line 2: scoring"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        load(tmp_path, text)
