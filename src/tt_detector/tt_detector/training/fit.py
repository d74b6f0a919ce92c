"""The training loop and the export to ONNX."""

import math
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tt_core.errors import InputError
from tt_detector.crops import CHANNELS, CROP_PX
from tt_detector.training.examples import Examples
from tt_detector.training.loss import detection_loss
from tt_detector.training.yolov7 import SCALES, CropJudge, YoloV7

BATCH = 256
CHECKPOINT_STEPS = 500


def _mirrored(crops: Tensor, balls: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Left to right for axis 0, and upside down for axis 1."""
    balls = balls.clone()
    balls[..., axis] = CROP_PX - balls[..., axis]
    return crops.flip(3 - axis), balls


def _relit(crops: Tensor, rng: np.random.Generator) -> Tensor:
    """Each crop with another contrast, brightness and saturation."""
    contrast, saturation = np.exp(rng.normal(0.05, 0.2, (2, len(crops), 1)))
    gains = np.where(np.arange(CHANNELS) < 3, contrast, saturation)
    lifts = (np.arange(CHANNELS) == 0) * rng.normal(0, 15, (len(crops), 1))
    gain, lift = (crops.new_tensor(one[..., None, None], dtype=torch.float32) for one in (gains, lifts))
    return torch.addcmul(lift, crops.float(), gain).clamp_(-127, 127)


def fit(
    model: CropJudge,
    examples: Examples,
    steps: int,
    peak_rate: float,
    checkpoint: Path,
    on_step: Callable[[int], None],
) -> None:
    """Train in place, on CUDA if there is one, carrying on from `checkpoint` if it exists."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(model.parameters(), peak_rate, weight_decay=0.02, fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device, weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    slots = model.yolo.slots(CROP_PX, CROP_PX)
    empty = examples.balls[:, 0, 2] == 0
    odds = np.ones(len(empty))
    for step in range(first, steps):
        if step == first or step % 100 == 0:
            ladder = np.cumsum(odds)
        rate = peak_rate * min((step + 1) / 100, 0.5 + 0.5 * math.cos(math.pi * step / steps))
        optimiser.param_groups[0]["lr"] = rate
        rng = np.random.default_rng(step)
        chosen = np.searchsorted(ladder, rng.random(BATCH) * ladder[-1])
        crops = _relit(torch.from_numpy(examples.crops[chosen]).to(device), rng)
        balls = torch.from_numpy(examples.balls[chosen]).float().to(device)
        if step % 2:
            crops, balls = _mirrored(crops, balls, 0)
        if step % 3 == 0:
            crops, balls = _mirrored(crops, balls, 1)
        rows = model(crops.contiguous(memory_format=torch.channels_last))
        loss = detection_loss(rows, slots, balls)
        # Hard-negative mining: a crop with no ball is drawn the more often, the more it last looked like
        # one. That also brings scores near to the odds in real video, where clutter far outnumbers balls.
        # The cap is for the real balls that nobody labelled in the backdrops.
        scores = rows[..., 4].detach().amax(1).sigmoid().cpu().numpy()
        odds[chosen] = np.where(empty[chosen], 0.2 + 9 * np.minimum(scores, 0.5), 0.8)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 10.0, foreach=True)
        optimiser.step()
        on_step(step + 1)
        if (step + 1) % CHECKPOINT_STEPS == 0:
            state = {"model": model.state_dict(), "optimiser": optimiser.state_dict()}
            torch.save({**state, "step": step + 1}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    model.cpu().eval()


def export(model: CropJudge, path: Path) -> None:
    """Write `path` for ONNX Runtime and, beside it, the tensors for PyTorch."""
    model.eval()
    torch.save(model.state_dict(), path.with_suffix(".pt"))
    warnings.simplefilter("ignore")  # the tracer's, that the crop's size becomes a constant
    torch.onnx.export(
        model,
        (torch.zeros(2, CHANNELS, CROP_PX, CROP_PX, dtype=torch.int8),),
        path,
        input_names=["crops"],
        output_names=["boxes"],
        dynamic_axes={"crops": {0: "batch"}, "boxes": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )


def load(path: Path) -> CropJudge:
    """The model that `export` wrote to `path`. Only tensors are read, never code."""
    tensors = path.with_suffix(".pt")
    if not tensors.is_file():
        raise InputError(f"{tensors} is missing; `tt train` writes it beside the ONNX file")
    model = CropJudge()
    model.load_state_dict(torch.load(tensors, map_location="cpu", weights_only=True))
    return model


def export_untrained(scale: str, size: tuple[int, int], path: Path) -> None:
    """A whole-frame model in the official `--grid` layout, to time the paper's way against ours."""

    class OneClass(YoloV7):
        def forward(self, x: Tensor) -> Tensor:
            rows = super().forward(x)
            return torch.cat([rows[..., :4], rows[..., 4:].sigmoid(), rows[..., 4:].sigmoid()], -1)

    warnings.simplefilter("ignore")
    torch.onnx.export(
        OneClass(SCALES[scale]).eval(), (torch.zeros(1, 3, size[1], size[0]),), path, dynamo=False
    )
