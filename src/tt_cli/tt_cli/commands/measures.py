"""`tt eval`, `tt fit` and `tt bench`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tt_cli.options import ModelFile, ParamsFile, read_parameters
from tt_core.errors import InputError


def evaluate(
    cases: Annotated[
        list[Path] | None, Argument(help="Folders of videos or CSVs, each with a .json of labels beside it.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="A folder for a strip of frames around each error, or for spoiled videos.")
    ] = None,
    simulated: Annotated[int, Option(min=0, help="Also score this many simulated shots.")] = 0,
    spoiled: Annotated[
        str | None,
        Option(
            metavar="KINDS",
            help="Film the simulated shots as people do, and analyse the files with no options: all, or "
            "kinds such as wide_lens,handheld+dim.",
        ),
    ] = None,
    matches: Annotated[int, Option(min=0, help="Also umpire this many simulated matches.")] = 0,
    seed: Annotated[int, Option(min=0, help="The first simulated scene's seed.")] = 1000,
    find_table: Annotated[bool, Option("--find-table", help="Find each video's table unaided.")] = False,
    recall: Annotated[
        bool, Option("--recall", help="Instead, show where the detector loses the ball. Needs no labels.")
    ] = False,
    ball_states: Annotated[
        bool, Option("--ball-states", help="Instead, score the live states and their predictions.")
    ] = False,
    strokes: Annotated[
        Path | None, Option(help="Also call the spin of the measured strokes in this JSON file.")
    ] = None,
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Measure accuracy against labels or the simulator."""
    if not (cases or simulated or matches or strokes):
        raise InputError("give a folder of cases, --simulated, --matches or --strokes")
    parameters = read_parameters(params, model)
    if spoiled:
        if cases or matches or recall or find_table:
            raise InputError("--spoiled takes only --simulated, --seed and --out")
        from tt_eval.spoiled import evaluate as evaluate_spoiled

        evaluate_spoiled(spoiled, simulated, seed, out, parameters)
        return
    if ball_states:
        from tt_eval import predictions

        for folder in cases or []:
            predictions.evaluate_cases(folder, parameters)
        predictions.evaluate_simulated(simulated, seed, parameters)
        return
    if recall:
        if matches or find_table:
            raise InputError("--recall takes videos or --simulated, and neither --matches nor --find-table")
        from tt_eval.recall import evaluate_simulated, evaluate_videos

        for source in cases or []:
            evaluate_videos(source, out, parameters)
        evaluate_simulated(simulated, seed, out, parameters)
        return
    from tt_eval import labelled, simulation, spins

    for folder in cases or []:
        labelled.evaluate(folder, out, parameters, find_table)
    if strokes:
        spins.evaluate(strokes, seed, parameters)
    simulation.evaluate(simulated, matches, seed, parameters)


def fit(
    cases: Annotated[list[Path], Argument(help="Folders of labelled videos, a subfolder a venue.")],
    out: Annotated[Path, Option(help="The file to write.")] = Path("odds.yaml"),
    simulated: Annotated[int, Option(min=0, help="Also fit to this many simulated shots.")] = 400,
    seed: Annotated[int, Option(min=0, help="The first simulated scene's seed.")] = 1000,
    model: ModelFile = None,
    params: ParamsFile = None,
) -> None:
    """Fit the rules' odds to labelled play."""
    if out.exists():
        raise InputError(f"{out} already exists; choose another file with --out")
    from tt_eval.fitting import fit_to

    fit_to(cases, simulated, seed, out, read_parameters(params, model))


def bench(
    parts: Annotated[
        list[str] | None,
        Argument(help="Any of analyze (default), long, 4k, start, outputs, bags, yolo and live; or all."),
    ] = None,
    footage: Annotated[Path | None, Option(help="Also time the labelled videos in this folder.")] = None,
    seconds: Annotated[float, Option(min=4, help="Length of the rendered video.")] = 90,
) -> None:
    """Measure speed and memory, as ratios from one run."""
    from tt_eval.bench import bench

    bench(parts or ([] if footage else ["analyze"]), footage, seconds)
