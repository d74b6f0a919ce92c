"""Each export holds one ball at (324, 332), 10 x 13, in its 640 x 640 input."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from scipy.special import logit

from tt_core.errors import InputError
from tt_core.frame import Frame
from tt_detector.detector import Model
from tt_detector.settings import DetectorSettings
from tt_sim.look import Look


def raw_heads(classes, ball):
    heads = [np.full((1, 3, 640 // stride, 640 // stride, 5 + classes), -9.0) for stride in (8, 16, 32)]
    # The released weights, tiny ones too, have a first anchor of 12 x 16; the tiny config has 10 x 13.
    anchor = (12, 16) if classes == 80 else (10, 13)
    heads[0][0, 0, 41, 40, :5] = 0, 0, *logit(np.sqrt(np.divide((10, 13), anchor)) / 2), 9
    heads[0][0, 0, 41, 40, 5 + ball] = 9 if classes > 1 else -9
    return heads


def grid(classes, ball):
    rows = np.zeros((1, 3, 5 + classes))
    rows[0, :2, :5] = [324, 332, 10, 13, 0.99], [325, 332, 10, 13, 0.7]
    rows[0, :2, 5 + ball] = classes > 1
    if classes > 1:
        rows[0, 2, :6] = 100, 300, 12, 12, 0.99, 1  # a person
    return [rows]


def end_to_end(classes, ball):
    person = [[0, 50, 200, 150, 450, 0, 0.9]] * (classes > 1)
    return [np.array([[0, 319, 325.5, 329, 338.5, ball, 0.99], *person])]


@pytest.mark.parametrize("layout", [raw_heads, grid, end_to_end])
@pytest.mark.parametrize(("classes", "ball"), [(1, 0), (80, 32)])
def test_each_layout_gives_the_ball_in_picture_pixels(tmp_path, layout, classes, ball):
    outputs = {f"out{index}": values.astype(np.float32) for index, values in enumerate(layout(classes, ball))}
    graph = helper.make_graph(
        [
            helper.make_node("Constant", [], [name], value=numpy_helper.from_array(values))
            for name, values in outputs.items()
        ],
        "export",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, 640, 640])],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, values.shape)
            for name, values in outputs.items()
        ],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]),
        tmp_path / "m.onnx",
    )
    detector = Model(DetectorSettings(model=str(tmp_path / "m.onnx"))).detector(
        Look.standard((1280, 720)).calibration
    )
    boxes = detector.update(Frame.from_bgr(0, 0.0, np.zeros((720, 1280, 3), np.uint8))).boxes
    assert boxes[:, :4].tolist() == [[647.5, 383.5, 20, 26]]


def test_an_export_for_tensorrt_is_refused_with_the_missing_option(tmp_path):
    graph = helper.make_graph(
        [helper.make_node("EfficientNMS_TRT", ["images"], ["num_dets"], domain="TRT")],
        "export",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, [1, 3, 640, 640])],
        [helper.make_tensor_value_info("num_dets", TensorProto.INT32, [1, 1])],
    )
    opsets = [helper.make_opsetid("", 12), helper.make_opsetid("TRT", 1)]
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=opsets), tmp_path / "m.onnx")
    with pytest.raises(InputError, match="--max-wh"):
        Model(DetectorSettings(model=str(tmp_path / "m.onnx")))
