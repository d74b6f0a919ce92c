"""Serves the scoreboard page. The page can throw balls, so every request is checked."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web

from tt_app.address import Address, is_loopback
from tt_app.viewer import OnCommand, Viewer
from tt_core.errors import InputError

PAGE = Path(__file__).parent / "page"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; style-src 'self' "
    "'unsafe-inline'; frame-ancestors 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class PageServer:
    """Runs in a thread of its own. The callbacks are called in that thread."""

    def __init__(self, address: Address, on_command: OnCommand, report: Callable[[], str]) -> None:
        self._address, self._on_command, self._report = address, on_command, report
        self._cookie = f"tt{address.port}"
        self.snapshot = b""
        self._latest: dict[str, str | bytes] = {}
        self._viewers: set[Viewer] = set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve, daemon=True).start()

    @property
    def watched(self) -> bool:
        return bool(self._viewers)

    def show(self, kind: str, content: str | bytes) -> None:
        """Send to every page. A slow one skips to the latest of each kind."""

        def offer() -> None:
            self._latest[kind] = content
            for viewer in self._viewers:
                viewer.news.set()

        self._loop.call_soon_threadsafe(offer)

    def _serve(self) -> None:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            self._check(request)
            response = await handler(request)
            if not response.prepared:
                response.headers.update(HEADERS)
                if self._address.token:
                    response.set_cookie(self._cookie, self._address.token, httponly=True, samesite="Strict")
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
        web.run_app(app, sock=self._address.listener, loop=self._loop, handle_signals=False, print=None)

    def _check(self, request: web.Request) -> None:
        if self._address.token:
            given = request.query.get("token") or request.cookies.get(self._cookie, "")
            if not secrets.compare_digest(given.encode(), self._address.token.encode()):
                raise web.HTTPForbidden(text="Open the link with the token that the terminal shows.")
        elif not is_loopback(request.url.host):  # a name that someone else has pointed here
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
        socket = web.WebSocketResponse(heartbeat=5, max_msg_size=4096, compress=False)
        await socket.prepare(request)
        self._viewers.add(viewer := Viewer(socket, self._latest))
        try:
            await viewer.serve(self._on_command)
        finally:
            self._viewers.discard(viewer)
        return socket
