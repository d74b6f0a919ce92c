"""Joins a page's WebSocket to the scoreboard node's, so that the stop works on every screen of the app.

Messages pass unchanged, beats included, so each end still notices when the other is gone. Whenever what is
behind the socket changes, it is closed: the page then opens another, and repeats a stop that is unconfirmed.
"""

import asyncio
import json
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from aiohttp import ClientError, ClientSession, WSCloseCode, WSMsgType, web

from tt_app.live import Live
from tt_core import clock

BEAT_S = 0.25
NO_SESSION: dict[str, Any] = {"shots": {}, "problems": [], "bounces": []}


async def _pass_on(source: Any, sink: Any) -> None:
    async for message in source:
        if message.type == WSMsgType.TEXT:
            await sink.send_str(message.data)
        elif message.type == WSMsgType.BINARY:
            await sink.send_bytes(message.data)


async def _until_first(*work: Any) -> None:
    tasks = [asyncio.create_task(one) for one in work]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _beat(page: web.WebSocketResponse, live: Live) -> None:
    phase = live.phase
    await page.send_json({"state": NO_SESSION})
    while live.phase == phase:
        await page.send_json({"beat_s": clock.now_s()})
        await asyncio.sleep(BEAT_S)


async def _answer(page: web.WebSocketResponse, live: Live) -> None:
    """Only where no graph is left is a stop sure to have had its effect."""
    async for message in page:
        with suppress(ValueError, TypeError, KeyError):
            command = json.loads(message.data)
            if live.phase == "idle" or command["do"] != "emergency_stop":
                error = "" if command["do"] == "emergency_stop" else "no live session is under way"
                await page.send_json({"reply": {"number": command["number"], "error": error}})


def address_at(scoreboard: str, path: str) -> str:
    """With its token, if it has one."""
    return urlsplit(scoreboard)._replace(path=path).geturl()


async def relay(page: web.WebSocketResponse, live: Live) -> None:
    if not (live.scoreboard and live.phase == "running"):
        await _until_first(_beat(page, live), _answer(page, live))
    else:
        try:
            address = address_at(live.scoreboard, "/live")
            async with ClientSession() as client, client.ws_connect(address) as node:
                await _until_first(_pass_on(page, node), _pass_on(node, page))
        except (ClientError, OSError):  # the node is being restarted
            await page.close()
    await page.close(code=WSCloseCode.SERVICE_RESTART)
