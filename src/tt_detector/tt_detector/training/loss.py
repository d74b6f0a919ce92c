"""The training loss: CIoU on boxes and binary cross-entropy on objectness."""

import math

import torch
from torch import Tensor
from torch.nn import functional

ANCHOR_RATIO = 2.0  # an anchor learns the boxes within this factor of its own size


def ciou(a: Tensor, b: Tensor) -> Tensor:
    """Complete IoU (Zheng et al., 2020) of boxes given as (x, y, width, height)."""
    a_low, a_high = a[:, :2] - a[:, 2:] / 2, a[:, :2] + a[:, 2:] / 2
    b_low, b_high = b[:, :2] - b[:, 2:] / 2, b[:, :2] + b[:, 2:] / 2
    shared = (torch.min(a_high, b_high) - torch.max(a_low, b_low)).clamp(min=0).prod(1)
    iou = shared / (a[:, 2:].prod(1) + b[:, 2:].prod(1) - shared + 1e-7)
    hull = (torch.max(a_high, b_high) - torch.min(a_low, b_low)).square().sum(1)
    apart = (a[:, :2] - b[:, :2]).square().sum(1) / (hull + 1e-7)
    shape = (torch.atan2(a[:, 2], a[:, 3]) - torch.atan2(b[:, 2], b[:, 3])) ** 2 * 4 / math.pi**2
    weight = (shape / (1 - iou + shape + 1e-7)).detach()
    return iou - apart - weight * shape


def detection_loss(rows: Tensor, slots: Tensor, balls: Tensor) -> Tensor:
    """`balls` is [batch, most balls, 4], padded with zeros; `slots` comes from `YoloV7.slots`."""
    size = balls[:, None, :, 2:].clamp(min=1e-3)
    anchor = slots[None, :, None, 2:4]
    misfit = torch.max(size / anchor, anchor / size).amax(-1)
    fits = (misfit < ANCHOR_RATIO) | (misfit == misfit.amin(1, keepdim=True))
    cells_away = (balls[:, None, :, :2] - slots[None, :, None, :2]).abs().amax(-1) / slots[:, 4:]
    near = (cells_away < 0.8) & (balls[:, None, :, 2] > 0)
    distance, ball = torch.where(fits & near, cells_away, 9.0).min(-1)
    positive = distance < 9.0

    picture, slot = positive.nonzero(as_tuple=True)
    found, wanted = rows[picture, slot, :4], balls[picture, ball[picture, slot]]
    # A landing is only as exact as the centres, which CIoU alone leaves loose on a long streak.
    off_centre = (found[:, :2] - wanted[:, :2]).abs().sum(1)
    boxes = (1 - ciou(found, wanted) + 0.5 * off_centre).sum() / max(len(found), 1)

    logits = rows[..., 4]
    cells = functional.binary_cross_entropy_with_logits(logits, positive.float(), reduction="none")
    # Slots next to a ball's own are neither right nor wrong.
    unsure = ((cells_away < 1.0) & (balls[:, None, :, 2] > 0)).any(-1) & ~positive
    cells = (cells * torch.where(unsure, 0.2, 1.0)).sum() / len(rows)
    # The detector acts on a crop's best slot, so that is judged by itself too.
    best = functional.binary_cross_entropy_with_logits(logits.amax(1), positive.any(1).float())
    return boxes + 0.4 * cells + 3.0 * best
