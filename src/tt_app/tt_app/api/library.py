"""Listing, deleting and restoring sessions, and what is going on."""

import asyncio
from typing import Any

from aiohttp import web

from tt_app.index import Entry
from tt_app.jobs import Job
from tt_app.state import STATE, State, folder_of
from tt_sessions.players import player_key, spellings

READING_S = 0.3  # spent on sessions that are new to the index before the page gets what there is
routes = web.RouteTableDef()


def _card(session_id: str, entry: Entry, names: dict[str, str]) -> dict[str, Any]:
    card = {
        "id": session_id,
        "title": entry.title,
        "problem": entry.problem,
        "changed": entry.stamp[0] // 10**6,
    }
    if summary := entry.summary:
        card |= {key: value for key, value in vars(summary).items() if key != "results"}
        card["valid"] = None if summary.mode == "match" else sum(one.successes for one in summary.results)
        card["players"] = [names[player_key(name)] for name in summary.players]
    return card


def _cards(state: State) -> dict[str, Any]:
    entries, unread = state.index.entries(READING_S)
    names = spellings(name for entry in entries.values() if entry.summary for name in entry.summary.players)
    return {
        "sessions": [_card(session_id, entry, names) for session_id, entry in entries.items()],
        "unread": unread,
        "players": sorted(names.values(), key=player_key),
        "deleted": [{"id": item_id, "title": origin} for item_id, origin in state.trash.items().items()],
        "folder": str(state.library.root),
    }


@routes.get("/api/library")
async def list_sessions(request: web.Request) -> web.StreamResponse:
    return web.json_response(await asyncio.to_thread(_cards, request.app[STATE]))


def _job(job: Job, state: State) -> dict[str, Any]:
    run = state.queue.runs.get(job.number)
    return job.model_dump(include={"number", "error", "needs_table"}) | {
        "session": state.library.id_of(state.library.root / job.session),
        "title": job.session,
        "kind": job.task.kind,
        "running": run is not None,
        "share": run and run.share,
    }


@routes.get("/api/activity")
async def activity(request: web.Request) -> web.StreamResponse:
    state = request.app[STATE]
    uploads = [
        {"id": upload.id, "name": upload.name, "share": state.uploads.received(upload) / upload.size}
        for upload in state.uploads.all()
    ]
    jobs = [_job(job, state) for job in state.queue.jobs.values()]
    return web.json_response(
        {"jobs": jobs, "finished": state.queue.finished, "uploads": uploads, "live": state.live.status}
    )


@routes.delete(r"/api/jobs/{number:\d+}")
async def cancel(request: web.Request) -> web.StreamResponse:
    await request.app[STATE].queue.cancel(int(request.match_info["number"]))
    return web.json_response({})


@routes.post(r"/api/jobs/{number:\d+}")
async def retry(request: web.Request) -> web.StreamResponse:
    request.app[STATE].queue.retry(int(request.match_info["number"]))
    return web.json_response({})


@routes.delete("/api/sessions/{session}")
async def delete(request: web.Request) -> web.StreamResponse:
    state, folder = request.app[STATE], folder_of(request)
    for job in state.queue.of(folder):
        await state.queue.cancel(job.number)
    return web.json_response({"deleted": await asyncio.to_thread(state.trash.add, folder)})


@routes.post("/api/deleted/{item}")
async def restore(request: web.Request) -> web.StreamResponse:
    await asyncio.to_thread(request.app[STATE].trash.restore, request.match_info["item"])
    return web.json_response({})


@routes.delete("/api/deleted")
async def empty(request: web.Request) -> web.StreamResponse:
    await asyncio.to_thread(request.app[STATE].trash.empty)
    return web.json_response({})
