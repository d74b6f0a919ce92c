"""The ways to train: from scratch, or from existing weights toward a user's own pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path

import cv2
import numpy as np
import torch

from tt_core.frame import Frame
from tt_detector import crops, motion
from tt_detector.training import fit
from tt_detector.training.examples import Examples, label, render_sheet
from tt_detector.training.props import Props
from tt_detector.training.stills import Still, without_balls
from tt_detector.training.yolov7 import CropJudge

OWN_SHARE = 0.3  # of a fine-tuning set; the rest is rendered, so that the network forgets nothing

# Reports a stage's name, how far it is and how long it is.
Report = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Schedule:
    sheets: int
    steps: int
    peak_rate: float


FROM_SCRATCH = Schedule(sheets=3400, steps=23_000, peak_rate=4e-3)
FINE_TUNING = Schedule(sheets=300, steps=600, peak_rate=3e-4)


def from_stills(stills: list[Still]) -> list[Examples]:
    """Crops of labelled balls, with the same picture less its balls as the two older frames."""
    rng = np.random.default_rng(0)
    parts = []
    for still in stills:
        if len(still.balls):
            ball_px = max(float(np.median(still.balls[:, 2:].min(1))), 2.0)
            halvings = motion.halvings_for(ball_px)
            step = 2 << halvings
            box = (0, 0, still.picture.shape[1] // step * step, still.picture.shape[0] // step * step)
            pictures = (still.picture, without_balls(still))
            now, before = (motion.reduce(Frame.from_bgr(0, 0, one), box, halvings) for one in pictures)
            balls = (still.balls + [0.5, 0.5, 0, 0]) / 2**halvings - [0.5, 0.5, 0, 0]
            ball_px /= 2**halvings
            near = np.repeat(balls, 6, 0)
            near[:, :2] += rng.normal(0, 0.7 * ball_px, (len(near), 2))
            parts.append(label([now, before, before], crops.windows(near, ball_px), balls))
    return parts


def train(
    props: Props, own: list[Examples], start: Path | None, out: Path, schedule: Schedule, report: Report
) -> None:
    """Write `out` (ONNX) and its tensors. An interrupted run carries on from its checkpoint."""
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    model = fit.load(start) if start else CropJudge()
    parts = []
    with ThreadPool(torch.get_num_threads()) as pool:
        for sheet in pool.imap(lambda seed: render_sheet(props, seed), range(schedule.sheets)):
            parts.append(sheet)
            report("Rendering", len(parts), schedule.sheets)
    rendered, owned = (sum(len(part.crops) for part in group) for group in (parts, own))
    parts += own * max(round(rendered * OWN_SHARE / (1 - OWN_SHARE) / max(owned, 1)), 1)
    examples = Examples.join(parts)
    parts.clear()
    checkpoint = out.with_suffix(".checkpoint")
    fit.fit(
        model,
        examples,
        schedule.steps,
        schedule.peak_rate,
        checkpoint,
        lambda step: report("Training", step, schedule.steps),
    )
    torch.set_flush_denormal(False)
    fit.export(model, out)
    checkpoint.unlink(missing_ok=True)
