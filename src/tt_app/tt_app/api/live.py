"""Setting up, starting and ending a live session. The scoreboard's own addresses lead to its node."""

import asyncio
import time

from aiohttp import ClientError, ClientSession, web
from pydantic import BaseModel

from tt_app.details import Name
from tt_app.editing import stored
from tt_app.equipment import Choices, cabled_launchers, equipment
from tt_app.live import NO_ROS, has_ros
from tt_app.preview import preview
from tt_app.relay import address_at, relay
from tt_app.state import STATE, folder_of
from tt_app.viewer import page_socket
from tt_core.errors import InputError
from tt_sessions.replays import replays_in
from tt_viz.spans import span_of

REPLAY_WAIT_S = 20.0
SAME_END_S = 0.3  # a replay ends with the last picture before its span does

routes = web.RouteTableDef()


class Players(BaseModel):
    player: Name
    opponent: Name = ""


@routes.get("/api/live")
async def on_offer(_: web.Request) -> web.StreamResponse:
    if not has_ros():
        return web.json_response({"choices": {}, "problem": NO_ROS})
    return web.json_response({"choices": await asyncio.to_thread(equipment), "cabled": cabled_launchers()})


@routes.post("/api/live/preview")
async def look(request: web.Request) -> web.StreamResponse:
    live, camera = request.app[STATE].live, Choices.model_validate_json(await request.read()).camera
    async with live.turn:
        if live.phase != "idle":
            raise InputError("the camera is in use")
        return web.json_response(await asyncio.to_thread(preview, camera))


@routes.post("/api/live")
async def start(request: web.Request) -> web.StreamResponse:
    await request.app[STATE].live.start(Choices.model_validate_json(await request.read()))
    return web.json_response({})


@routes.post("/api/live/players")
async def switch(request: web.Request) -> web.StreamResponse:
    players = Players.model_validate_json(await request.read())
    await request.app[STATE].live.switch(players.player, players.opponent)
    return web.json_response({})


@routes.delete("/api/live")
async def stop(request: web.Request) -> web.StreamResponse:
    await request.app[STATE].live.stop()
    return web.json_response({})


@routes.get("/live")
async def socket(request: web.Request) -> web.StreamResponse:
    await relay(page := await page_socket(request), request.app[STATE].live)
    return page


@routes.get("/snapshot.jpg")
@routes.get("/report")
async def from_node(request: web.Request) -> web.StreamResponse:
    if not (scoreboard := request.app[STATE].live.scoreboard):
        raise InputError("no live session is under way")
    try:
        async with ClientSession() as client, client.get(address_at(scoreboard, request.path)) as answer:
            headers = {"Content-Type": answer.headers["Content-Type"]}
            return web.Response(body=await answer.read(), status=answer.status, headers=headers)
    except ClientError:
        raise InputError("the live session is not answering") from None


@routes.get("/api/sessions/{session}/replay")
async def last_replay(request: web.Request) -> web.StreamResponse:
    """The last call's is written when it has played out, so it may have to be waited for."""
    folder, deadline_s = folder_of(request), time.monotonic() + REPLAY_WAIT_S
    if not (calls := (await asyncio.to_thread(stored, folder)).calls):
        raise InputError("nothing has been called yet")
    _, end_s = span_of(calls[-1])
    while time.monotonic() < deadline_s:
        for replay in replays_in(folder):
            if abs(replay.end_s - end_s) < SAME_END_S:
                return web.json_response({"name": replay.path.name})
        await asyncio.sleep(0.2)
    raise InputError("no video was kept of the last call")
