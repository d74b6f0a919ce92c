"""The read-only part of Foxglove's WebSocket protocol, on loopback.

Browsers let any page open a WebSocket to this machine, so the server must check which page asks.
The one in `foxglove-sdk` cannot.
"""

import asyncio
import socket
import struct
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Annotated, NamedTuple

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

PROTOCOLS = ("foxglove.sdk.v1", "foxglove.websocket.v1")  # the same messages, under a new and an old name
MESSAGE_HEADER = struct.Struct("<BIQ")  # the opcode, the subscription and the time in nanoseconds
MESSAGE_OPCODE = 1
BACKLOG = 1024  # messages for each client; a slow one loses the oldest


class Channel(NamedTuple):
    topic: str
    type_name: str
    definition: str


class _Subscription(BaseModel):
    id: Annotated[int, Field(ge=0, lt=2**32)]
    channel: int = Field(alias="channelId")


class _Request(BaseModel):
    """`subscribe` or `unsubscribe`. Any other has neither field, and so does nothing."""

    added: list[_Subscription] = Field(default=[], alias="subscriptions")
    removed: list[int] = Field(default=[], alias="subscriptionIds")


class _Client:
    def __init__(self) -> None:
        self.channels: dict[int, int] = {}  # by subscription; replaced whole, as another thread reads it
        self._outbox: asyncio.Queue[bytes] = asyncio.Queue(BACKLOG)

    def follow(self, request: _Request) -> None:
        kept = {number: channel for number, channel in self.channels.items() if number not in request.removed}
        self.channels = kept | {subscription.id: subscription.channel for subscription in request.added}

    def offer(self, channel: int, data: bytes) -> None:
        for number, wanted in self.channels.items():
            if wanted == channel:
                if self._outbox.full():
                    self._outbox.get_nowait()
                self._outbox.put_nowait(MESSAGE_HEADER.pack(MESSAGE_OPCODE, number, time.time_ns()) + data)

    async def send_to(self, connection: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            while True:
                await connection.send_bytes(await self._outbox.get())


class FoxgloveServer:
    """Serves from a thread of its own. Channels go by their number."""

    def __init__(
        self,
        port: int,
        channels: dict[int, Channel],
        origins: Collection[str],
        on_refusal: Callable[[str], object],
    ) -> None:
        self._channels, self._origins, self._on_refusal = channels, origins, on_refusal
        self._clients: frozenset[_Client] = frozenset()
        self._session = str(time.time_ns())  # tells a client that reconnects that this is a new run
        listener = socket.create_server(("127.0.0.1", port))
        self.url = f"ws://127.0.0.1:{listener.getsockname()[1]}"
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._start(listener), self._loop).result()

    def is_watched(self, channel: int) -> bool:
        return any(channel in client.channels.values() for client in self._clients)

    def publish(self, channel: int, data: bytes) -> None:
        for client in self._clients:
            self._loop.call_soon_threadsafe(client.offer, channel, data)

    async def _start(self, listener: socket.socket) -> None:
        runner = web.ServerRunner(web.Server(self._serve))
        await runner.setup()
        await web.SockSite(runner, listener).start()

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        origin = request.headers.get("Origin")  # programs send none, and a page cannot choose its own
        if origin is not None and origin not in self._origins:
            self._on_refusal(origin)
            return web.Response(status=403, text="This page may not watch the table.")
        connection = web.WebSocketResponse(protocols=PROTOCOLS, compress=False)
        await connection.prepare(request)
        await self._greet(connection)
        client = _Client()
        self._clients |= {client}
        sending = asyncio.create_task(client.send_to(connection))
        try:
            async for message in connection:
                with suppress(ValidationError):
                    client.follow(_Request.model_validate_json(message.data))
        finally:
            self._clients -= {client}
            sending.cancel()
        return connection

    async def _greet(self, connection: web.WebSocketResponse) -> None:
        await connection.send_json(
            {"op": "serverInfo", "name": "table tennis", "capabilities": [], "sessionId": self._session}
        )
        channels = [
            {
                "id": number,
                "topic": channel.topic,
                "encoding": "cdr",
                "schemaName": channel.type_name,
                "schemaEncoding": "ros2msg",
                "schema": channel.definition,
            }
            for number, channel in self._channels.items()
        ]
        await connection.send_json({"op": "advertise", "channels": channels})
