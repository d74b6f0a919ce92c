"""Self-contained HTML reports: one session, or progress over several."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tt_core.errors import InputError
from tt_core.files import write_whole
from tt_sessions import wording
from tt_sessions.folder import REPORT_FILE
from tt_sessions.session import SESSION_FILE, Session, by_round, counts
from tt_viz import figures
from tt_viz.palette import COLOURS

GENERATOR = '<meta name="generator" content="tt report">'  # marks a page that may be replaced


def _shown(value: float | None, pattern: str = "{:.1f}") -> str:
    return "\N{EN DASH}" if value is None else pattern.format(value)


@cache
def _templates() -> Environment:
    folder = FileSystemLoader(Path(__file__).parent / "templates")
    templates = Environment(
        loader=folder, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.globals.update(
        figures=figures, wording=wording, colours=COLOURS, by_round=by_round, counts=counts
    )
    templates.filters["shown"] = _shown
    return templates


def session_report(session: Session) -> str:
    return _templates().get_template("match.html" if session.match else "drill.html").render(session=session)


def write_report(session: Session, path: Path) -> None:
    write_whole(path, session_report(session))


def write_progress(sessions: list[tuple[str, Session]], path: Path) -> None:
    """`sessions` by name; they are shown in the order they were played."""
    ordered = sorted(sessions, key=lambda item: (item[1].started or "", item[0]))
    rows = [(name, session, figures.DrillFigures(session.shots)) for name, session in ordered]
    write_whole(path, _templates().get_template("progress.html").render(rows=rows))


def report_on(paths: list[Path], out: Path | None) -> Path:
    """The report that suits the sessions in and below `paths`. Returns where it was written."""
    files = []
    for path in paths:
        if not (found := sorted(path.rglob(SESSION_FILE)) if path.is_dir() else [path]):
            raise InputError(f"{path} holds no {SESSION_FILE}")
        files += [file.resolve() for file in found]
    sessions = {file: Session.load(file) for file in files}
    out = out or (files[0].with_name(REPORT_FILE) if len(sessions) == 1 else Path("progress.html"))
    out = out / "progress.html" if out.is_dir() or not out.suffix else out
    if out.exists() and GENERATOR.encode() not in out.read_bytes()[:500]:
        raise InputError(f"{out} exists and is not a report; choose another output file")
    out.parent.mkdir(parents=True, exist_ok=True)
    if len(sessions) == 1:
        write_report(sessions[files[0]], out)
    else:
        write_progress([(file.parent.name, session) for file, session in sessions.items()], out)
    return out
