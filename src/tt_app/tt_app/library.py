"""A folder of sessions. The session folders are the truth: nothing else is needed to list them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from tt_core.errors import InputError
from tt_sessions.folder import ADDED_FOLDER, new_folder
from tt_sessions.session import SESSION_FILE

OWN_FOLDER = ".app"  # the index, the queue, uploads under way and deleted sessions
DEEPEST = 4  # folders below the library, so that a link in a circle ends
SPARE_BYTES = 300_000_000  # left free, so that corrections can still be saved
LONGEST_NAME = 60


def short_hash(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:16]


def _session_folders(folder: str, depth: int) -> Iterator[Path]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    if depth and {SESSION_FILE, ADDED_FOLDER} & {entry.name for entry in entries}:
        yield Path(folder)
    elif depth < DEEPEST:
        for entry in entries:
            with suppress(OSError):
                if not entry.name.startswith(".") and entry.is_dir():
                    yield from _session_folders(entry.path, depth + 1)


class Library:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        if (self.root / SESSION_FILE).exists():
            raise InputError(f"{root} is one session: the library is the folder that holds it")
        if self.root.is_file():
            raise InputError(f"the library {root} is a file")
        self.own = self.root / OWN_FOLDER
        self.own.mkdir(parents=True, exist_ok=True)
        self._folders: dict[str, Path] = {}

    def name_of(self, folder: Path) -> str:
        return str(folder).removeprefix(f"{self.root}{os.sep}")

    def id_of(self, folder: Path) -> str:
        """What the page knows a session by. It names no files."""
        return short_hash(self.name_of(folder))

    def scan(self) -> dict[str, Path]:
        self._folders = {self.id_of(folder): folder for folder in _session_folders(str(self.root), 0)}
        return self._folders

    def folder(self, session_id: str) -> Path:
        found = self._folders.get(session_id)
        if not (found and found.is_dir()) and not (found := self.scan().get(session_id)):
            raise InputError("that session is no longer in the library")
        return found

    def new_folder(self, name: str) -> Path:
        return new_folder(name.lstrip(".")[:LONGEST_NAME].strip() or "video", self.root)

    def check_room(self, size_bytes: int, what: str) -> None:
        if (lacking := size_bytes + SPARE_BYTES - shutil.disk_usage(self.root).free) > 0:
            raise InputError(f"the disk is too full for {what}: free {max(lacking / 1e9, 0.1):.1f} GB more")
