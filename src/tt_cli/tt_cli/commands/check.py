"""`tt check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument

from tt_cli.options import ModelFile, ParamsFile, read_parameters
from tt_cli.terminal import complain
from tt_core.errors import INPUT_ERROR_STATUS, InputError

if TYPE_CHECKING:
    from tt_analysis.check import Comparison

DIFFERS_STATUS = 1


def _show(bag: Path, comparison: "Comparison") -> None:
    def words(result: str | int | None) -> str:
        return f"point to {comparison.names[result]}" if isinstance(result, int) else result or "no call"

    source = "the bag" if comparison.reference == bag else comparison.reference
    if count := len(comparison.differences):
        print(
            f"{bag}: {count} difference{'s' * (count > 1)} from the {comparison.expected} calls in {source}"
        )
    else:
        print(f"{bag}: all {comparison.expected} calls are as in {source}")
    for one in comparison.differences:
        print(f"{one.time_s:9.1f} s  was {words(one.expected)}, is now {words(one.found)}")


def check(
    bags: Annotated[
        list[Path],
        Argument(metavar="BAG...", help="Bags that the graph recorded, or folders that hold them."),
    ],
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Replay bags, and fail if any call differs from the recorded or corrected one."""
    parameters, status = read_parameters(params, model), 0
    from tt_analysis import check as checking
    from tt_analysis.inputs import recordings_in

    for bag, *_ in recordings_in(bags):
        try:
            _show(bag, comparison := checking.check(bag, parameters))
            status = max(status, DIFFERS_STATUS if comparison.differences else 0)
        except InputError as error:
            complain(error)
            status = INPUT_ERROR_STATUS
    raise typer.Exit(status)
