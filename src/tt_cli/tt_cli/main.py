"""The `tt` command."""

import atexit
import gc
import os
import sys
from typing import Annotated, Any

import typer

from tt_cli import __version__
from tt_cli.commands import check, graph, launcher, measures, recordings, training, web
from tt_cli.terminal import complain
from tt_core.errors import INPUT_ERROR_STATUS, InputError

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
for command in (
    web.app,
    graph.demo,
    graph.run,
    recordings.analyze,
    recordings.calibrate,
    recordings.report,
    check.check,
    training.train,
):
    app.command()(command)
app.command("eval")(measures.evaluate)
app.command()(measures.fit)
app.command()(measures.bench)
launcher_app.command()(launcher.fire)
launcher_app.command("list")(launcher.list_drivers)
app.add_typer(launcher_app, name="launcher")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tt {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_show_version)
    ] = False,
) -> None:
    pass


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
