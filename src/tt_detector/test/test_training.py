import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from tt_detector import runtime  # noqa: E402
from tt_detector.training import recipe  # noqa: E402
from tt_detector.training.examples import render_sheet  # noqa: E402
from tt_detector.training.loss import ciou  # noqa: E402
from tt_detector.training.props import Props  # noqa: E402
from tt_detector.training.stills import read_stills  # noqa: E402
from tt_detector.training.yolov7 import SCALES, YoloV7  # noqa: E402

PROPS = Props([np.full((720, 1280, 3), 90, np.uint8)], [])


def test_the_full_scale_is_the_papers_size():
    assert sum(values.numel() for values in YoloV7(SCALES["full"]).parameters()) == pytest.approx(
        36.5e6, rel=0.02
    )


def test_ciou_is_one_for_equal_boxes_and_falls_with_distance():
    boxes = torch.tensor([[0.0, 0, 4, 4], [2, 0, 4, 4], [9, 0, 4, 4]])
    assert ciou(boxes[:1].expand(3, 4), boxes).tolist() == pytest.approx(
        [1, 1 / 3 - 4 / 52, -81 / 185], abs=1e-5
    )


def test_pytorch_and_onnx_runtime_agree_on_the_shipped_weights():
    crops = render_sheet(PROPS, 1).crops
    expected = runtime.onnx_judge(runtime.open_model(runtime.SHIPPED_MODEL))(crops)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    assert np.allclose(runtime.torch_judge(runtime.SHIPPED_MODEL, device)(crops), expected, atol=0.05)


def test_fine_tuning_learns_a_ball_that_the_shipped_weights_reject(tmp_path):
    for folder in ("images", "labels"):
        (tmp_path / folder).mkdir()
    for index in range(4):
        picture = cv2.circle(
            np.full((200, 200, 3), 140, np.uint8), (60 + 20 * index, 100), 3, (200, 60, 10), -1
        )
        cv2.imwrite(str(tmp_path / "images" / f"{index}.png"), picture)
        (tmp_path / "labels" / f"{index}.txt").write_text(
            f"0 {(60.5 + 20 * index) / 200} 0.5025 0.035 0.035\r\n"
        )
    own = recipe.from_stills(read_stills(tmp_path))
    recipe.train(
        PROPS, own, runtime.SHIPPED_MODEL, tmp_path / "m.onnx", recipe.Schedule(3, 45, 3e-3), lambda *_: None
    )
    before, after = (
        runtime.onnx_judge(runtime.open_model(path))(own[0].crops)[..., 4].max(1).mean()
        for path in (runtime.SHIPPED_MODEL, tmp_path / "m.onnx")
    )
    assert before < 0 < after
