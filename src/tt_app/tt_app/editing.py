"""Reading and changing a stored session. Its report and its other files follow each change."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from tt_app.index import stamp_of
from tt_sessions.folder import REPORT_FILE, check_at_rest, save_results
from tt_sessions.session import SESSION_FILE, Session
from tt_viz.report import write_report

ONE_AT_A_TIME = threading.RLock()


@lru_cache(4)
def _stored(folder: Path, _: tuple[int, int]) -> Session:
    return Session.load(folder)


def stored(folder: Path) -> Session:
    """Shared, so not to be changed."""
    return _stored(folder, stamp_of(folder / SESSION_FILE))


def save(session: Session, folder: Path) -> None:
    save_results(session, folder)
    write_report(session, folder / REPORT_FILE)


@contextmanager
def editing(folder: Path) -> Iterator[Session]:
    with ONE_AT_A_TIME:
        check_at_rest(folder)
        yield (session := stored(folder).model_copy())
        save(session, folder)
