"""YOLOv7 (Wang, Bochkovskiy and Liao, 2022): ELAN backbone, SPPCSPC, FPN + PAN neck."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from tt_detector.crops import CHANNELS
from tt_detector.heads import ANCHORS, STRIDES


@dataclass(frozen=True)
class Scale:
    stem: tuple[tuple[int, int], ...]  # (channels, stride) of each convolution, down to stride 4
    stages: tuple[tuple[int, int], ...]  # (branch, output) channels at strides 4, 8, 16 and 32
    neck: tuple[int, int, int]  # channels at strides 8, 16 and 32
    depth: int  # 3x3 convolutions between two taps of an ELAN block
    anchors: str
    inputs: int = 3


SCALES = {
    "full": Scale(
        ((32, 1), (64, 2), (64, 1), (128, 2)),
        ((64, 256), (128, 512), (256, 1024), (256, 1024)),
        (128, 256, 512),
        depth=2,
        anchors="full",
    ),
    "tiny": Scale(
        ((32, 2), (64, 2)),
        ((32, 64), (64, 128), (128, 256), (256, 512)),
        (64, 128, 256),
        depth=1,
        anchors="tiny",
    ),
    "narrow": Scale(
        ((16, 2), (32, 2)),
        ((16, 32), (16, 48), (24, 48), (16, 32)),
        (32, 32, 32),
        depth=1,
        anchors="ball",
        inputs=CHANNELS,
    ),
}


def conv(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.SiLU(),
    )


class Elan(nn.Module):
    """Two 1x1 branches and a chain of 3x3 convolutions, tapped along the way and merged."""

    def __init__(self, inputs: int, branch: int, outputs: int, links: list[list[int]]) -> None:
        super().__init__()
        self.split = conv(inputs, 2 * branch)
        self.branch = branch
        self.chain = nn.ModuleList()
        width = branch
        for link in links:
            pairs = zip([width, *link], link, strict=False)
            self.chain.append(nn.Sequential(*(conv(a, b, 3) for a, b in pairs)))
            width = link[-1]
        self.merge = conv(2 * branch + sum(link[-1] for link in links), outputs)

    def forward(self, x: Tensor) -> Tensor:
        taps = [self.split(x)]
        x = taps[0][:, self.branch :]
        for link in self.chain:
            x = link(x)
            taps.append(x)
        return self.merge(torch.cat(taps, 1))


class Transition(nn.Module):
    """Halves the grid by pooling and by a strided convolution, side by side."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        half = outputs // 2
        self.pooled = nn.Sequential(nn.MaxPool2d(2), conv(inputs, half))
        self.strided = nn.Sequential(conv(inputs, half), conv(half, half, 3, 2))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.pooled(x), self.strided(x)], 1)


class Sppcspc(nn.Module):
    """Spatial pyramid pooling (5, 9 and 13 wide) inside a cross-stage partial block."""

    def __init__(self, inputs: int, outputs: int, deep: bool) -> None:
        super().__init__()
        self.enter = conv(inputs, outputs)
        self.leave = conv(4 * outputs, outputs)
        if deep:
            self.enter.extend([conv(outputs, outputs, 3), conv(outputs, outputs)])
            self.leave.append(conv(outputs, outputs, 3))
        self.bypass = conv(inputs, outputs)
        self.merge = conv(2 * outputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        pyramid = [self.enter(x)]
        for _ in range(3):
            pyramid.append(functional.max_pool2d(pyramid[-1], 5, 1, 2))
        return self.merge(torch.cat([self.leave(torch.cat(pyramid, 1)), self.bypass(x)], 1))


class YoloV7(nn.Module):
    """Maps pictures to rows of (x, y, width, height, objectness logit), one an anchor and cell."""

    anchors: Tensor

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        deep = scale.depth > 1
        self.register_buffer("anchors", torch.tensor(ANCHORS[scale.anchors], dtype=torch.float32))
        self.stem = nn.Sequential()
        width = scale.inputs
        for outputs, stride in scale.stem:
            self.stem.append(conv(width, outputs, 3, stride))
            width = outputs

        def down(inputs: int, outputs: int) -> nn.Module:
            return Transition(inputs, outputs) if deep else conv(inputs, outputs, 3, 2)

        def mix(inputs: int, outputs: int) -> Elan:
            if deep:
                return Elan(inputs, outputs, outputs, [[outputs // 2]] * 4)
            return Elan(inputs, outputs // 2, outputs, [[outputs // 2]] * 2)

        self.stages = nn.ModuleList()
        for index, (branch, outputs) in enumerate(scale.stages):
            shrink = Transition(width, width) if deep else nn.MaxPool2d(2)
            block = Elan(width, branch, outputs, [[branch] * scale.depth] * 2)
            self.stages.append(nn.Sequential(shrink, block) if index else block)
            width = outputs

        p3, p4, p5 = scale.neck
        self.pyramid = Sppcspc(width, p5, deep)
        self.reduce = nn.ModuleList([conv(p5, p4), conv(p4, p3)])
        self.lateral = nn.ModuleList([conv(scale.stages[2][1], p4), conv(scale.stages[1][1], p3)])
        self.top_down = nn.ModuleList([mix(2 * p4, p4), mix(2 * p3, p3)])
        self.shrink = nn.ModuleList([down(p3, p4), down(p4, p5)])
        self.bottom_up = nn.ModuleList([mix(2 * p4, p4), mix(2 * p5, p5)])
        self.heads = nn.ModuleList()
        for width in scale.neck:
            hidden = 2 * width if deep else width
            predict = nn.Conv2d(hidden, 3 * 5, 1)
            assert predict.bias is not None
            predict.bias.data.view(3, 5)[:, 4] = -4.0  # most cells hold no ball
            self.heads.append(nn.Sequential(conv(width, hidden, 3), predict))

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x)
        features = []
        for stage in self.stages:
            x = stage(x)
            features.append(x)
        levels = [self.pyramid(x)]
        for index, feature in enumerate((features[2], features[1])):
            raised = functional.interpolate(self.reduce[index](levels[-1]), scale_factor=2.0)
            levels.append(self.top_down[index](torch.cat([self.lateral[index](feature), raised], 1)))
        levels.reverse()
        for index in range(2):
            lowered = self.shrink[index](levels[index])
            levels[index + 1] = self.bottom_up[index](torch.cat([lowered, levels[index + 1]], 1))
        logits = [
            head(level).permute(0, 2, 3, 1).flatten(1) for head, level in zip(self.heads, levels, strict=True)
        ]
        raw = torch.cat(logits, 1).unflatten(1, (-1, 5))
        slots = self.slots(int(levels[0].shape[2]) * STRIDES[0], int(levels[0].shape[3]) * STRIDES[0])
        doubled = raw[..., :4].sigmoid() * 2
        centres = slots[:, :2] + (doubled[..., :2] - 1) * slots[:, 4:]
        return torch.cat([centres, doubled[..., 2:] ** 2 * slots[:, 2:4], raw[..., 4:]], -1)

    def slots(self, height: int, width: int) -> Tensor:
        """For each output row: its cell's centre, its anchor's size and its stride."""
        rows = []
        for stride, anchors in zip(STRIDES, self.anchors, strict=True):
            steps = (torch.arange(stride / 2, size, stride) for size in (height, width))
            cells = torch.cartesian_prod(*steps).flip(1).repeat_interleave(3, 0).to(anchors)
            sizes = anchors.repeat(len(cells) // 3, 1)
            rows.append(torch.cat([cells, sizes, torch.full_like(cells[:, :1], stride)], 1))
        return torch.cat(rows)


class CropJudge(nn.Module):
    """The narrow model behind the int8 crops that the detector cuts."""

    gains: Tensor

    def __init__(self) -> None:
        super().__init__()
        spreads = torch.tensor([64.0, 24, 24, 24, 24, 10, 10])
        self.register_buffer("gains", 1 / spreads.view(1, CHANNELS, 1, 1))
        self.yolo = YoloV7(SCALES["narrow"])

    def forward(self, crops: Tensor) -> Tensor:
        return self.yolo(crops.float() * self.gains)
