"""Calls and scores in words, for a terminal or a log."""

from tt_core.calls import Point, Shot
from tt_sessions.session import Session

OUTCOME_WORDS = {"valid": "Valid", "incorrect_landing": "Own half", "out": "Out", "miss": "Miss"}
CAUSE_WORDS = {
    "out": "out",
    "net": "net",
    "own_half": "own half",
    "not_returned": "not returned",
    "service_fault": "service fault",
    None: "awarded",
}


def call_line(call: Shot | Point) -> str:
    if isinstance(call, Point):
        return f"{call.time_s:7.1f} s  point to the {call.winner} end: {CAUSE_WORDS[call.cause]}"
    details = [
        call.failure,
        call.speed_mps and f"{call.speed_mps:.1f} m/s",
        call.landing_m and "at x {:+.2f} m, y {:+.2f} m".format(*call.landing_m),
        call.close_call and "close call",
    ]
    return f"Round {call.round}: {call.outcome:<17} {', '.join(str(one) for one in details if one)}".rstrip()


def score_line(session: Session) -> str:
    rules = session.rules
    if match := session.match:
        games, points = ("{}-{}".format(*pair) for pair in (match.games_won, match.points))
        return f"Score: {rules.player} against {rules.opponent}, games {games}, points {points}"
    return f"Score: {rules.player} {session.score.player} - {session.score.machine} Machine"
