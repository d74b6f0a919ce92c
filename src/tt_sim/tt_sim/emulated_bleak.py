"""Stands in for the package bleak, with a pseudo-terminal for the radio.

Each packet is a kind, a length and a message. A device advertises by a file beside its port that holds its
name. As on Linux, a link outlives the program that made it, and any other program may use it.
"""

import asyncio
import os
import select
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CONNECT, DISCONNECT, WRITE, NOTIFY = b"CDWN"
WRITTEN, NOTIFIED = "02f00000-0000-0000-0000-00000000ff01", "02f00000-0000-0000-0000-00000000ff02"


def packet(kind: int, message: bytes = b"") -> bytes:
    return bytes([kind, len(message)]) + message


def packet_length(received: bytes | bytearray) -> int:
    """Of the first one; 0 until it is whole."""
    return 2 + received[1] if len(received) >= 2 and len(received) >= 2 + received[1] else 0


def advertisement(port: Path) -> Path:
    return port.with_name(f"{port.name}.advertised")


@dataclass(frozen=True)
class BLEDevice:
    address: str
    name: str | None
    details: Any


class BleakScanner:
    @staticmethod
    async def discover(timeout: float, folder: Path) -> list[BLEDevice]:
        found = []
        for path in folder.glob(advertisement(Path("*")).name):
            with suppress(FileNotFoundError):
                port = str(path.with_suffix(""))
                found.append(BLEDevice(port, path.read_text(), {"path": port}))
        return found


class BleakClient:
    def __init__(self, device: BLEDevice) -> None:
        self._port, self._received = device.details["path"], bytearray()
        self._line: int | None = None

    @property
    def is_connected(self) -> bool:
        return self._line is not None

    async def __aenter__(self) -> "BleakClient":
        await self.connect()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.disconnect()

    async def connect(self) -> None:
        self._line = os.open(self._port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        self._send(CONNECT)

    async def disconnect(self) -> None:
        with suppress(OSError):
            self._send(DISCONNECT)
        self._drop()

    async def start_notify(self, uuid: str, callback: Callable[[str, bytearray], None]) -> None:
        if uuid != NOTIFIED:
            raise OSError(f"{uuid} does not notify")
        self._receive(callback)

    async def write_gatt_char(self, uuid: str, data: bytes, response: bool) -> None:
        if uuid != WRITTEN or not response:
            raise OSError(f"{uuid} cannot be written like that")
        self._send(WRITE, data)

    def _send(self, kind: int, message: bytes = b"") -> None:
        if self._line is None:
            raise OSError("not connected")
        os.write(self._line, packet(kind, message))

    def _receive(self, callback: Callable[[str, bytearray], None]) -> None:
        """Looks at each turn of the event loop. Its selector would hear of a packet only some time later."""
        if self._line is None:
            return
        if select.select([self._line], [], [], 0)[0]:
            data = b""
            with suppress(OSError):
                data = os.read(self._line, 4096)
            self._received += data
            if not data:
                self._drop()
        while length := packet_length(self._received):
            callback(NOTIFIED, self._received[2:length])
            del self._received[:length]
        asyncio.get_running_loop().call_soon(self._receive, callback)

    def _drop(self) -> None:
        if self._line is not None:
            os.close(self._line)
        self._line = None
