"""`tt fit`: the rules' odds that make the true calls likeliest, with each venue left out in turn.

Calls change in jumps, so slopes are taken over wide steps. The outer product of each example's slopes stands
in for the curvature, which lets one set of slopes serve the fit on all venues and on each subset.
"""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tt_analysis.parameters import PipelineParameters
from tt_core.calls import Point, Shot
from tt_core.errors import InputError
from tt_core.files import write_model
from tt_core.table import Floats
from tt_eval.examples import Example, gathered
from tt_eval.simulation import SHOTS_A_SCENE
from tt_scoring.odds import ODDS, ODDS_FILE, Odds

STEP_NATS, STEP_FACTOR = 0.5, 1.2
PRIOR_STEPS = 0.5  # the standard deviation of a value about the one that the fit starts from
LEAST_DOUBT = 0.005  # labels are wrong that often
# A wrong or missing call costs this on top of its doubt, since the score counts it whatever its confidence.
MISTAKE_NATS = 2.3


def _numbers(content: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    for name, value in content.items():
        yield from _numbers(value) if isinstance(value, dict) else [(content, name)]


def stepped(odds: Odds, steps: Floats) -> Odds:
    content = odds.model_dump()
    for (values, name), step in zip(list(_numbers(content)), steps.tolist(), strict=True):
        value = (
            values[name] + step * STEP_NATS if name.endswith("_nats") else values[name] * STEP_FACTOR**step
        )
        values[name] = round(value, 3)
    return Odds.model_validate(content)


def _judged(example: Example, odds: Odds) -> Iterator[tuple[Shot | Point | None, bool | None]]:
    """Each call with whether it is right, if that is known, and None for each that is missing."""
    open_truths = list(example.truths)
    for call in example.calls(odds):
        time_s = call.time_s if isinstance(call, Point) or example.are_returns else call.feed_time_s or 0.0
        if truth := next((one for one in open_truths if one.span_s[0] <= time_s < one.span_s[1]), None):
            open_truths.remove(truth)
            result = call.winner if isinstance(call, Point) else call.outcome
            yield call, None if truth.result is None else truth.result == result
        elif not example.are_returns:
            yield call, False
    yield from [(None, False)] * len(open_truths)


def loss_nats(example: Example, odds: Odds) -> float:
    nats = 0.0
    for call, is_right in _judged(example, odds):
        if is_right is not None:
            confidence = call.confidence if call else 0.5
            nats -= math.log(max(confidence if is_right else 1 - confidence, LEAST_DOUBT))
            nats += MISTAKE_NATS * (not is_right)
    return nats


def slopes_of(examples: list[Example], odds: Odds) -> Floats:
    """Of each example's loss, by each value's step."""
    units = np.eye(len(list(_numbers(odds.model_dump()))))
    pairs = [(stepped(odds, unit), stepped(odds, -unit)) for unit in units]
    other = {"match": "drill", "drill": "match"}

    def slope(one: Example, up: Odds, down: Odds) -> float:
        matters = getattr(up, other[one.mode]) == getattr(down, other[one.mode])
        return (loss_nats(one, up) - loss_nats(one, down)) / 2 if matters else 0.0

    return np.array([[slope(one, up, down) for up, down in pairs] for one in examples])


def best(odds: Odds, slopes: Floats) -> Odds:
    curvature = slopes.T @ slopes + np.eye(slopes.shape[1]) / PRIOR_STEPS**2
    return stepped(odds, -np.linalg.solve(curvature, slopes.sum(0)))


def summary(examples: list[Example], odds: dict[str, Odds]) -> str:
    """With each venue's own odds."""
    counts = Counter(
        "uncalled" if call is None else ("right" if is_right else "wrong") + ", unsure" * call.unsure
        for one in examples
        for call, is_right in _judged(one, odds[one.venue])
        if is_right is not None
    )
    nats = sum(loss_nats(one, odds[one.venue]) for one in examples)
    return f"{nats:.1f} nats; " + "; ".join(f"{count} {name}" for name, count in sorted(counts.items()))


def fit(examples: list[Example], odds: Odds) -> Odds:
    """One step from `odds`. Prints how the venues fare before it, and after a step fitted without them."""
    slopes, venues = slopes_of(examples, odds), np.array([one.venue for one in examples])
    left_out = {venue: best(odds, slopes[venues != venue]) for venue in venues.tolist()}
    for mode, is_whole in sorted({(one.mode, one.is_whole) for one in examples}):
        alike = [one for one in examples if (one.mode, one.is_whole) == (mode, is_whole)]
        print(f"{mode}, {'as filmed' if is_whole else 'with detections taken away'}")
        print(f"    before: {summary(alike, dict.fromkeys(left_out, odds))}")
        print(f"    each venue left out: {summary(alike, left_out)}", flush=True)
    return best(odds, slopes)


def fit_to(folders: list[Path], shots: int, seed: int, out: Path, parameters: PipelineParameters) -> None:
    examples = list(gathered(folders, range(seed, seed + math.ceil(shots / SHOTS_A_SCENE)), parameters))
    if not examples:
        raise InputError("there is nothing to fit to: the cases must be videos")
    write_model(out, fit(examples, ODDS))
    print(f"Saved {out}. It takes effect in place of {ODDS_FILE}.")
