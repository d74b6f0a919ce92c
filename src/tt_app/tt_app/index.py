"""The summary of every session in a library, kept on disk so that each session is read only once."""

import math
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from tt_app.library import Library
from tt_core.errors import InputError
from tt_core.files import write_whole
from tt_sessions.folder import added_videos
from tt_sessions.session import SESSION_FILE, Session
from tt_sessions.summary import Summary, summary_of

INDEX_FILE = "index-1.json"  # a change in what a summary means needs another name


@dataclass(frozen=True)
class Entry:
    stamp: tuple[int, int]  # of the session's file: when it was changed, and its size
    title: str
    summary: Summary | None = None  # None before the analysis, or where there is a problem
    problem: str = ""


ENTRIES = TypeAdapter(dict[str, Entry])
NO_FILE = (0, 0)


def stamp_of(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return NO_FILE
    return status.st_mtime_ns, status.st_size


def _entry(folder: Path, stamp: tuple[int, int]) -> Entry:
    title = next((video.name for video in added_videos(folder)), folder.name)
    title = title.encode(errors="replace").decode()
    if stamp == NO_FILE:
        return Entry(stamp, title)
    try:
        return Entry(stamp, title, summary_of(Session.load(folder)))
    except InputError as error:
        return Entry(stamp, title, problem=str(error).encode(errors="replace").decode())


class Index:
    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.own / INDEX_FILE
        self._lock = threading.Lock()
        self._entries: dict[str, Entry] = {}
        with suppress(OSError, ValueError):  # it is built again
            self._entries = ENTRIES.validate_json(self._path.read_bytes())

    def entries(self, within_s: float = math.inf) -> tuple[dict[str, Entry], int]:
        """By id, and the count of sessions that there was no time to read. The newest are read first."""
        with self._lock:
            deadline_s, folders = time.monotonic() + within_s, self._library.scan()
            stamps = {key: stamp_of(folder / SESSION_FILE) for key, folder in folders.items()}
            known = {key: entry for key, entry in self._entries.items() if entry.stamp == stamps.get(key)}
            unread = sorted(stamps.keys() - known.keys(), key=lambda key: stamps[key])
            while unread:
                key = unread.pop()
                known[key] = _entry(folders[key], stamps[key])
                if time.monotonic() > deadline_s:
                    break
            if known != self._entries:
                self._entries = known
                with suppress(OSError):  # a full disk must not hide the library
                    write_whole(self._path, ENTRIES.dump_json(known).decode())
            return known, len(unread)
