"""From arguments to the nodes that run and their parameters, refusing what cannot work."""

import os
import shutil
from pathlib import Path

from tt_analysis.inputs import Source, is_bag, open_frames, table_for
from tt_bringup.arguments import Arguments
from tt_bringup.graph import Graph, GraphNode, Kind, Setup
from tt_bringup.parameters import Parameters
from tt_camera import locate
from tt_camera.stream import is_url, public_name
from tt_camera.usb import check_device, device_of
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_core.images import LARGEST_SIDE_PX, fitted
from tt_detector.detector import Model
from tt_drills.drills import drill_files, load_drill
from tt_launcher_driver.registry import driver_named
from tt_sim.launchers import EMULATORS


def kind_of(source: str) -> Kind:
    if source == "sim" or source.startswith("topic:"):
        return "sim" if source == "sim" else "topic"
    return "live" if device_of(source) or is_url(source) else "bag" if is_bag(Path(source)) else "video"


def _driver(arguments: Arguments, mode: str) -> str:
    kind = kind_of(arguments.source)
    driver = arguments.launcher or ("robopong" if kind == "sim" and mode != "match" else "none")
    if driver != "none" and (kind in ("video", "bag") or arguments.use_sim_time):
        raise InputError("a recording cannot drive a launcher: leave out the launcher argument")
    if driver != "none" and mode == "match":
        raise InputError("a match has no launcher: leave out the launcher argument")
    if driver != "none":
        driver_named(driver)
        if kind == "sim" and driver not in EMULATORS:
            raise InputError(f"the simulator has no {driver}; it has {', '.join(EMULATORS)}")
    return driver


def configure(
    arguments: Arguments, graph: Graph, out: Path, scratch: Path
) -> tuple[list[GraphNode], Parameters]:
    kind = kind_of(arguments.source)
    simulated = kind == "sim"
    given = Parameters.load(arguments.params_file)
    recording = open_frames(Path(arguments.source), given.replay.topic) if kind in ("video", "bag") else None
    if recording and not isinstance(recording, Video):
        given = given.with_rules_of(recording.parameters)
    given = given.changed(
        table={
            "file": arguments.table,
            "corners": arguments.corners,
            "launcher_side": arguments.launcher_side,
            "camera_info": arguments.camera_info,
        },
        scoring={
            "mode": arguments.mode,
            "rounds": arguments.rounds,
            "player": arguments.player,
            "opponent": arguments.opponent,
        },
        sim={"seed": arguments.seed},
        launcher={"port": arguments.port},
        drill={"drill": arguments.drill},
    )
    rules = given.scoring
    driver = _driver(arguments, rules.mode)
    nodes = {node.name: node for node in graph(Setup(arguments, kind, driver != "none")) if node.when}

    # A simulated launcher is never the user's real one, whatever the port says.
    port = str(scratch / "launcher") if simulated else None
    emulator = EMULATORS.get(driver) if simulated else None
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    aim_file = (
        config / "tt" / ("-".join(["aim", driver, *arguments.namespace.replace("/", " ").split()]) + ".yaml")
    )
    source = {
        "compressed": bool(arguments.peers) or None,
        "wait_for": "detector scoring" + " recorder" * arguments.record,
    }
    playback = {**source, "source": public_name(arguments.source), "playback_rate": arguments.rate}
    parameters = given.changed(
        sim={
            **source,
            "play": "match" if rules.mode == "match" else driver,
            "port": port,
            "best_of": rules.best_of,
            "truth": str(out / "truth.json"),
        },
        camera={**playback, "camera_info": arguments.camera_info},
        replay={**playback, "recorded_table": not (given.table.file or given.table.corners)},
        table={"kept": str(scratch / "table.yaml")},
        detector={"wait_for_table": recording is not None},
        scoring={
            "mode": None if driver == "none" else "drill",
            "out": str(out),
            "source": "simulator" if simulated else public_name(arguments.source),
            "exit_when_over": arguments.headless,
            "endless": kind in ("video", "bag"),
        },
        launcher={"driver": emulator.driver if emulator else driver, "port": port},
        drill={
            "feeds": rules.rounds * rules.feeds_per_round,
            "autostart": simulated,
            "exit_on_failure": simulated and arguments.headless,
            "page_quiet_s": 0 if simulated else None,
            "aimed": simulated and not given.sim.hidden_aim,
            "aim_file": "" if simulated else given.drill.aim_file or str(aim_file),
            "seed": given.drill.seed or (given.sim.seed if simulated else 0),
        },
        recorder={"out": str(out)},
        replays={"out": str(out), "budget_mb": arguments.replays_mb or None},
        scoreboard={
            "out": str(out),
            "open_browser": arguments.browser and not arguments.headless,
            "launcher": driver != "none",
            "address_file": str(scratch / "page"),
        },
    )
    if unknown := set(arguments.nodes) - set(nodes):
        raise InputError(f"this graph has no node {min(unknown)!r}; it has {', '.join(nodes)}")
    here = [name for name in nodes if name in (arguments.nodes or nodes)]
    _check(arguments, here, parameters)
    if recording and "table" in here:
        parameters = _with_table(recording, parameters)
    return [nodes[name] for name in here], parameters


def _check(arguments: Arguments, nodes: list[str], parameters: Parameters) -> None:
    locate.check(parameters.table)
    if "camera" in nodes and (device := device_of(arguments.source)):
        check_device(device)
    if "launcher" in nodes and arguments.source != "sim":
        parameters.launcher.make_driver().check()
    if "drill" in nodes:
        load_drill(parameters.drill.drill, drill_files(parameters.drill.folder))
    if "detector" in nodes and parameters.detector.model:
        Model(parameters.detector)
    if "rviz" in nodes and not shutil.which("rviz2"):
        raise InputError("rviz2 is not installed; it comes with a full ROS 2 install")


def _with_table(source: Source, parameters: Parameters) -> Parameters:
    """A recording is searched for its table first, so that its first shots are not lost."""
    table = table_for(source, parameters.table).for_size(fitted(source.size, LARGEST_SIDE_PX))
    return parameters.changed(table={"known": table.model_dump_json()})
