"""Reviewing one session, correcting it, and asking for work on it."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiohttp import web
from pydantic import BaseModel, Field

from tt_app.details import Details
from tt_app.editing import editing, stored
from tt_app.first_table import first_table
from tt_app.jobs import Analyse, Export, MakePlayable
from tt_app.outline import answer_outline
from tt_app.pictures import footage_in
from tt_app.playback import needs_copy, playable_reels
from tt_app.review import review_of
from tt_app.state import STATE, folder_of
from tt_camera.video import Video
from tt_core.errors import InputError
from tt_sessions import corrections
from tt_sessions.folder import check_at_rest, is_being_written
from tt_sessions.record import Verdict
from tt_sessions.session import SESSION_FILE
from tt_viz.footage import MovedError

routes = web.RouteTableDef()
routes.post("/api/outline")(answer_outline)


class Judgement(BaseModel):
    """Of the call with this id; with none, of a call that was missed at this time of the video."""

    verdict: Verdict
    id: int | None = None
    time_s: float = Field(default=0.0, ge=0, allow_inf_nan=False)


def _video(folder: Path) -> dict[str, Any]:
    try:
        footage = footage_in(folder)
        reels = playable_reels(footage, folder)
        first = Video(*reels[0].files)
    except InputError as error:
        return {"reels": [], "problem": str(error), "can_be_found": isinstance(error, MovedError)}
    return {
        "reels": [
            {"name": reel.files[0].name, "start_s": reel.start_s, "end_s": reel.end_s} for reel in reels
        ],
        "frame_s": 1 / first.rate_hz,
        "is_recording": footage.is_recording,
        "needs_copy": needs_copy(footage, folder),
    }


def _view(folder: Path) -> dict[str, Any]:
    view = {"title": folder.name, "video": _video(folder), "in_play": is_being_written(folder)}
    if not (folder / SESSION_FILE).exists():
        return view
    try:
        session = stored(folder)
    except InputError as error:
        return view | {"problem": str(error)}
    with suppress(InputError):  # a damaged timeline must not keep the calls from being shown
        if first := first_table(session, folder):
            table = first.filmed.model_dump() | {"launcher_side": session.launcher_side}
            view |= {"table": table, "table_s": first.video_s}
    return view | review_of(session)


@routes.get("/api/sessions/{session}")
async def view(request: web.Request) -> web.StreamResponse:
    return web.json_response(await asyncio.to_thread(_view, folder_of(request)))


def _judge(folder: Path, judgement: Judgement) -> dict[str, Any]:
    with editing(folder) as session:
        if judgement.id is None:
            corrections.add_missed(session, session.time_s(judgement.time_s), judgement.verdict)
        else:
            corrections.correct(session, judgement.id, judgement.verdict)
    return review_of(session) | {"judged": judgement.id or session.record.last_id}


@routes.post("/api/sessions/{session}/calls")
async def judge(request: web.Request) -> web.StreamResponse:
    judgement = Judgement.model_validate_json(await request.read())
    return web.json_response(await asyncio.to_thread(_judge, folder_of(request), judgement))


def _describe(folder: Path, details: Details) -> None:
    with editing(folder) as session:
        details.apply(session)


@routes.post("/api/sessions/{session}/details")
async def describe(request: web.Request) -> web.StreamResponse:
    await asyncio.to_thread(_describe, folder_of(request), Details.model_validate_json(await request.read()))
    return web.json_response({})


@routes.post("/api/sessions/{session}/{task:analyse|playable|export}")
async def ask(request: web.Request) -> web.StreamResponse:
    state, folder = request.app[STATE], folder_of(request)
    kind: Any = {"analyse": Analyse, "playable": MakePlayable, "export": Export}[request.match_info["task"]]
    check_at_rest(folder)
    state.library.check_room(0, "that")
    task = kind.model_validate_json(await request.read())
    for earlier in state.queue.of(folder):  # the name that was typed when the video was added
        if isinstance(task, Analyse) and isinstance(earlier.task, Analyse):
            task.player = task.player or earlier.task.player
    await state.queue.add(folder, task)
    return web.json_response({})
