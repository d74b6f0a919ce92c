"""The `tt` command. Each subcommand imports what it needs, so that `--help` is quick."""

import atexit
import gc
import importlib.util
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tt_bringup.terminal import complain
from tt_core.errors import INPUT_ERROR_STATUS, InputError

if TYPE_CHECKING:
    from tt_bringup.parameters import Parameters

PLAIN: dict[str, Any] = {
    "no_args_is_help": True,
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}
app = typer.Typer(
    help="Watches a table tennis table through one camera, calls every shot and keeps score.", **PLAIN
)
launcher_app = typer.Typer(help="Work a launcher directly.", **PLAIN)
app.add_typer(launcher_app, name="launcher")

Corners = Annotated[
    str | None, Option(metavar="u,v,u,v,u,v,u,v", help="The table's corners in the picture, in any order.")
]
TableFile = Annotated[Path | None, Option("--table", help="A table file from `tt calibrate`.")]
LauncherSide = Annotated[
    str | None,
    Option(metavar="SIDE", help="The launcher's end in the picture: right (default), left, far or near."),
]
CameraInfo = Annotated[Path | None, Option(help="A camera_info YAML file with the lens's distortion.")]
ParamsFile = Annotated[Path | None, Option("--params", help="A parameter file like config/params.yaml.")]
ModelFile = Annotated[
    str | None, Option("--model", help="An ONNX file from `tt train`, or an official YOLOv7 export.")
]
Mode = Annotated[
    str | None, Option(metavar="drill|match", help="A player against a launcher (default), or two players.")
]
Player = Annotated[str | None, Option(help="The player's name.")]


def _parameters(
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


def _run_graph(values: dict[str, Any], any_namespace: bool = False) -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise InputError(
            "the live graph needs ROS 2, whose wheels are for Linux on x86-64; `tt analyze` works without it"
        )
    from tt_bringup.graph.arguments import Arguments
    from tt_bringup.graph.plan import Plan, free_namespace
    from tt_bringup.graph.supervisor import supervise

    values |= {"namespace": free_namespace()} if any_namespace else {}
    raise typer.Exit(supervise(Plan(Arguments.read(values))))


@app.command()
def demo(
    headless: Annotated[
        bool, Option("--headless", help="Open no browser, and exit when the game ends.")
    ] = False,
    rounds: Annotated[int | None, Option(help="Rounds in the game (7).")] = None,
    record: Annotated[bool, Option("--record", help="Also write a rosbag2.")] = False,
    out: Annotated[
        Path | None, Option(help="The output folder; by default a new one under sessions/.")
    ] = None,
    mode: Mode = None,
    player: Player = None,
    seed: Annotated[int | None, Option(help="Seeds the simulated player.")] = None,
) -> None:
    """Run the whole graph on the simulated table."""
    values = {
        "headless": headless,
        "rounds": rounds,
        "record": record,
        "out": out and str(out),
        "mode": mode,
        "player": player,
        "seed": seed,
    }
    _run_graph(values, any_namespace=True)


@app.command()
def run(
    arguments: Annotated[list[str] | None, Argument(metavar="[name:=value ...]", show_default=False)] = None,
    show_args: Annotated[bool, Option("--show-args", help="List the arguments.")] = False,
) -> None:
    """Run the graph, with the arguments of table.launch.py."""
    if show_args:
        from tt_bringup.graph.arguments import Arguments

        for name, default, description in Arguments.described():
            print(f"{name}:={default}\n    {description}")
        return
    if malformed := [argument for argument in arguments or [] if ":=" not in argument]:
        raise InputError(f"{malformed[0]!r} is not of the form name:=value")
    _run_graph(dict(argument.split(":=", 1) for argument in arguments or []))


@app.command()
def analyze(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Videos, folders of them, rosbag2s or CSVs of detections."),
    ],
    out: Annotated[Path, Option(help="The output folder. Several inputs get a folder each inside it.")],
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
    parameters = _parameters(params, model, corners, table, launcher_side, camera_info).changed(
        scoring=rules, replay={"topic": topic}
    )
    from tt_bringup.offline.analyze import Job
    from tt_bringup.offline.batch import analyze_all

    job = Job(parameters, rules, (int(sides[1]), int(sides[2])) if sides else None, video or cut, cut)
    raise typer.Exit(analyze_all(inputs, out, job))


@app.command()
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
    from tt_bringup.calibrate import calibrate

    calibrate(source, out, _parameters(params, None, corners, None, launcher_side, camera_info), force)


@app.command()
def report(
    sessions: Annotated[list[Path], Argument(help="Session folders, or folders that hold them.")],
    out: Annotated[
        Path | None,
        Option(help="The page to write: report.html in the session, or progress.html for several."),
    ] = None,
) -> None:
    """Write a session's report, or the progress over several."""
    from tt_viz.report import report_on

    print(f"Report: {report_on(sessions, out)}")


@app.command()
def train(
    data: Annotated[list[Path], Argument(help="YOLO-format data sets, or unlabelled videos of play.")],
    out: Annotated[Path, Option(help="The ONNX file to write.")],
    from_scratch: Annotated[
        bool, Option("--from-scratch", help="Train on rendered scenes alone, as the shipped weights were.")
    ] = False,
    steps: Annotated[int | None, Option(min=1, help="Batches of 256 crops.")] = None,
    sheets: Annotated[int | None, Option(min=1, help="Rendered sheets, of about 110 crops each.")] = None,
    corners: Corners = None,
    table: TableFile = None,
    launcher_side: LauncherSide = None,
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Tune the detector to your own pictures. Needs PyTorch."""
    from tt_bringup.train import train

    train(data, out, _parameters(params, model, corners, table, launcher_side), from_scratch, steps, sheets)


@app.command("eval")
def evaluate(
    cases: Annotated[
        list[Path] | None, Argument(help="Folders of videos or CSVs, each with a .json of labels beside it.")
    ] = None,
    out: Annotated[Path | None, Option(help="A folder for a strip of frames around each error.")] = None,
    simulated: Annotated[int, Option(min=0, help="Also score this many simulated shots.")] = 0,
    matches: Annotated[int, Option(min=0, help="Also umpire this many simulated matches.")] = 0,
    seed: Annotated[int, Option(min=0, help="The first simulated scene's seed.")] = 1000,
    find_table: Annotated[bool, Option("--find-table", help="Also find each video's table unaided.")] = False,
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Measure accuracy against labels or the simulator."""
    if not (cases or simulated or matches):
        raise InputError("give a folder of cases, --simulated or --matches")
    from tt_bringup.measure import labelled, simulation

    parameters = _parameters(params, model)
    for folder in cases or []:
        labelled.evaluate(folder, out, parameters, find_table)
    simulation.evaluate(simulated, matches, seed, parameters)


@app.command()
def bench(
    parts: Annotated[
        list[str] | None,
        Argument(help="Any of analyze (default), long, 4k, start, outputs, bags, yolo and live; or all."),
    ] = None,
    footage: Annotated[Path | None, Option(help="Also time the labelled videos in this folder.")] = None,
    seconds: Annotated[float, Option(min=4, help="Length of the rendered video.")] = 90,
) -> None:
    """Measure speed and memory, as ratios from one run."""
    from tt_bringup.measure.bench import bench

    bench(parts or ([] if footage else ["analyze"]), footage, seconds)


@launcher_app.command()
def fire(
    driver: Annotated[str, Option(metavar="robopong|maestro")],
    port: Annotated[str, Option(help="The serial port.")],
    count: Annotated[int, Option(min=1, max=1000, help="Balls to throw.")] = 1,
    top: Annotated[float, Option(help="Top wheel, 0 to 1.")] = 0.3,
    bottom: Annotated[float, Option(help="Bottom wheel, 0 to 1.")] = 0.3,
    pan: Annotated[float, Option(help="-1 to 1.")] = 0.0,
    tilt: Annotated[float, Option(help="-1 to 1.")] = 0.3,
    per_minute: Annotated[float, Option(min=1, max=120)] = 40,
    params: ParamsFile = None,
) -> None:
    """Throw test balls, with no camera. Ctrl-C stops the wheels."""
    from tt_bringup.fire import fire
    from tt_launcher_driver.driver import Setting

    settings = _parameters(params).changed(launcher={"driver": driver, "port": port}).launcher
    fire(settings, Setting(top, bottom, pan, tilt), count, per_minute)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are tiny
    gc.set_threshold(50_000)  # loading the libraries makes many objects and no garbage
    atexit.register(gc.freeze)  # nor are they worth sweeping at the end
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="tt")
    except (InputError, OSError) as error:
        complain(error)
        sys.exit(INPUT_ERROR_STATUS)
