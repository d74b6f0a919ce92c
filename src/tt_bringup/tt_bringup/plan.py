"""A graph's processes, and what to do when one ends. `ros2 launch` and `tt run` both follow a `Plan`."""

import fcntl
import os
import signal
import sys
import tempfile
from collections import Counter
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO, Literal

from tt_bringup.arguments import Arguments
from tt_bringup.configure import configure, kind_of
from tt_bringup.dds import Network
from tt_bringup.graph import Graph, GraphNode, shipped_graph
from tt_camera.stream import URL_VARIABLE
from tt_core.errors import INPUT_ERROR_STATUS, InputError
from tt_core.files import write_whole
from tt_core.ros.frames import Frames
from tt_core.share import shared
from tt_launcher_driver.stop_key import space_bar, stop_file
from tt_sessions.folder import PARAMETERS_FILE, REPORT_FILE, SESSIONS_FOLDER, check_free, claimed
from tt_sessions.session import SESSION_FILE, Session
from tt_viz.report import write_report

SOURCES = ("sim", "camera", "replay")
MOST_RESTARTS = 3
NODE_DIED_STATUS = 1


@dataclass(frozen=True)
class Process:
    name: str
    package: str
    executable: str
    module: str | None  # None for a program that is not ours
    arguments: list[str]
    environment: dict[str, str]


def _claim(namespace: str, node: str) -> IO[str] | None:
    """A lock that is held while this node runs in this namespace; None if another holds it."""
    key = "-".join(
        [
            "tt",
            str(os.getuid()),
            os.environ.get("ROS_DOMAIN_ID") or "0",
            *namespace.replace("/", " ").split(),
            node,
        ]
    )
    lock = Path(tempfile.gettempdir(), f"{key}.lock").open("a")  # noqa: SIM115 - held until the graph ends
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def free_namespace() -> str:
    """The root namespace, or the first `tableN` in which no table is running on this machine."""
    names = ("" if number == 1 else f"table{number}" for number in count(1))
    for name in names:
        if lock := _claim(name, "scoring"):
            lock.close()
            break
    return name


class Plan:
    """Checks everything that can be checked, then claims the output folder."""

    def __init__(self, arguments: Arguments, graph: Graph | None = None) -> None:
        self.namespace = "/" + arguments.namespace.strip("/")
        name = f"{datetime.now():%Y-%m-%d_%H-%M-%S}{self.namespace.rstrip('/').replace('/', '_')}"
        self.out = Path(arguments.out or SESSIONS_FOLDER / name).absolute()
        self.status = 0
        self._recorded = kind_of(arguments.source) in ("video", "bag")
        self.ends_by_itself = arguments.headless and (self._recorded or arguments.source == "sim")
        self._restarts: Counter[str] = Counter()
        self._scratch = tempfile.TemporaryDirectory(prefix="tt-")
        scratch = Path(self._scratch.name)
        check_free(self.out)
        nodes, parameters = configure(arguments, graph or shipped_graph(), self.out, scratch)
        self._locks = [_claim(self.namespace, node.name) for node in nodes]
        if None in self._locks:
            raise InputError(
                f"a table is already running in the namespace {self.namespace}: give this one another"
            )
        if {"launcher", "scoring"} <= {node.name for node in nodes}:  # a new session, not a part of one
            stop_file(self.namespace).unlink(missing_ok=True)
        private = scratch / PARAMETERS_FILE
        private.write_text(parameters.to_ros_yaml(), "utf-8")
        common = ["--ros-args", "--params-file", str(private)]
        common += ["-p", "use_sim_time:=true"] if arguments.use_sim_time else []
        if arguments.source.startswith("topic:"):
            topic = arguments.source.removeprefix("topic:").removesuffix("/compressed")
            info = f"{topic.rpartition('/')[0]}/camera_info" if "/" in topic else "camera_info"
            common += ["-r", f"image_raw:={topic}", "-r", f"camera_info:={info}"]
        network, secrets = Network(scratch, arguments.peers), {"camera": {URL_VARIABLE: arguments.source}}
        self.processes = [
            self._process(
                node, common, network.environment(node.name in SOURCES) | secrets.get(node.name, {})
            )
            for node in nodes
        ]
        with claimed(self.out):  # from then on, this file keeps other runs out
            write_whole(self.out / PARAMETERS_FILE, parameters.to_ros_yaml())

    def _process(self, node: GraphNode, arguments: list[str], environment: dict[str, str]) -> Process:
        if node.module is None:
            fixed_frame = Frames.of(self.namespace).table
            shown = ["-d", str(shared("tt_bringup/config/table.rviz")), "-f", fixed_frame, *arguments]
            return Process(node.name, "rviz2", "rviz2", None, shown, environment)
        return Process(
            node.name, node.module.partition(".")[0], node.name, node.module, arguments, environment
        )

    def stop_key(self) -> AbstractContextManager[None]:
        """While this is entered, the terminal's space bar stops the launcher, if its node runs here."""
        here = any(process.name == "launcher" for process in self.processes)
        return space_bar(stop_file(self.namespace)) if here else nullcontext()

    def after_exit(self, process: Process, status: int) -> Literal["restart", "stop", "carry on"]:
        """What to do when a node ends while the graph is running."""
        if process.module is None:
            return "carry on"
        if status == 0 and process.name == "scoring":
            return "stop"
        if status == INPUT_ERROR_STATUS:  # it has said why, and would only say it again
            self.status = status
            return "stop"
        self.status = self.status or NODE_DIED_STATUS
        self._restarts[process.name] += 1
        # A recording that started again would be scored twice.
        again = self._restarts[process.name] <= MOST_RESTARTS and not (
            self._recorded and process.name in SOURCES
        )
        how = signal.Signals(-status).name if status < 0 else f"status {status}"
        print(
            f"error: the {process.name} node died ({how}){'; restarting it' * again}",
            file=sys.stderr,
            flush=True,
        )
        return "restart" if again else "stop"

    def finish(self) -> None:
        """Once every node has ended."""
        self._scratch.cleanup()
        if (self.out / SESSION_FILE).exists():
            write_report(Session.load(self.out), self.out / REPORT_FILE)
            print(f"Report: {self.out / REPORT_FILE}", flush=True)
