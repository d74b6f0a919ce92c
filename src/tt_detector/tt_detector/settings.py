"""The detector's parameters."""

from typing import Literal

from pydantic import Field

from tt_core.settings import Settings


class DetectorSettings(Settings):
    model: str = Field(
        "",
        description="ONNX file from `tt train` or an official YOLOv7 export. Empty: the shipped "
        "weights. `motion`: no network.",
    )
    device: Literal["cpu", "cuda"] = Field("cpu", description="`cpu` runs ONNX Runtime; `cuda` runs PyTorch.")
    min_score: float = Field(
        0.5, gt=0, lt=1, description="Lower finds fainter balls and more things that are not balls."
    )
    crops_per_s: int = Field(
        240,
        ge=30,
        le=10_000,
        description="Motion crops judged per second of video. More finds a new ball sooner among "
        "moving people, and costs time.",
    )
    ball_class: int = Field(
        -1, ge=-1, description="The ball's class in an official export. -1: 32 for COCO, else 0."
    )
    anchors: Literal["auto", "tiny", "full"] = Field(
        "auto", description="Anchors of an official export with raw heads. `auto` goes by file size."
    )
