"""What a person can say about a session. Each adds to its record."""

from dataclasses import replace
from typing import cast

from tt_core.calls import Outcome, Point, Shot
from tt_core.errors import InputError
from tt_sessions.games import OUTCOMES
from tt_sessions.matches import Match
from tt_sessions.record import PLAYERS, FirstServer, Start, Verdict
from tt_sessions.session import Session


def correct(session: Session, call_id: int, verdict: Verdict) -> None:
    """Overrule, confirm or remove a call. Any other verdict brings a removed one back."""
    call = next((call for call in session.record.calls if call.id == call_id), None)
    if call is None:
        raise InputError(f"there is no call with the id {call_id}")
    kind, verdicts = ("shot", OUTCOMES) if isinstance(call, Shot) else ("point", PLAYERS)
    if verdict not in (*verdicts, "removed"):
        raise InputError(f"{verdict!r} is not a correction of a {kind}")
    session.record = session.record.with_correction(call_id, verdict)


def add_missed(session: Session, time_s: float, verdict: Verdict) -> None:
    """A shot or point that the system did not call, in its place in the order of play."""
    if verdict not in (PLAYERS if session.matches else OUTCOMES):
        raise InputError(f"{verdict!r} is not a call of a {session.rules.mode}")
    call: Shot | Point
    if session.matches:
        later = (one.ends for match in session.matches for one in match.rallies if one.point.time_s > time_s)
        winner = next(later, session.matches[-1].ends)[PLAYERS.index(verdict)]
        call = Point(time_s, winner, None, launcher_side=session.launcher_side)
    else:
        call = Shot(0, None, cast(Outcome, verdict), time_s=time_s)
    record = session.record.with_entry(call)
    session.record = record.with_correction(record.last_id, verdict)


def _match_in_play(session: Session) -> Match:
    if not session.matches:
        raise InputError("only a match has points")
    return session.matches[-1]


def undo_point(session: Session) -> None:
    if not (rallies := _match_in_play(session).rallies):
        raise InputError("there is no point to undo")
    correct(session, rallies[-1].point.id, "removed")


def award(session: Session, player: int) -> None:
    """Give a point that the system missed. Straight after an undo, it takes the undone point's place."""
    match, record = _match_in_play(session), session.record
    time_s, last = session.duration_s, record.corrections[-1:]
    for rally in match.undone:
        # Whatever was knocked about after a match point must not come between.
        if (
            last
            and rally.point.id == last[0].id
            and rally.before.after_point(rally.winner).winner is not None
        ):
            time_s = rally.point.time_s
    if match.score.winner is not None and time_s >= match.rallies[-1].point.time_s:
        raise InputError("the match is over: undo its last point, or start a new one")
    add_missed(session, time_s, PLAYERS[player])


def set_first_server(session: Session, match: int, player: int) -> None:
    said = (*session.record.first_servers, FirstServer(match, player))
    session.record = replace(session.record, first_servers=said)


def set_server(session: Session, player: int) -> None:
    """Say who serves next."""
    turns = replace(_match_in_play(session).score, first_server=0).server
    set_first_server(session, len(session.matches) - 1, player ^ turns)


def new_game(session: Session) -> None:
    """Or a new match. What has been played stays in the session."""
    shots = session.rules.game_shots if session.rules.mode == "drill" else None
    session.record = session.record.with_entry(Start(session.duration_s, shots))
