"""One open page's WebSocket: the latest state, beat and picture out; commands in."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import WSMsgType, web

Reply = Callable[[dict[str, Any]], None]  # may be called from any thread
OnCommand = Callable[[Any, Reply], None]
PICTURE_RECEIVED = "picture"


async def page_socket(request: web.Request) -> web.WebSocketResponse:
    socket = web.WebSocketResponse(heartbeat=5, max_msg_size=4096, compress=False)
    await socket.prepare(request)
    return socket


class Viewer:
    def __init__(self, socket: web.WebSocketResponse, latest: dict[str, str | bytes]) -> None:
        self._socket, self._latest = socket, latest
        self._loop = asyncio.get_running_loop()
        self._replies: list[str] = []
        # Only one at a time, or on a slow link the beats and replies would queue behind pictures.
        self._picture_under_way = False
        self.news = asyncio.Event()
        self.news.set()

    async def serve(self, on_command: OnCommand) -> None:
        sender = asyncio.create_task(self._send())
        try:
            async for message in self._socket:
                if message.data == PICTURE_RECEIVED:
                    self._picture_under_way = False
                    self.news.set()
                elif message.type == WSMsgType.TEXT:
                    with suppress(ValueError):
                        on_command(json.loads(message.data), self._reply)
        finally:
            sender.cancel()

    def _reply(self, content: dict[str, Any]) -> None:
        self._loop.call_soon_threadsafe(self._replies.append, json.dumps({"reply": content}))
        self._loop.call_soon_threadsafe(self.news.set)

    async def _send(self) -> None:
        sent: dict[str, str | bytes] = {}
        with suppress(ConnectionError):
            while await self.news.wait():
                self.news.clear()
                for kind, content in list(self._latest.items()):
                    if sent.get(kind) is content:
                        continue
                    if isinstance(content, str):
                        sent[kind] = content
                        await self._socket.send_str(content)
                    elif not self._picture_under_way:
                        sent[kind], self._picture_under_way = content, True
                        await self._socket.send_bytes(content)
                while self._replies:
                    await self._socket.send_str(self._replies.pop(0))
