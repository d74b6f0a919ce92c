"""A Bluetooth LE link to a launcher, through bleak.

Its event loop has no thread of its own, and turns only inside these calls. So nothing is sent behind the
back of the safety state machine.
"""

import asyncio
from collections import deque
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from typing import Any

from tt_core import clock
from tt_launcher_driver.driver import WRITE_TIMEOUT_S, LinkError, Result, Steps

SCAN_S, CONNECT_S, LAST_RESORT_S = 3.0, 20.0, 5.0
TURNS = 8  # of the event loop in a step; an answer passes through several callbacks


class Bluetooth:
    def __init__(self, library: str, written: str, notified: str) -> None:
        """`library` is bleak, or an emulator in its place. The others are UUIDs of characteristics."""
        self._library, self._written, self._notified = library, written, notified
        self._loop: asyncio.AbstractEventLoop | None = None
        self._client: Any = None
        self._device: Any = None
        self._received: deque[bytes] = deque()

    def scan(self, **options: Any) -> Steps[list[Any]]:
        """The devices in reach, each with a `name` and an `address`."""
        with self._errors("cannot search for the launcher over Bluetooth"):
            scanner = import_module(self._library).BleakScanner
            return (yield from self._finish(scanner.discover(timeout=SCAN_S, **options)))

    def open(self, device: Any) -> Steps[None]:
        self._device = device
        with self._errors(f"cannot connect to {device.name}"):
            self._client = client = import_module(self._library).BleakClient(device)
            yield from self._finish(client.connect())
            yield from self._finish(
                client.start_notify(self._notified, lambda _, data: self._received.append(bytes(data)))
            )

    def write(self, message: bytes) -> None:
        """Returns when it has been delivered, so that a stop can never overtake it."""
        self._check()
        with self._errors(f"{self._device.name} is out of reach or switched off"):
            self._run(self._client.write_gatt_char(self._written, message, response=True))

    def read(self) -> list[bytes]:
        """The notifications since the last call."""
        self._turn()
        self._check()
        return [self._received.popleft() for _ in range(len(self._received))]

    def sender(self, message: bytes) -> "partial[None]":
        """For another process. Linux keeps a link up when its program dies, and lets any other use it."""
        details = self._device.details
        details = {"path": details.get("path")} if isinstance(details, dict) else None
        return partial(_send_and_leave, self._library, self._device.address, details, self._written, message)

    def close(self) -> None:
        client, self._client = self._client, None
        if loop := self._loop:
            if client:
                with suppress(LinkError), self._errors(""):
                    self._run(client.disconnect())
            for task in asyncio.all_tasks(loop):
                task.cancel()
            if tasks := asyncio.all_tasks(loop):
                loop.run_until_complete(asyncio.wait(tasks, timeout=WRITE_TIMEOUT_S))
        self._received.clear()

    def _check(self) -> None:
        if not (self._client and self._client.is_connected):
            raise LinkError("the launcher is out of reach or switched off")

    def _events(self) -> asyncio.AbstractEventLoop:
        """One loop for good, since bleak keeps a connection to the system for each."""
        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop

    def _turn(self) -> None:
        loop = self._events()
        for _ in range(TURNS):
            loop.call_soon(loop.stop)
            loop.run_forever()

    def _run(self, work: Coroutine[Any, Any, Any]) -> None:
        self._events().run_until_complete(asyncio.wait_for(work, WRITE_TIMEOUT_S))

    def _finish(self, work: Coroutine[Any, Any, Result]) -> Steps[Result]:
        task, end_s = self._events().create_task(work), clock.now_s() + CONNECT_S
        self._turn()
        while not task.done():
            if clock.now_s() > end_s:
                raise TimeoutError
            yield
            self._turn()
        return task.result()

    @contextmanager
    def _errors(self, problem: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each of bleak's back ends has errors of its own
            raise LinkError(f"{problem}: {str(error) or 'no answer'}") from error


def _send_and_leave(library: str, address: str, details: Any, written: str, message: bytes) -> None:
    bleak = import_module(library)

    async def send() -> None:
        async with bleak.BleakClient(
            bleak.BLEDevice(address, None, details) if details else address
        ) as client:
            await client.write_gatt_char(written, message, response=True)

    asyncio.run(asyncio.wait_for(send(), LAST_RESORT_S))
