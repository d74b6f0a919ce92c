"""Calls and scores in words, for a terminal or a log."""

from tt_core.calls import Point, Shot, Void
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
SPIN_WORDS = {"top": "topspin", "back": "backspin", "flat": "flat", None: None}
VOID_WORDS = {"interrupted": "the pictures broke off", "lost": "the ball was lost from sight", "let": "a let"}


def marks(call: Shot | Point) -> list[str]:
    """What must be said of a call wherever it is shown."""
    return ["unsure"] * call.unsure + ["corrected"] * bool(call.corrected_from)


def call_line(call: Shot | Point | Void) -> str:
    if isinstance(call, Void):
        return f"{call.time_s:7.1f} s  no call: {VOID_WORDS[call.reason]}"
    if isinstance(call, Point):
        why = ", ".join([CAUSE_WORDS[call.cause], *marks(call)])
        return f"{call.time_s:7.1f} s  point to the {call.winner} end: {why}"
    details = [
        call.failure,
        call.speed_mps and f"{call.speed_mps:.1f} m/s",
        call.landing_m and "at x {:+.2f} m, y {:+.2f} m".format(*call.landing_m),
        call.close_call and "close call",
        *marks(call),
    ]
    return f"Round {call.round}: {call.outcome:<17} {', '.join(str(one) for one in details if one)}".rstrip()


def score_line(session: Session) -> str:
    rules = session.rules
    if match := session.match:
        games, points = ("{}-{}".format(*pair) for pair in (match.games_won, match.points))
        state = f"points {points}" if match.winner is None else f"{rules.names[match.winner]} wins"
        return f"Score: {rules.player} against {rules.opponent}, games {games}, {state}"
    line = f"Score: {rules.player} {session.score.player} - {session.score.machine} Machine"
    if len(games_played := session.games) > 1:
        last = games_played[-1].score
        line += f" in all, {last.player} - {last.machine} in game {len(games_played)}"
    return line


def inferred(session: Session) -> str:
    """What was taken from the play because nobody gave it; empty if nothing was."""
    mode, has_side = session.rules.mode, session.side_inferred and session.rules.mode == "drill"
    if not (session.calls and (session.mode_inferred or has_side)):
        return ""
    where = f" with the launcher at the {session.launcher_side} end" * has_side
    return f"From the play, this is a {mode}{where}."


def notes(session: Session) -> list[str]:
    """The session's own, and what its record leaves open."""
    found = list(session.notes)
    if session.unfinished:
        found.append(f"The analysis was broken off at {session.duration_s:.1f} s; run it again to finish it.")
    if unsure := sum(call.unsure for call in session.calls):
        found.append(f"Unsure calls, which count as their best guess: {unsure} of {len(session.calls)}.")
    if afterwards := session.points_after_match:
        found.append(f"Rallies after the match was won, which do not count: {len(afterwards)}.")
    return found
