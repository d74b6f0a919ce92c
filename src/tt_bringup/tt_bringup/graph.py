"""The terms in which `launch/table.launch.py` lists the nodes."""

import runpy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from tt_bringup.arguments import Arguments
from tt_core.share import shared

Kind = Literal["sim", "live", "topic", "video", "bag"]


@dataclass(frozen=True)
class Setup:
    """What decides which nodes run."""

    arguments: Arguments
    source: Kind
    has_launcher: bool


@dataclass(frozen=True)
class GraphNode:
    name: str  # also that of its executable
    module: str | None  # its program, whose first part is the package; None for RViz
    when: bool = True


Graph = Callable[[Setup], list[GraphNode]]


def shipped_graph() -> Graph:
    graph: Graph = runpy.run_path(str(shared("tt_bringup/launch/table.launch.py")))["graph"]
    return graph
