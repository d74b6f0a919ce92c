"""A session's pictures, video, trails and files."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from aiohttp import web
from pydantic import FiniteFloat, TypeAdapter

from tt_app.editing import stored
from tt_app.index import stamp_of
from tt_app.pictures import footage_in, frame_at, small_picture
from tt_app.playback import playable_reels
from tt_app.state import folder_of
from tt_core.errors import InputError
from tt_core.images import to_jpeg
from tt_sessions.folder import EXPORTS_FOLDER, SHOTS_FILE, TRACKS_FILE
from tt_sessions.session import SESSION_FILE
from tt_viz.report import session_report
from tt_viz.trails import Trails

routes = web.RouteTableDef()
# A library's first screen asks for many pictures at once, and each may take a core to decode.
PICTURE_MAKERS = ThreadPoolExecutor(2)


def _seconds(request: web.Request, name: str) -> float:
    return TypeAdapter(FiniteFloat).validate_python(request.query.get(name, 0.0))


@routes.get("/api/sessions/{session}/picture.jpg")
async def picture(request: web.Request) -> web.StreamResponse:
    made = asyncio.wrap_future(PICTURE_MAKERS.submit(small_picture, folder_of(request)))
    return web.Response(body=await made, content_type="image/jpeg")


@routes.get("/api/sessions/{session}/frame.jpg")
async def frame(request: web.Request) -> web.StreamResponse:
    folder, time_s = folder_of(request), _seconds(request, "at_s")
    body = await asyncio.to_thread(lambda: to_jpeg(frame_at(footage_in(folder), time_s).to_bgr()))
    return web.Response(body=body, content_type="image/jpeg")


@lru_cache(8)
def _reel_file(folder: Path, name: str, _: tuple[int, int]) -> Path:
    """A browser asks for a part of the file at every seek, and finding a session's video opens it."""
    for reel in playable_reels(footage_in(folder), folder):
        if reel.files[0].name == name:
            return reel.files[0]
    raise InputError("that video is no longer there")


@routes.get("/api/sessions/{session}/video/{name}")
async def video(request: web.Request) -> web.StreamResponse:
    folder = folder_of(request)
    path = await asyncio.to_thread(_reel_file, folder, request.match_info["name"], stamp_of(folder))
    return web.FileResponse(path, headers={"Content-Type": "video/mp4"})


@lru_cache(2)
def _trails(folder: Path, _: tuple[int, int]) -> Trails:
    return Trails(folder)


def _trails_between(folder: Path, start_s: float, end_s: float) -> list[list[list[float]]]:
    """For each ball, rows of the video's time and a share of the picture's width and height."""
    session, stamp = stored(folder), stamp_of(folder / TRACKS_FILE)
    if session.table is None:
        return []
    trails = _trails(folder, stamp).between(session.time_s(start_s), session.time_s(end_s))
    width, height = session.table.size
    return [
        [[session.video_s(time_s), (u + 0.5) / width, (v + 0.5) / height] for time_s, u, v in rows.tolist()]
        for rows in trails
    ]


@routes.get("/api/sessions/{session}/trails")
async def trails(request: web.Request) -> web.StreamResponse:
    span = _seconds(request, "start_s"), _seconds(request, "end_s")
    return web.json_response(await asyncio.to_thread(_trails_between, folder_of(request), *span))


@routes.get("/api/sessions/{session}/report")
async def report(request: web.Request) -> web.StreamResponse:
    folder = folder_of(request)
    text = await asyncio.to_thread(lambda: session_report(stored(folder)))
    return web.Response(text=text, content_type="text/html")


def _download(path: Path) -> web.StreamResponse:
    return web.FileResponse(path, headers={"Content-Disposition": "attachment"})


@routes.get(f"/api/sessions/{{session}}/{{name:{SHOTS_FILE}|{SESSION_FILE}}}")
async def result_file(request: web.Request) -> web.StreamResponse:
    return _download(folder_of(request) / request.match_info["name"])


@routes.get("/api/sessions/{session}/exports")
async def list_exports(request: web.Request) -> web.StreamResponse:
    folder = folder_of(request)
    paths = sorted((folder / EXPORTS_FOLDER).glob("*.mp4"), key=lambda path: -path.stat().st_mtime)
    exports = [{"name": path.name, "bytes": path.stat().st_size} for path in paths]
    mode = (await asyncio.to_thread(stored, folder)).rules.mode
    return web.json_response({"title": folder.name, "mode": mode, "exports": exports})


def _export(request: web.Request) -> Path:
    for path in (folder_of(request) / EXPORTS_FOLDER).glob("*.mp4"):
        if path.name == request.match_info["name"]:
            return path
    raise InputError("that video is no longer there")


@routes.get("/api/sessions/{session}/exports/{name}")
async def exported(request: web.Request) -> web.StreamResponse:
    return _download(_export(request))


@routes.delete("/api/sessions/{session}/exports/{name}")
async def delete_export(request: web.Request) -> web.StreamResponse:
    _export(request).unlink()
    return web.json_response({})
