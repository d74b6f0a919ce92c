"""`tt demo` and `tt run`."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from tt_core.errors import InputError

if TYPE_CHECKING:
    pass

from tt_cli.options import Mode, Player


def _run_graph(values: dict[str, Any], any_namespace: bool = False) -> None:
    if importlib.util.find_spec("rclpy") is None:
        raise InputError(
            "the live graph needs ROS 2, whose wheels are for Linux on x86-64; `tt analyze` works without it"
        )
    from tt_bringup.arguments import Arguments
    from tt_bringup.plan import Plan, free_namespace
    from tt_bringup.supervisor import supervise

    values |= {"namespace": free_namespace()} if any_namespace else {}
    raise typer.Exit(supervise(Plan(Arguments.read(values))))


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


def run(
    arguments: Annotated[list[str] | None, Argument(metavar="[name:=value ...]", show_default=False)] = None,
    show_args: Annotated[bool, Option("--show-args", help="List the arguments.")] = False,
) -> None:
    """Run the graph, with the arguments of table.launch.py."""
    if show_args:
        from tt_bringup.arguments import Arguments

        for name, default, description in Arguments.described():
            print(f"{name}:={default}\n    {description}")
        return
    if malformed := [argument for argument in arguments or [] if ":=" not in argument]:
        start, separator, _ = malformed[0].partition("://")  # the rest of a URL may hold a password
        raise InputError(f"{start + separator!r} is not of the form name:=value")
    _run_graph(dict(argument.split(":=", 1) for argument in arguments or []))
