"""Serves the scoreboard page. The page can throw balls, so every request is checked."""

import asyncio
import errno
import ipaddress
import json
import secrets
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from aiohttp import WSMsgType, web

from tt_core.errors import InputError

PAGE = Path(__file__).parent / "page"
PORTS_TRIED = 20
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; style-src 'self' "
    "'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _listen(host: str, first_port: int) -> socket.socket:
    for port in range(first_port, min(first_port + PORTS_TRIED, 65536)):
        try:
            return socket.create_server((host, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"cannot serve the page on {host}: {error.strerror}") from None
    raise InputError(f"cannot serve the page: ports {first_port} to {first_port + PORTS_TRIED} are taken")


class PageServer:
    """Runs in a thread of its own. The callbacks are called in that thread."""

    def __init__(
        self, host: str, port: int, on_command: Callable[[Any], None], report: Callable[[], str]
    ) -> None:
        self._on_command, self._report = on_command, report
        self._socket = _listen(host, port)
        port = self._socket.getsockname()[1]
        self.token = "" if _is_loopback(host) else secrets.token_urlsafe(16)
        name = (
            socket.gethostname()
            if ipaddress.ip_address(self._socket.getsockname()[0]).is_unspecified
            else host
        )
        self.url = f"http://{name}:{port}/" + (f"?token={self.token}" if self.token else "")
        self._cookie = f"tt{port}"
        self.snapshot = b""
        self._latest: dict[str, str | bytes] = {}
        self._viewers: set[asyncio.Event] = set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def watched(self) -> bool:
        return bool(self._viewers)

    def show(self, kind: str, content: str | bytes) -> None:
        """Send to every page. A slow one skips to the latest of each kind."""

        def offer() -> None:
            self._latest[kind] = content
            for news in self._viewers:
                news.set()

        self._loop.call_soon_threadsafe(offer)

    def _serve(self) -> None:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            self._check(request)
            response = await handler(request)
            if not response.prepared:
                response.headers.update(HEADERS)
                if self.token:
                    response.set_cookie(self._cookie, self.token, httponly=True, samesite="Strict")
            return response

        app = web.Application(middlewares=[guard])
        routes = {
            "/": self._index,
            "/live": self._live,
            "/snapshot.jpg": self._snapshot,
            "/report": self._report_page,
        }
        app.add_routes(
            [*(web.get(path, handler) for path, handler in routes.items()), web.static("/page", PAGE)]
        )
        web.run_app(app, sock=self._socket, loop=self._loop, handle_signals=False, print=None)

    def _check(self, request: web.Request) -> None:
        if self.token:
            given = request.query.get("token") or request.cookies.get(self._cookie, "")
            if not secrets.compare_digest(given.encode(), self.token.encode()):
                raise web.HTTPForbidden(text="Open the link with the token that the terminal shows.")
        elif not _is_loopback(request.url.host):  # a name that someone else has pointed here
            raise web.HTTPForbidden(text="This page answers only to localhost.")
        if request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}":
            raise web.HTTPForbidden(text="Other sites may not use this page.")

    async def _index(self, _: web.Request) -> web.StreamResponse:
        return web.FileResponse(PAGE / "index.html")

    async def _snapshot(self, _: web.Request) -> web.StreamResponse:
        return web.Response(body=self.snapshot, content_type="image/jpeg")

    async def _report_page(self, _: web.Request) -> web.StreamResponse:
        try:
            return web.Response(text=await asyncio.to_thread(self._report), content_type="text/html")
        except InputError as error:
            return web.Response(status=404, text=str(error))

    async def _live(self, request: web.Request) -> web.StreamResponse:
        live = web.WebSocketResponse(heartbeat=5, max_msg_size=4096, compress=False)
        await live.prepare(request)
        news = asyncio.Event()
        news.set()
        self._viewers.add(news)
        sender = asyncio.create_task(self._send(live, news))
        try:
            async for message in live:
                if message.type == WSMsgType.TEXT:
                    with suppress(ValueError):
                        self._on_command(json.loads(message.data))
        finally:
            self._viewers.discard(news)
            sender.cancel()
        return live

    async def _send(self, live: web.WebSocketResponse, news: asyncio.Event) -> None:
        sent: dict[str, str | bytes] = {}
        with suppress(ConnectionError):
            while await news.wait():
                news.clear()
                for kind, content in list(self._latest.items()):
                    if sent.get(kind) is not content:
                        sent[kind] = content
                        await (
                            live.send_str(content) if isinstance(content, str) else live.send_bytes(content)
                        )
