"""Videos on their way into the library. They arrive in pieces, so one that breaks off can be carried on."""

import os
import shutil
import tempfile
from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from tt_app.index import stamp_of
from tt_app.library import Library, short_hash
from tt_camera.parts import recordings_of
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_core.files import write_whole
from tt_sessions.folder import ADDED_FOLDER, unused

ABOUT_FILE, DATA_FOLDER = "upload.json", "data"
LONGEST_NAME_BYTES = 200
SAME_DATE_MS = 2000  # some file systems keep dates no more finely


class Upload(BaseModel):
    name: str
    size: int = Field(ge=0)
    modified_ms: int = Field(ge=0, lt=2**43)

    @field_validator("name")
    @classmethod
    def _plain(cls, name: str) -> str:
        """The name of a file that is neither hidden nor anywhere else."""
        name = "".join(letter for letter in name if letter.isprintable() and letter not in "/\\")
        return name.encode()[-LONGEST_NAME_BYTES:].decode(errors="ignore").lstrip(". ") or "video"

    @property
    def id(self) -> str:
        """The same whenever the same file is picked."""
        return short_hash(self.model_dump_json())


class Uploads:
    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.own / "uploads"

    def all(self) -> list[Upload]:
        return [Upload.model_validate_json(file.read_bytes()) for file in self._path.glob(f"*/{ABOUT_FILE}")]

    def find(self, upload_id: str) -> Upload:
        if not (found := [upload for upload in self.all() if upload.id == upload_id]):
            raise InputError("that upload was discarded: add the video again")
        return found[0]

    def file(self, upload: Upload) -> Path:
        return self._path / upload.id / DATA_FOLDER / upload.name

    def received(self, upload: Upload) -> int:
        return self.file(upload).stat().st_size if self.file(upload).exists() else 0

    def check_new(self, upload: Upload) -> None:
        """Twice in the library, a video would count twice in a player's progress."""
        for folder in self._library.scan().values():
            changed_ns, size = stamp_of(folder / ADDED_FOLDER / upload.name)
            if size == upload.size > 0 and abs(changed_ns / 1e6 - upload.modified_ms) < SAME_DATE_MS:
                raise InputError(f"{upload.name} is in the library already")

    def begin(self, upload: Upload) -> int:
        """Returns how many bytes are already here."""
        if not upload.size:
            raise InputError(f"{upload.name} is empty")
        self._library.check_room(upload.size - self.received(upload), upload.name)
        self.file(upload).parent.mkdir(parents=True, exist_ok=True)
        self.file(upload).touch()
        write_whole(self._path / upload.id / ABOUT_FILE, upload.model_dump_json())
        return self.received(upload)

    def write(self, upload: Upload, offset: int, data: bytes) -> None:
        if offset > self.received(upload) or offset + len(data) > upload.size:
            raise InputError(f"a piece of {upload.name} arrived out of turn: add the video again")
        with self.file(upload).open("r+b") as file:
            file.seek(offset)
            file.write(data)

    def finished(self, upload: Upload) -> Path:
        """The whole file, dated like its original. One that is no video is discarded."""
        path = self.file(upload)
        if self.received(upload) != upload.size:
            raise InputError(f"{upload.name} has not all arrived: add the video again")
        os.utime(path, (upload.modified_ms / 1000,) * 2)
        try:
            Video(path)
        except InputError as error:
            self.discard(upload)
            raise InputError(str(error).replace(str(path), upload.name)) from None
        return path

    def discard(self, upload: Upload) -> None:
        shutil.rmtree(self._path / upload.id)

    def recordings(self, upload_ids: list[str]) -> list[tuple[Path, ...]]:
        """Their files, with those that a camera split from one recording together."""
        with tempfile.TemporaryDirectory() as side_by_side:  # as they were on the camera's card
            files = {}
            for file in (self.finished(self.find(upload_id)) for upload_id in dict.fromkeys(upload_ids)):
                (link := unused(Path(side_by_side, file.name))).symlink_to(file)
                files[link] = file
            return [tuple(files[link] for link in links) for links in recordings_of(files)]

    def move(self, files: tuple[Path, ...], folder: Path) -> None:
        """Into a session's folder, as its video."""
        (folder / ADDED_FOLDER).mkdir(exist_ok=True)
        for file in files:
            shutil.move(file, unused(folder / ADDED_FOLDER / file.name))
            shutil.rmtree(file.parents[1])
