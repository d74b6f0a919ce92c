"""Starts and ends the graph of a live session, in a process of its own."""

import asyncio
import importlib.util
import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from tt_app.child import end_child, start_child
from tt_app.equipment import Choices
from tt_app.library import Library
from tt_core.calibration import Calibration
from tt_core.errors import InputError
from tt_sessions.folder import PARAMETERS_FILE
from tt_sessions.replays import keep_within
from tt_sessions.session import SESSION_FILE, Session

Phase = Literal["idle", "starting", "running", "stopping"]
SESSION_REPLAYS_MB, LIBRARY_REPLAYS_MB = 500, 5000
OWN_PARAMETERS = "params.yaml"  # in the library, for whatever the page does not ask
NO_ROS = "Live needs ROS 2, which is not installed here. Videos can be analysed without it."


def has_ros() -> bool:
    return importlib.util.find_spec("rclpy") is not None


class Live:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._child: asyncio.subprocess.Process | None = None
        self._follower: asyncio.Task[None] | None = None
        self._choices: Choices | None = None
        self._folder: Path | None = None
        self._error = ""
        self.turn = asyncio.Lock()  # held to start or stop, and by whoever else opens the camera
        self.phase: Phase = "idle"
        self.scoreboard: str = ""  # its node's own page

    @property
    def status(self) -> dict[str, Any]:
        names = self._choices.model_dump(include={"mode", "player", "opponent"}) if self._choices else {}
        session = self._folder and self._library.id_of(self._folder)
        return {"phase": self.phase, "error": self._error, "session": session, **names}

    async def start(self, choices: Choices, table: Calibration | None = None) -> None:
        async with self.turn:
            if self.phase != "idle":
                raise InputError("a live session is already under way")
            if not has_ros():
                raise InputError(NO_ROS)
            arguments = await asyncio.to_thread(choices.arguments)
            folder = await asyncio.to_thread(self._make_room)
            if (own := self._library.root / OWN_PARAMETERS).exists():
                arguments["params_file"] = str(own)
            if table:
                table.save(kept := self._library.own / "table.yaml")
                arguments |= {"table": str(kept), "corners": None, "launcher_side": None}
            arguments |= {"out": str(folder), "browser": False, "replays_mb": SESSION_REPLAYS_MB}
            self._child = await start_child("tt_app.live_graph", json.dumps(arguments))
            self._choices, self._folder, self._error, self.phase = choices, folder, "", "starting"
            self._follower = asyncio.create_task(self._follow(self._child, folder))

    def _make_room(self) -> Path:
        keep_within(self._library.scan().values(), (LIBRARY_REPLAYS_MB - SESSION_REPLAYS_MB) * 10**6)
        self._library.check_room(SESSION_REPLAYS_MB * 10**6, "a live session")
        return self._library.new_folder(f"{datetime.now():%Y-%m-%d_%H-%M-%S}")

    async def stop(self) -> None:
        async with self.turn:
            if self._child and self._follower:
                self.phase = "stopping"
                end_child(self._child)
                await asyncio.shield(self._follower)

    async def switch(self, player: str, opponent: str) -> None:
        """A session is one player's, so the next player gets a new one, with the table where it is now."""
        if not (self._choices and self._folder and self.phase == "running"):
            raise InputError("no live session is under way")
        await self.stop()
        table = None
        with suppress(InputError):
            table = (await asyncio.to_thread(Session.load, self._folder)).table
        await self.start(self._choices.model_copy(update={"player": player, "opponent": opponent}), table)

    async def _follow(self, child: asyncio.subprocess.Process, folder: Path) -> None:
        assert child.stdout
        error = "the live session stopped unexpectedly; the terminal may say why"
        async for raw in child.stdout:
            label, _, rest = (line := raw.decode(errors="replace").rstrip()).partition(": ")
            if label == "Scoreboard":
                self.scoreboard = rest
                self.phase = "running" if self.phase == "starting" else self.phase
                continue
            error = rest if label == "error" else error
            with suppress(OSError):  # the terminal may be gone
                print(line, flush=True)
        failed = await child.wait() and self.phase != "stopping"
        if not (folder / SESSION_FILE).exists():
            with suppress(OSError):
                (folder / PARAMETERS_FILE).unlink(missing_ok=True)
                folder.rmdir()
        self._child, self.scoreboard, self._error, self.phase = None, "", error if failed else "", "idle"
