"""A bag as a test: its pictures are analysed again, and the calls compared with those that count."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tt_analysis.analysis import Job, OnProgress, start
from tt_analysis.inputs import is_bag
from tt_analysis.parameters import PipelineParameters
from tt_bags.bag import Bag
from tt_bags.recorded_calls import TimedCall, recorded_calls
from tt_core.errors import InputError
from tt_sessions.record import played_s
from tt_sessions.session import SESSION_FILE, Session

SAME_SHOT_S = 0.25  # between two timings of one feed
SAME_POINT_S = 2.5  # a bag has only the moment at which a point was called
START_SLACK_S = 5.0  # by which a recorder may be ahead of its session's first frame


class Difference(NamedTuple):
    time_s: float  # from the bag's first picture
    expected: str | int | None
    found: str | int | None


@dataclass(frozen=True)
class Comparison:
    reference: Path  # where the expected calls come from
    names: tuple[str, str]
    expected: int
    differences: list[Difference]


def differences(expected: list[TimedCall], found: list[TimedCall]) -> Iterator[Difference]:
    """Both are in play order. A call that only one has does not put the later ones out of step."""
    left = list(found)
    for call in expected:
        within_s = SAME_SHOT_S if isinstance(call.result, str) else SAME_POINT_S
        same = min(left, key=lambda one: abs(one.time_s - call.time_s), default=None)
        if same is None or abs(same.time_s - call.time_s) > within_s:
            yield Difference(call.time_s, call.result, None)
            continue
        left.remove(same)
        if same.result != call.result:
            yield Difference(call.time_s, call.result, same.result)
    yield from (Difference(call.time_s, None, call.result) for call in left)


def _calls_of(session: Session, origin_s: float = 0.0) -> list[TimedCall]:
    rallies = [rally for match in session.matches for rally in match.rallies]
    return [
        *(TimedCall(origin_s + played_s(shot), shot.outcome) for shot in session.shots),
        *(TimedCall(origin_s + rally.point.time_s, rally.winner) for rally in rallies),
    ]


def _expected(path: Path, bag: Bag) -> tuple[Path, list[TimedCall]]:
    """The session that the bag lies in comes first, since it may have been corrected afterwards."""
    beside = (path if path.is_dir() else path.parent).absolute().parent / SESSION_FILE
    if beside.exists():
        session = Session.load(beside)
        origin_s = session.first_stamp_s
        if origin_s is not None and -START_SLACK_S < bag.first_stamp_s - origin_s < session.duration_s:
            return beside, _calls_of(session, origin_s)
    return path, recorded_calls(bag)


def check(
    path: Path, parameters: PipelineParameters, on_progress: OnProgress = lambda *_: None
) -> Comparison:
    if not (path.exists() and is_bag(path)):
        raise InputError(f"{path} is not a rosbag2")
    bag = Bag(path, parameters.replay.topic)
    reference, stamped = _expected(path, bag)
    analysis = start(path, Job(parameters, {}))
    analysis.run(on_progress)
    session = analysis.session
    # A recorder that was restarted leaves bags that each hold a part of the session.
    timed = (call._replace(time_s=call.time_s - bag.first_stamp_s) for call in stamped)
    expected = [call for call in timed if -SAME_SHOT_S < call.time_s < session.duration_s + SAME_SHOT_S]
    differing = sorted(differences(expected, _calls_of(session)), key=lambda one: one.time_s)
    return Comparison(reference, session.rules.names, len(expected), differing)
