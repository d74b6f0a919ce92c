"""`tt analyze`, `tt calibrate` and `tt report`."""

import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tt_cli.options import (
    CameraInfo,
    Corners,
    LauncherSide,
    Mode,
    ModelFile,
    ParamsFile,
    Player,
    TableFile,
    read_parameters,
)
from tt_core.errors import InputError


def analyze(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Videos, folders of them, rosbag2s or CSVs of detections."),
    ],
    out: Annotated[
        Path | None,
        Option(
            help="The output folder; by default a new one under `sessions`. Several inputs get a folder each."
        ),
    ] = None,
    corners: Corners = None,
    table: TableFile = None,
    launcher_side: LauncherSide = None,
    mode: Mode = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The picture's size, for a CSV.")] = None,
    video: Annotated[bool, Option("--video", help="Also write annotated.mp4.")] = False,
    cut: Annotated[bool, Option("--cut", help="Write annotated.mp4 with only the shots or rallies.")] = False,
    player: Player = None,
    opponent: Annotated[str | None, Option(help="In a match, who starts at the launcher's end.")] = None,
    topic: Annotated[str | None, Option(help="A bag's image topic, where it has several cameras.")] = None,
    camera_info: CameraInfo = None,
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Call every shot in a recording."""
    sides = re.fullmatch(r"\s*([1-9]\d{1,4})\s*[xX\u00d7]\s*([1-9]\d{1,4})\s*", size or "")
    if size and not sides:
        raise InputError(f"the size must be like 1920x1080, not {size!r}")
    rules: dict[str, object] = {
        name: value
        for name, value in {"mode": mode, "player": player, "opponent": opponent}.items()
        if value is not None
    }
    parameters = read_parameters(params, model, corners, table, launcher_side, camera_info).changed(
        scoring=rules, replay={"topic": topic}
    )
    from tt_analysis.analysis import Job
    from tt_cli.batch import analyze_all

    job = Job(parameters, rules, (int(sides[1]), int(sides[2])) if sides else None, video or cut, cut)
    raise typer.Exit(analyze_all(inputs, out, job))


def calibrate(
    source: Annotated[str, Argument(help="A camera (0, /dev/video0), stream URL, video or bag.")],
    out: Annotated[Path, Option(help="The table file to write.")] = Path("table.yaml"),
    corners: Corners = None,
    launcher_side: LauncherSide = None,
    camera_info: CameraInfo = None,
    params: ParamsFile = None,
    force: Annotated[bool, Option("--force", help="Replace an existing table file.")] = False,
) -> None:
    """Find the table and save where it is."""
    from tt_cli.calibrate import calibrate

    calibrate(source, out, read_parameters(params, None, corners, None, launcher_side, camera_info), force)


def report(
    sessions: Annotated[list[Path], Argument(help="Session folders, or folders that hold them.")],
    out: Annotated[
        Path | None,
        Option(help="The page to write: report.html in the session, or progress.html for several."),
    ] = None,
) -> None:
    """Write a session's report, or the progress over several."""
    from tt_viz.report import report_on

    written, left_out = report_on(sessions, out)
    for error in left_out:
        typer.echo(f"warning: left out: {error}", err=True)
    print(f"Report: {written}")
