"""The detector's parameters."""

from typing import Literal

from pydantic import Field

from tt_core.settings import Settings


class DetectorSettings(Settings):
    model: str = Field(
        default="",
        description="ONNX file from `tt train` or an official YOLOv7 export. Empty: the shipped "
        "weights. `motion`: no network.",
    )
    device: Literal["cpu", "cuda"] = Field(
        default="cpu", description="`cpu` runs ONNX Runtime; `cuda` runs PyTorch."
    )
    min_score: float = Field(
        default=0.15, gt=0, lt=1, description="Lower finds fainter balls and more things that are not balls."
    )
    crops_per_s: int = Field(
        default=140,
        ge=30,
        le=10_000,
        description="Motion crops judged per second of video. More finds a new ball sooner among "
        "moving people, and costs time.",
    )
    wait_for_table: bool = Field(
        default=False,
        description="Take no picture until the table is known; the graph sets it for a recording.",
    )
    ball_class: int = Field(
        default=-1,
        ge=-1,
        description="The ball's class in an official export or a training set. -1: 32 for COCO, the one "
        "that `data.yaml` names, else 0.",
    )
    anchors: Literal["auto", "tiny", "full"] = Field(
        default="auto",
        description="Anchors of an official export with raw heads. `auto`: `full`, but `tiny` for a small "
        "model that is not COCO's.",
    )
