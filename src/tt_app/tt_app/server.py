"""Serves the scoreboard page for its node."""

import asyncio
import threading
from collections.abc import Callable

from aiohttp import web

from tt_app.address import Address
from tt_app.guard import guard
from tt_app.outline import answer_outline
from tt_app.pages import page_routes
from tt_app.problems import explained
from tt_app.viewer import OnCommand, Viewer, page_socket
from tt_core.errors import InputError


class PageServer:
    """Runs in a thread of its own. The callbacks are called in that thread."""

    def __init__(self, address: Address, on_command: OnCommand, report: Callable[[], str]) -> None:
        self._address, self._on_command, self._report = address, on_command, report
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
        app = web.Application(middlewares=[guard(self._address), explained])
        routes = {"/live": self._live, "/snapshot.jpg": self._snapshot, "/report": self._report_page}
        app.add_routes(web.get(path, handler) for path, handler in routes.items())
        app.add_routes([*page_routes("scoreboard.html"), web.post("/api/outline", answer_outline)])
        web.run_app(app, sock=self._address.listener, loop=self._loop, handle_signals=False, print=None)

    async def _snapshot(self, _: web.Request) -> web.StreamResponse:
        return web.Response(body=self.snapshot, content_type="image/jpeg")

    async def _report_page(self, _: web.Request) -> web.StreamResponse:
        try:
            return web.Response(text=await asyncio.to_thread(self._report), content_type="text/html")
        except InputError as error:
            return web.Response(status=404, text=str(error))

    async def _live(self, request: web.Request) -> web.StreamResponse:
        socket = await page_socket(request)
        self._viewers.add(viewer := Viewer(socket, self._latest))
        try:
            await viewer.serve(self._on_command)
        finally:
            self._viewers.discard(viewer)
        return socket
