"""Drill files as coaches type them, and files of version 1."""

import numpy as np
import pytest

from tt_core.errors import InputError
from tt_core.files import read_model
from tt_drills.aim import AimFile
from tt_drills.drills import Drill, Feed, Target, load_drill


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "drill.yaml").write_text(text)
        return load_drill(str(tmp_path / "drill.yaml"), {})

    return load


def test_decimal_commas_and_capitals_are_taken_everywhere(load):
    typed = load(
        "name: 2026-11-31\nfeeds_per_minute: 37,5\ncount: 024\norder: Adaptive\nsuccess: 0,65\n"
        "feeds:\n- side: -0,2\n  scatter_m: 0,05\ntarget:\n  depth: LONG\n  radius_m: 0,25\n"
    )
    assert typed == Drill(
        name="2026-11-31",
        feeds_per_minute=37.5,
        count=24,
        order="adaptive",
        success=0.65,
        feeds=[Feed(side=-0.2, scatter_m=0.05)],
        target=Target(depth=1.1, radius_m=0.25),
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("feeds:\n- spin: top\n  speed: slow\n  spin: back\n", "line 4: `spin` is repeated"),
        ("feeds: [{}]\ncount: 1,000\n", "line 2: count"),
    ],
)
def test_nothing_is_dropped_or_guessed(load, text, complaint):
    with pytest.raises(InputError, match=complaint):
        load(text)


def test_a_version_1_drill_loads(load):
    drill = load(
        "format_version: 1\nname: Two and one\nfeeds_per_minute: 45\ncount: 30\nfeeds:\n"
        "  - {side: backhand, depth: long, spin: none}\n"
        "  - {side: wide forehand, depth: medium, speed: fast, scatter_m: 0.1}\n"
        "target: {side: forehand, depth: long, radius_m: 0.3}\n"
    )
    assert drill.feeds == [Feed(side=-0.42, depth=1.1), Feed(side=0.6, speed=7.8, scatter_m=0.1)]
    assert (drill.count, drill.target) == (30, Target(side=0.42, depth=1.1))


def test_a_version_1_aim_file_loads(tmp_path):
    values = [10.5, 2.0, 0.1, 0.45, -0.01, 0.35, 300.0, 1.5, 0.0, 0.3, 0.0, 0.12]
    covariance = ", ".join("2.0e-05" if one else "0.0" for one in np.eye(12).ravel())
    (tmp_path / "aim.yaml").write_text(f"format_version: 1\nvalues: {values}\ncovariance: [{covariance}]\n")
    stored = read_model(tmp_path / "aim.yaml", AimFile, "aim file")
    assert (stored.values, stored.covariance[13]) == (values, 2e-5)
