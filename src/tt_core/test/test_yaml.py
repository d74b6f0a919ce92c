"""Users' YAML files give what was typed, or one line that says where the mistake is."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_core.files import read_model, read_yaml
from tt_core.settings import Settings
from tt_core.yaml_document import YamlDocument

TABLE = "size: [1920, 1080]\ncorners: [[1400, 480], [420, 500], [250, 700], [1690, 640]]\n"


class Form(Settings):
    name: str = ""
    count: int = 0
    share: float = 0.0
    wanted: bool = False


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file.yaml").write_text(text, "utf-8")
        return tmp_path / "file.yaml"

    return save


@pytest.mark.parametrize(
    "name", ["2026-13-01", "2026-05-04", "No", "true", "007", "1.10", "1e3", "12:30", "0x1F", "=", "nan", "5"]
)
def test_a_name_stays_as_typed(saved, name):
    assert read_model(saved(f"name: {name}"), Form, "form").name == name


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("count: 012", 12),
        ("count: 09", 9),
        ("count: 1_000", 1000),
        ("share: 1e-3", 0.001),
        ("share: .50", 0.5),
        ("share: 0.", 0.0),
        ("share: +2", 2.0),
        ("wanted: yes", True),
        ("wanted: True", True),
        ("wanted: off", False),
    ],
)
def test_a_value_takes_its_fields_type(saved, line, value):
    assert getattr(read_model(saved(line), Form, "form"), line.partition(":")[0]) == value


def test_choices_take_any_case_and_text_may_be_blank(saved):
    assert Calibration.load(saved(f'{TABLE}launcher_side: Left\nformat_version: "1"')).launcher_side == "left"
    assert read_model(saved("name:\ncount: 2"), Form, "form") == Form(count=2)


def test_aliases_and_merges_work(saved):
    content = read_yaml(saved("a: &usual {x: 1, y: 2.5}\nb: {<<: *usual, x: 3}\nc: *usual"), "form")
    assert content == {"a": {"x": 1, "y": 2.5}, "b": {"x": 3, "y": 2.5}, "c": {"x": 1, "y": 2.5}}


def doubled(first, pattern):
    return f"k0: &k0 {first}\n" + "".join(
        f"k{level}: &k{level} " + pattern.replace("*", f"*k{level - 1}") + "\n" for level in range(1, 60)
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("count: 1\nname: a\ncount: 2", "line 3: `count` is repeated; it is also on line 1"),
        ("a: &a {x: 1}\nb:\n  <<: *a\n  y: 1\n  y: 2", "line 5: `y` is repeated"),
        ("{share: 0,5}", "line 1: between braces a comma"),
        ("name: a\ncount: 1:30", "line 2: count"),
        ("count: true", "line 1: count"),
        ("share: .nan", "line 1: share"),
        ("[[a]]: 1", "a name is expected"),
        ("name: !!python/name:os.getcwd", "line 1"),
        ("count: 1\n---\ncount: 2", "line 2"),
        ("name: &me [*me]", "contains itself"),
        pytest.param(doubled("[a]", "[*, *]"), "aliases written out", id="aliases"),
        pytest.param(doubled("{a: 1}", "{<<: [*, *]}"), "aliases written out", id="merges"),
        pytest.param(f"a: &a {'x' * 5000}\nname: [{'*a, ' * 300}]", "aliases written out", id="long"),
        pytest.param("- " * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (2**20 + 1), "larger than 1 MB", id="large"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(saved, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_model(saved(text), Form, "form")


@given(st.text("ab01 \n\t-:,[]{}&*!?<|>'\"#%.", max_size=25))
def test_any_text_is_read_or_refused(text):
    try:
        content = YamlDocument(text.encode(), "form").content
    except InputError as error:
        assert str(error).startswith("form")
    else:
        assert YamlDocument(json.dumps(str(content)).encode(), "form").content == str(content)


def test_a_version_1_table_file_loads(saved):
    lens = "lens:\n  matrix: [1500.0, 0.0, 959.5, 0.0, 1500.0, 539.5, 0.0, 0.0, 1.0]\n"
    lens += "  distortion: [-0.1, 1.0e-05, 0.0, 0.0, 0.0]\n  fisheye: false\n"
    table = Calibration.load(saved(f"format_version: 1\n{TABLE}launcher_side: left\n{lens}"))
    assert (table.corners[3], table.lens.distortion[1], table.lens.fisheye) == ((1690, 640), 1e-5, False)
    assert table.camera.position_m[2] > 0


@pytest.mark.parametrize(
    "lens",
    [
        "matrix: [0, 0, 960, 0, 0, 540, 0, 0, 1]",
        "matrix: [1500, 0, 960, 0, -1500, 540, 0, 0, 1]",
        "matrix: [1500, 0, 960, 0, 1500, 540, 0, 0, 0]",
        "matrix: [1500, 0, 0, 0, 1500, 0, 960, 540, 1]",
        "matrix: [1500, 0, 1e300, 0, 1500, 540, 0, 0, 1]",
        "matrix: [1e-300, 0, 960, 0, 1e-300, 540, 0, 0, 1]",
        "matrix: [1500, 0, 960, 0, 1500, 540, 0, 0, 1], distortion: [0.1, 0.2]",
        "matrix: [1500, 0, 960, 0, 1500, 540, 0, 0, 1], distortion: [0, 0, 1e300, 0]",
        "matrix: [1500, 0, 960, 0, 1500, 540, 0, 0, 1], distortion: [0, 0, 0, 0, 0], fisheye: true",
    ],
)
def test_an_impossible_lens_is_named(saved, lens):
    with pytest.raises(InputError, match="lens"):
        _ = Calibration.load(saved(f"{TABLE}lens: {{{lens}}}")).camera
