"""Adding videos: each arrives in pieces, and those that were picked together are then queued together."""

import asyncio
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from tt_app.details import Name
from tt_app.editing import stored
from tt_app.jobs import Analyse
from tt_app.state import STATE, State, folder_of
from tt_app.uploads import Upload
from tt_core.errors import InputError
from tt_sessions.folder import added_videos
from tt_viz.footage import why_another

routes = web.RouteTableDef()


class Arrived(BaseModel):
    uploads: list[str]
    player: Name = ""


def _upload(request: web.Request) -> Upload:
    return request.app[STATE].uploads.find(request.match_info["upload"])


@routes.post("/api/uploads")
async def begin(request: web.Request) -> web.StreamResponse:
    upload = Upload.model_validate_json(await request.read())
    if "new" in request.query:
        await asyncio.to_thread(request.app[STATE].uploads.check_new, upload)
    received = await asyncio.to_thread(request.app[STATE].uploads.begin, upload)
    return web.json_response({"id": upload.id, "received": received})


@routes.put("/api/uploads/{upload}")
async def receive(request: web.Request) -> web.StreamResponse:
    piece, offset = (
        await request.read(),
        TypeAdapter(NonNegativeInt).validate_python(request.query.get("offset")),
    )
    await asyncio.to_thread(request.app[STATE].uploads.write, _upload(request), offset, piece)
    return web.json_response({})


@routes.post("/api/uploads/{upload}")
async def check(request: web.Request) -> web.StreamResponse:
    await asyncio.to_thread(request.app[STATE].uploads.finished, _upload(request))
    return web.json_response({})


@routes.delete("/api/uploads/{upload}")
async def discard(request: web.Request) -> web.StreamResponse:
    await asyncio.to_thread(request.app[STATE].uploads.discard, _upload(request))
    return web.json_response({})


def _shelve(state: State, arrived: Arrived) -> list[Path]:
    """Each recording gets a new session folder."""
    folders = []
    for files in state.uploads.recordings(arrived.uploads):
        folders.append(state.library.new_folder(files[0].stem))
        state.uploads.move(files, folders[-1])
    return folders


@routes.post("/api/sessions")
async def add(request: web.Request) -> web.StreamResponse:
    state, arrived = request.app[STATE], Arrived.model_validate_json(await request.read())
    for folder in await asyncio.to_thread(_shelve, state, arrived):
        await state.queue.add(folder, Analyse(player=arrived.player or None))
    return web.json_response({})


def _give_back(state: State, arrived: Arrived, folder: Path) -> None:
    recordings = state.uploads.recordings(arrived.uploads)
    if added_videos(folder):
        problem = "this session has its video already"
    elif len(recordings) != 1:
        problem = "those files are not one recording"
    elif not (problem := why_another(recordings[0], stored(folder))):
        return state.uploads.move(recordings[0], folder)
    for upload_id in arrived.uploads:
        state.uploads.discard(state.uploads.find(upload_id))
    raise InputError(problem)


@routes.post("/api/sessions/{session}/video")
async def give_back(request: web.Request) -> web.StreamResponse:
    """For a session whose video has moved."""
    arrived = Arrived.model_validate_json(await request.read())
    await asyncio.to_thread(_give_back, request.app[STATE], arrived, folder_of(request))
    return web.json_response({})
