"""Self-contained HTML reports: one session, or progress over several."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tt_core.errors import InputError
from tt_core.files import write_whole
from tt_sessions import wording
from tt_sessions.folder import FILES, REPORT_FILE
from tt_sessions.games import counts
from tt_sessions.session import SESSION_FILE, Session
from tt_sessions.summary import Summary, middle, summary_of
from tt_viz import figures
from tt_viz.palette import COLOURS
from tt_viz.progress import series_of

GENERATOR = '<meta name="generator" content="tt report">'  # marks a page that may be replaced


def _shown(value: float | None, pattern: str = "{:.1f}") -> str:
    return "\N{EN DASH}" if value is None else pattern.format(value)


@cache
def _templates() -> Environment:
    folder = FileSystemLoader(Path(__file__).parent / "templates")
    templates = Environment(
        loader=folder, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.globals.update(figures=figures, wording=wording, colours=COLOURS, counts=counts, middle=middle)
    templates.filters["shown"] = _shown
    return templates


def session_report(session: Session) -> str:
    return _templates().get_template("match.html" if session.match else "drill.html").render(session=session)


def write_report(session: Session, path: Path) -> None:
    write_whole(path, session_report(session))


def progress_report(sessions: list[tuple[str, Summary]], left_out: list[InputError]) -> str:
    """`sessions` by name; they are shown in the order they were played."""
    rows = sorted(sessions, key=lambda item: (item[1].started or "", item[0]))
    series = series_of([summary for _, summary in rows])
    return _templates().get_template("progress.html").render(rows=rows, series=series, left_out=left_out)


def _shown_in(folder: Path) -> list[Path]:
    """Not those in hidden folders, where the app keeps deleted sessions."""
    files = sorted(folder.rglob(SESSION_FILE))
    return [
        file for file in files if not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]


def _session_files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not (found := _shown_in(path) if path.is_dir() else [path]):
            raise InputError(f"{path} holds no {SESSION_FILE}")
        files += [file.resolve() for file in found]
    return list(dict.fromkeys(files))


def _check_replaceable(out: Path, own_report: Path | None) -> None:
    """Only a page of ours is replaced, and a session's report only by that session's."""
    if out.exists() and GENERATOR.encode() not in out.read_bytes()[:500]:
        raise InputError(f"{out} exists and is not a report; choose another output file")
    place = out.resolve()
    if place != own_report and place.name.lower() in FILES and place.with_name(SESSION_FILE).exists():
        raise InputError(f"{out} belongs to the session in that folder; choose another output file")


def report_on(paths: list[Path], out: Path | None) -> tuple[Path, list[InputError]]:
    """The report that suits the sessions in and below `paths`.

    Returns where it was written, and why each session that could not be read was left out.
    """
    files, sessions, left_out = _session_files(paths), [], []
    for file in files:
        try:
            sessions.append((file.parent.name, Session.load(file)))
        except InputError as error:
            left_out.append(error)
    if not sessions:
        raise left_out[0]
    own_report = files[0].with_name(REPORT_FILE) if len(files) == 1 else None
    out = out or own_report or Path("progress.html")
    out = out / "progress.html" if out.is_dir() or not out.suffix else out
    _check_replaceable(out, own_report)
    out.parent.mkdir(parents=True, exist_ok=True)
    if own_report:
        write_report(sessions[0][1], out)
    else:
        write_whole(out, progress_report([(name, summary_of(one)) for name, one in sessions], left_out))
    return out, left_out
