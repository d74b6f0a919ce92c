"""Deleted sessions wait here, whole, until the user empties it."""

import os
import shutil
import time
from pathlib import Path

from tt_app.library import Library
from tt_core.errors import InputError
from tt_sessions.folder import APP_FILES, FILES, NO_TABLE_FILE, check_at_rest

CONTENT, ORIGIN = "session", "origin"  # in each item: the folder, and a file that says where it was
OURS = (*FILES, *APP_FILES, NO_TABLE_FILE, "truth.json")


class Trash:
    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.own / "deleted"

    def items(self) -> dict[str, str]:
        """Where each was in the library, by its id. The latest comes first."""
        found = sorted(self._path.glob(f"*/{CONTENT}"), reverse=True)
        return {one.parent.name: os.fsdecode(one.with_name(ORIGIN).read_bytes()) for one in found}

    def add(self, folder: Path) -> str:
        check_at_rest(folder)
        item = self._path / str(time.time_ns())
        item.mkdir(parents=True)
        (item / ORIGIN).write_bytes(os.fsencode(self._library.name_of(folder)))
        shutil.move(folder, item / CONTENT)
        return item.name

    def restore(self, item_id: str) -> Path:
        if not (origin := self.items().get(item_id)):
            raise InputError("that session is no longer among the deleted ones")
        folder = self._library.root / origin
        if folder.exists():
            folder = self._library.new_folder(folder.name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        (self._path / item_id / CONTENT).replace(folder)
        shutil.rmtree(self._path / item_id)
        return folder

    def empty(self) -> None:
        """Deletes only what this program wrote. A folder with anything else in it goes back with that."""
        for item_id in self.items():
            content = self._path / item_id / CONTENT
            if not content.is_symlink():  # a linked session lives elsewhere, and stays there
                for path in content.iterdir():
                    if path.name in OURS or path.name.startswith((".part-", ".work-")):
                        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
                if any(content.iterdir()):
                    self.restore(item_id)
                    continue
            shutil.rmtree(self._path / item_id)
