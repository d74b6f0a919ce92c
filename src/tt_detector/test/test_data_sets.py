import cv2
import numpy as np
import pytest

from tt_core.errors import InputError
from tt_detector.training.stills import read_stills

BALL = [[149.5, 49.5, 4, 4]]


def data_set(folder, description, ball=1):
    """One picture with a small ball, and a large player in each other class."""
    for part in ("images", "labels"):
        (folder / "train" / part).mkdir(parents=True)
    cv2.imwrite(str(folder / "train/images/a.png"), np.zeros((100, 200, 3), np.uint8))
    rows = [f"{kind} 0.75 0.5 0.02 0.04" if kind == ball else f"{kind} 0.2 0.5 0.2 0.8" for kind in range(3)]
    (folder / "train/labels/a.txt").write_text("\n".join(rows))
    if description is not None:
        (folder / "data.yaml").write_text(description)
    return folder


@pytest.mark.parametrize("inside", ["", "train", "train/images"])
@pytest.mark.parametrize(
    "description",
    [
        "nc: 3\nnames: ['player', 'ball', 'table']",
        "names:\n  0: ball boy\n  1: Ping-Pong Balls\n  2: table",
        "\ufeffnames:\r\n- '0'\r\n- tt_ball\r\n- ball-machine\r\n",
    ],
)
def test_the_description_names_the_ball(tmp_path, description, inside):
    assert read_stills(data_set(tmp_path, description) / inside)[0].balls.tolist() == BALL


def test_each_set_in_a_folder_has_its_own_classes(tmp_path):
    data_set(tmp_path / "a", "names: [player, net, ball]", ball=2)
    data_set(tmp_path / "b", "names: [pelota]", ball=0)
    data_set(tmp_path / "c", None, ball=0)
    assert [still.balls.tolist() for still in read_stills(tmp_path)] == [BALL] * 3


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("names: [player, white ball, orange ball]", "1 white ball, 2 orange ball"),
        ("names: [spieler, kugel, tisch]", "0 spieler, 1 kugel, 2 tisch"),
        ("nc: 3", "names"),
        ("", "names"),
        ("names: [player]", "40% of the picture"),
        (None, "40% of the picture"),
    ],
)
def test_a_doubtful_class_is_refused_until_it_is_given(tmp_path, description, cause):
    with pytest.raises(InputError, match=f"{cause}.*--ball-class"):
        read_stills(data_set(tmp_path, description))
    assert read_stills(tmp_path, 1)[0].balls.tolist() == BALL
