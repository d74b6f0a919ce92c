"""Loads a network and runs it, in ONNX Runtime or on CUDA."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

from tt_core.errors import InputError
from tt_detector.crops import Crops

SHIPPED_MODEL = Path(__file__).parent / "weights" / "ball.onnx"

# Crops in; for each crop, rows of (x, y, width, height, objectness logit) out.
Judge = Callable[[Crops], NDArray[Any]]


def open_model(path: Path, device: str = "cpu") -> onnxruntime.InferenceSession:
    if path.suffix.lower() in (".pt", ".pth"):
        raise InputError(
            f"{path} is a PyTorch file, and an official one can run code when loaded: export it with "
            "YOLOv7's `python export.py --weights FILE.pt --grid` and give the .onnx file"
        )
    if not path.is_file():
        raise InputError(f"model {path} does not exist")
    onnxruntime.disable_telemetry_events()  # for a program that loaded ONNX Runtime before this package
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the other cores decode
    options.log_severity_level = 4
    wanted = ["CUDAExecutionProvider"] * (device == "cuda") + ["CPUExecutionProvider"]
    providers = [name for name in wanted if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path, options, providers)
    except Exception as error:  # ONNX Runtime's errors share no base class
        if "EfficientNMS_TRT" in str(error):
            raise InputError(
                f"{path} was exported for TensorRT: export it again, adding `--max-wh 640` to `--end2end`"
            ) from None
        raise InputError(f"{path} is not a usable ONNX model: {str(error).splitlines()[0]}") from None


@cache
def open_shipped() -> onnxruntime.InferenceSession:
    """Once, however many videos there are."""
    return open_model(SHIPPED_MODEL)


def judges_crops(session: onnxruntime.InferenceSession) -> bool:
    return bool(session.get_inputs()[0].name == "crops")


def onnx_judge(session: onnxruntime.InferenceSession) -> Judge:
    return lambda crops: session.run(None, {"crops": crops})[0]


def torch_judge(path: Path, device: str) -> Judge:
    """Runs the tensors that `tt train` saves beside the ONNX file at `path`."""
    try:
        import torch

        from tt_detector.training.fit import load
    except ImportError:
        raise InputError("the CUDA detector needs PyTorch: see docs/detector.md") from None
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device is cuda, but PyTorch finds no CUDA device")
    model = load(path).to(device).eval()

    @torch.inference_mode()
    def judge(crops: Crops) -> NDArray[Any]:
        return model(torch.from_numpy(crops).to(device)).cpu().numpy()

    return judge
