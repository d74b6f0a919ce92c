"""What the review screen shows of a session. Its times are the video's, so the page converts nothing."""

from collections.abc import Iterator
from typing import Any

from tt_core.calls import Point, Shot
from tt_sessions import wording
from tt_sessions.matches import Rally
from tt_sessions.record import PLAYERS, Call, played_s
from tt_sessions.session import Session
from tt_viz.figures import zone_name
from tt_viz.spans import LEAD_S, TAIL_S, span_of

Row = dict[str, Any]
KMH_PER_MPS = 3.6


def _row(call: Call, session: Session, **fields: Any) -> Row:
    start_s, end_s = span_of(call)
    return {
        "id": call.id,
        "start_s": session.video_s(start_s),
        "played_s": session.video_s(played_s(call)),
        "end_s": session.video_s(end_s),
        "unsure": call.unsure,
        "marks": wording.marks(call),
        **fields,
    }


def _shot_row(shot: Shot, session: Session, title: str) -> Row:
    details = [
        shot.failure,
        shot.speed_mps and f"{shot.speed_mps * KMH_PER_MPS:.0f} km/h",
        wording.SPIN_WORDS.get(shot.spin),
        shot.close_call and "close call",
    ]
    return _row(
        shot,
        session,
        title=title,
        verdict=shot.outcome,
        words=wording.OUTCOME_WORDS[shot.outcome],
        details=[detail for detail in details if detail],
        landings=[shot.landing_m] if shot.landing_m else [],
        zone=zone_name(shot.landing_m) if shot.landing_m and shot.outcome == "valid" else "",
    )


def _point_row(point: Point, winner: int, session: Session, title: str) -> Row:
    turn = 1 if point.launcher_side == session.launcher_side else -1
    places = [stroke.landing_m for stroke in point.strokes if stroke.landing_m]
    strokes = len(point.strokes)
    return _row(
        point,
        session,
        title=title,
        verdict=PLAYERS[winner],
        words=f"{session.rules.names[winner]} ({point.winner})",
        details=[
            wording.CAUSE_WORDS[point.cause],
            *[f"{strokes} stroke{'s' * (strokes > 1)}"] * bool(strokes),
        ],
        landings=[(turn * x_m, turn * y_m) for x_m, y_m in places],
        zone=zone_name(places[-1]) if places else "",
    )


def _rally_row(rally: Rally, session: Session, number: int) -> Row:
    title = "Point {} at {}\N{EN DASH}{}".format(number, *rally.before.points)
    return _point_row(rally.point, rally.winner, session, title)


def _rows(session: Session) -> Iterator[Row]:
    """A call that does not count is listed too, so that it can be brought back."""
    removed = {"verdict": "removed", "unsure": False, "marks": [], "landings": [], "zone": ""}
    for number, shot in enumerate(session.shots, 1):
        yield _shot_row(shot, session, f"Shot {number}")
    for number, rally in enumerate((rally for match in session.matches for rally in match.rallies), 1):
        yield _rally_row(rally, session, number)
    for match in session.matches:
        for rally in match.undone:
            yield _point_row(rally.point, rally.winner, session, "Removed") | removed
        for point in match.afterwards:
            row = _point_row(point, int(point.winner != match.ends[0]), session, "After the match")
            yield row | {"unsure": False, "marks": []}
    verdicts = session.record.verdicts
    for call in session.record.calls:
        if isinstance(call, Shot) and not session.matches and verdicts.get(call.id) == "removed":
            yield _shot_row(call, session, "Removed") | removed


def _void_rows(session: Session) -> Iterator[Row]:
    for number, void in enumerate(session.voids, 1):
        yield {
            "id": -number,
            "start_s": session.video_s(max(void.time_s - 2 * LEAD_S, 0.0)),
            "played_s": session.video_s(void.time_s),
            "end_s": session.video_s(void.time_s + TAIL_S),
            "unsure": False,
            "marks": [],
            "title": "Not called",
            "verdict": "void",
            "words": "",
            "details": [wording.VOID_WORDS[void.reason]],
            "landings": [],
            "zone": "",
        }


def _verdicts(session: Session) -> list[tuple[str, str]]:
    """What a person can say of a call here, each with its words."""
    if session.matches:
        return [
            (verdict, f"Point to {name}") for verdict, name in zip(PLAYERS, session.rules.names, strict=True)
        ]
    return list(wording.OUTCOME_WORDS.items())


def review_of(session: Session) -> Row:
    rules, judged = session.rules, session.record.verdicts
    rows = sorted([*_rows(session), *_void_rows(session)], key=lambda row: row["played_s"])
    for row in rows:
        if row["id"] in judged and row["verdict"] != "removed" and not row["marks"]:
            row["marks"] = ["checked"]
    return {
        "details": {
            "mode": rules.mode,
            "player": rules.player,
            "opponent": rules.opponent,
            "best_of": rules.best_of,
            "first_server": session.matches[0].first_server if session.matches else None,
            "drill": session.drill,
            "started": (session.started or "")[:16],
        },
        "launcher_side": session.launcher_side,
        "score": wording.score_line(session).removeprefix("Score: "),
        "unfinished": session.unfinished,
        "inferred": wording.inferred(session),
        "notes": wording.notes(session),
        "verdicts": _verdicts(session),
        "calls": rows,
    }
