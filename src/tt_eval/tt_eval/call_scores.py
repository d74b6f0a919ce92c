"""The measures of calls on real footage: whole points, real returns, and how well confidence sorts them."""

from dataclasses import dataclass

from tt_core.calls import Point, Shot
from tt_eval.labels import LabelledPoint

SERVE_WITHIN_S, LANDING_WITHIN_S = 0.5, 0.15


@dataclass
class Sureness:
    """Of the calls whose truth is known."""

    calls: int = 0
    unsure: int = 0
    surely_wrong: int = 0

    def add(self, call: Shot | Point, is_right: bool) -> None:
        self.calls += 1
        self.unsure += call.unsure
        self.surely_wrong += not (call.unsure or is_right)

    def __str__(self) -> str:
        return f"of {self.calls} calls, {self.unsure} unsure and {self.surely_wrong} sure but wrong"


def are_whole_points(called: list[Point], true: list[LabelledPoint], sureness: Sureness) -> bool:
    """Exactly the labelled points, each after its serve and with its winner."""
    right: dict[int, Point] = {}
    for point in called:
        served = [index for index, one in enumerate(true) if one.serve_s - SERVE_WITHIN_S < point.time_s]
        is_right = bool(served) and served[-1] not in right and true[served[-1]].winner == point.winner
        sureness.add(point, is_right)
        if is_right:
            right[served[-1]] = point
    return len(called) == len(right) == len(true)


@dataclass
class ReturnTally:
    """The drill rules on a rally, with each end as the launcher's in turn: every return must be valid."""

    returns: int = 0
    valid: int = 0
    false_faults: int = 0
    sure_false_faults: int = 0

    def add(self, shots: list[Shot], bounces_s: list[float], sureness: Sureness) -> None:
        valid = [shot for shot in shots if shot.outcome == "valid"]
        for bounce_s in bounces_s[3:]:
            self.returns += 1
            if shot := next((one for one in valid if abs(one.time_s - bounce_s) < LANDING_WITHIN_S), None):
                self.valid += 1
                sureness.add(shot, True)
        for shot in shots if len(bounces_s) > 2 else []:
            if shot.outcome != "valid" and bounces_s[1] < (shot.feed_time_s or 0.0) < bounces_s[-2] - 0.1:
                self.false_faults += 1
                self.sure_false_faults += not shot.unsure
                sureness.add(shot, False)

    def __str__(self) -> str:
        return (
            f"{self.valid} of {self.returns} called valid, {self.false_faults} false faults "
            f"({self.sure_false_faults} sure)"
        )
