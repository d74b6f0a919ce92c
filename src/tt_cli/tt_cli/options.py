"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from tt_bringup.parameters import Parameters

Corners = Annotated[
    str | None, Option(metavar="u,v,u,v,u,v,u,v", help="The table's corners in the picture, in any order.")
]
TableFile = Annotated[Path | None, Option("--table", help="A table file from `tt calibrate`.")]
LauncherSide = Annotated[
    str | None,
    Option(
        metavar="SIDE",
        help="The launcher's end in the picture: right, left, far or near. By default the play shows it.",
    ),
]
CameraInfo = Annotated[Path | None, Option(help="A camera_info YAML file with the lens's distortion.")]
ParamsFile = Annotated[Path | None, Option("--params", help="A parameter file like config/params.yaml.")]
ModelFile = Annotated[
    str | None, Option("--model", help="An ONNX file from `tt train`, or an official YOLOv7 export.")
]
Mode = Annotated[
    str | None,
    Option(
        metavar="drill|match",
        help="A player against a launcher, or two players. By default the play shows which.",
    ),
]
Player = Annotated[str | None, Option(help="The player's name.")]


def read_parameters(
    params: Path | None,
    model: str | None = None,
    corners: str | None = None,
    table: Path | None = None,
    launcher_side: str | None = None,
    camera_info: Path | None = None,
) -> "Parameters":
    from tt_bringup.parameters import Parameters

    where = {
        "corners": corners,
        "file": table and str(table),
        "launcher_side": launcher_side,
        "camera_info": camera_info and str(camera_info),
    }
    return Parameters.load(params).changed(table=where, detector={"model": model})
