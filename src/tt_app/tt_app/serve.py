"""`tt app`: puts the app together and serves it until it is told to end."""

import asyncio
import fcntl
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

from aiohttp import web

from tt_app.address import Address
from tt_app.api import adding, library, live, media, phone, players, sessions
from tt_app.guard import guard
from tt_app.index import Index
from tt_app.job_queue import JobQueue
from tt_app.library import Library
from tt_app.live import Live
from tt_app.network import Network, listen
from tt_app.pages import open_in_browser, page_routes
from tt_app.problems import explained
from tt_app.state import ADDRESS, STATE, State
from tt_app.trash import Trash
from tt_app.uploads import Uploads
from tt_core.errors import InputError

LARGEST_REQUEST_BYTES = 16 << 20  # the page sends a video in pieces of half that
ENDINGS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def _only_app(own: Path, url: str) -> Iterator[None]:
    """Two apps would both work through one queue."""
    (path := own / "lock").touch()
    with path.open("r+b", buffering=0) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"this library is already open, at {lock.read().decode()}") from None
        with suppress(OSError):  # on a full disk the app must still open, to delete something
            lock.truncate(lock.write(url.encode()))
        yield


@asynccontextmanager
async def running(root: Path, port: int) -> AsyncIterator[Address]:
    def application_at(address: Address) -> web.Application:
        application = web.Application(
            middlewares=[guard(address), explained], client_max_size=LARGEST_REQUEST_BYTES
        )
        application[STATE], application[ADDRESS] = state, address
        application.add_routes(page_routes("app.html"))
        for part in (library, adding, sessions, media, players, live, phone):
            application.add_routes(part.routes)
        return application

    shelf, address = Library(root), Address.take("127.0.0.1", port)
    with _only_app(shelf.own, address.url):
        network = Network(address.port, application_at)
        state = State(
            shelf, Index(shelf), Trash(shelf), Uploads(shelf), JobQueue(shelf), Live(shelf), network
        )
        runner = await listen(application_at(address), address)
        state.queue.advance()
        try:
            yield address
        finally:
            await state.live.stop()
            await state.queue.close()
            await network.close()
            await runner.cleanup()


async def _serve(root: Path, port: int, browser: bool) -> None:
    ended = asyncio.Event()
    for number in ENDINGS:
        asyncio.get_running_loop().add_signal_handler(number, ended.set)
    async with running(root, port) as address:
        print(f"App: {address.url}\nLibrary: {root.absolute()}\nCtrl-C closes the app.", flush=True)
        if browser:
            threading.Thread(target=open_in_browser, args=[address.url], daemon=True).start()
        await ended.wait()


def serve(root: Path, port: int, browser: bool) -> None:
    asyncio.run(_serve(root, port, browser))
