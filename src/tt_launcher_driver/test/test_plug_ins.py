"""A driver in somebody else's package, found by its entry point."""

import os
import re
import select
import subprocess
import sys
import tty
from pathlib import Path

import pytest

from tt_launcher_driver.registry import drivers

ROOT = Path(__file__).parents[3]


@pytest.fixture
def with_plug_ins(tmp_path, tt):
    """The example in the docs, and one that is broken, as pip would have installed them."""
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "launchers.md").read_text(), re.DOTALL)
    (tmp_path / "my_launcher.py").write_text(example)
    (about := tmp_path / "mine-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[tt.launchers]\nmine = my_launcher:Mine\nbroken = gone:Driver\n")
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    return lambda *arguments: tt("launcher", *arguments, env=os.environ | {"PYTHONPATH": paths})


def test_the_example_driver_throws_with_its_own_controls_and_settings(with_plug_ins, tmp_path):
    machine, port = os.openpty()
    tty.setraw(port)
    (tmp_path / "p.yaml").write_text("launcher: {mine_spin_up_s: 0.1}")
    options = ["--port", os.ttyname(port), "--set", "rpm=4000", "--params", tmp_path / "p.yaml"]
    answer = (
        "import os\nwhile data := os.read(0, 99): os.write(1, data); os.write(0, b'!' * data.count(b'?'))"
    )
    with subprocess.Popen([sys.executable, "-c", answer], stdin=machine, stdout=subprocess.PIPE) as launcher:
        result = with_plug_ins("fire", "--driver", "mine", *options)
        heard = b""
        while not heard.endswith(b"THROW\nSTOP\n") and select.select([launcher.stdout], [], [], 10)[0]:
            heard += os.read(launcher.stdout.fileno(), 999)
        launcher.kill()
    assert (result.returncode, result.stderr) == (0, "")
    assert heard.split(b"\n") == [b"?", b"STOP", b"?", b"SET 4000 0 10", b"THROW", b"STOP", b""]


def test_a_broken_driver_is_named_only_when_it_is_asked_for(with_plug_ins):
    assert "mine\n  rpm: 1000 to 6000, usually 2500\n" in with_plug_ins("list").stdout
    result = with_plug_ins("fire", "--driver", "broken")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "No module named 'gone'" in result.stderr


def test_the_wheel_and_colcon_declare_the_same_drivers():
    section = (ROOT / "pyproject.toml").read_text().partition('[project.entry-points."tt.launchers"]')[2]
    for_pip = dict(re.findall(r'(\w+) = "(.+)"', section.partition("\n\n")[0]))
    assert for_pip == {name: f"{one.__module__}:{one.__name__}" for name, one in drivers().items()} != {}
