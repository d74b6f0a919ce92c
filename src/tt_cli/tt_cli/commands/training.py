"""`tt train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tt_cli.options import Corners, LauncherSide, ModelFile, ParamsFile, TableFile, read_parameters
from tt_cli.terminal import progress_bar


def train(
    data: Annotated[list[Path], Argument(help="YOLO-format data sets, or unlabelled videos of play.")],
    out: Annotated[Path, Option(help="The ONNX file to write.")],
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Train on rendered scenes alone, as the shipped weights were.")
    ] = False,
    steps: Annotated[int | None, Option(min=1, help="Batches of 256 crops.")] = None,
    sheets: Annotated[int | None, Option(min=1, help="Rendered sheets, of about 140 crops each.")] = None,
    ball_class: Annotated[
        int | None, Option(min=0, help="The ball's class in a data set. Default: from its data.yaml, or 0.")
    ] = None,
    corners: Corners = None,
    table: TableFile = None,
    launcher_side: LauncherSide = None,
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Tune the detector to your own pictures. Needs PyTorch."""
    from tt_analysis.train import train

    parameters = read_parameters(params, model, corners, table, launcher_side)
    parameters = parameters.changed(detector={"ball_class": ball_class})
    with progress_bar() as on_progress:
        train(data, out, parameters, from_scratch, steps, sheets, on_progress)
    print(f"Saved {out}. Use it with --model, or as the detector's `model` parameter.")
