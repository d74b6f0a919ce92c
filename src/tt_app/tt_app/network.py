"""Opens the app to the user's network when they ask, behind a token, and closes it again."""

from collections.abc import Callable

import cv2
from aiohttp import web

from tt_app.address import Address, own_addresses
from tt_core.errors import InputError

CLOSING_S = 0.5  # given to requests under way


async def listen(application: web.Application, address: Address) -> web.AppRunner:
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=CLOSING_S)
    await runner.setup()
    await web.SockSite(runner, address.listener).start()
    return runner


def qr_code(text: str) -> bytes:
    """A PNG with one pixel to a square."""
    return cv2.imencode(".png", cv2.QRCodeEncoder.create().encode(text))[1].tobytes()


class Network:
    def __init__(self, port: int, application_at: Callable[[Address], web.Application]) -> None:
        self._port, self._application_at = port, application_at
        self._runner: web.AppRunner | None = None
        self.address: Address | None = None

    async def open(self, host: str) -> None:
        """On that one of this computer's addresses, with a new token."""
        if host not in own_addresses():
            raise InputError("this computer is not on that network")
        await self.close()
        self.address = Address.take(host, self._port)
        self._runner = await listen(self._application_at(self.address), self.address)

    async def close(self) -> None:
        runner, self._runner, self.address = self._runner, None, None
        if runner:
            await runner.cleanup()
