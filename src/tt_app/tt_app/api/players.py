"""The players of a library: their progress, and renaming or merging them."""

import asyncio
from dataclasses import replace

from aiohttp import web
from pydantic import BaseModel

from tt_app.details import Name
from tt_app.editing import editing
from tt_app.state import STATE, State
from tt_core.errors import InputError
from tt_sessions.folder import check_at_rest
from tt_sessions.players import player_key, renamed
from tt_sessions.summary import Summary
from tt_viz.report import progress_report

routes = web.RouteTableDef()


class Renaming(BaseModel):
    old: str
    new: Name


def _sessions_of(state: State, name: str) -> dict[str, tuple[str, Summary]]:
    """By id, with their titles."""
    entries, _ = state.index.entries()
    return {
        session_id: (entry.title, entry.summary)
        for session_id, entry in entries.items()
        if entry.summary and player_key(name) in map(player_key, entry.summary.players)
    }


def _progress(state: State, name: str) -> str:
    rows = [
        (
            title,
            replace(one, results=tuple(r for r in one.results if player_key(r.player) == player_key(name))),
        )
        for title, one in _sessions_of(state, name).values()
    ]
    return progress_report(rows, [])


@routes.get("/api/progress")
async def progress(request: web.Request) -> web.StreamResponse:
    text = await asyncio.to_thread(_progress, request.app[STATE], request.query.get("player", ""))
    return web.Response(text=text, content_type="text/html")


def _rename(state: State, old: str, new: str) -> None:
    """A name that another player has merges the two."""
    if not new:
        raise InputError("a player needs a name")
    sessions = _sessions_of(state, old)
    if player_key(old) != player_key(new) and sessions.keys() & _sessions_of(state, new).keys():
        raise InputError(f"{old} and {new} have played each other, so they cannot be one player")
    folders = [state.library.folder(session_id) for session_id in sessions]
    for folder in folders:
        check_at_rest(folder)
    for folder in folders:
        with editing(folder) as session:
            session.rules = renamed(session.rules, old, new)


@routes.post("/api/players")
async def rename(request: web.Request) -> web.StreamResponse:
    renaming = Renaming.model_validate_json(await request.read())
    await asyncio.to_thread(_rename, request.app[STATE], renaming.old, renaming.new)
    return web.json_response({})
