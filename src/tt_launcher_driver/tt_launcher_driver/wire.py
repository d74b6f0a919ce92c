"""The serial line to a launcher, and what every driver on one has in common."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import serial

from tt_core import clock
from tt_core.errors import InputError
from tt_launcher_driver import guard
from tt_launcher_driver.driver import WRITE_TIMEOUT_S, Driver, LinkError, Steps

USUAL_PORT = "/dev/ttyUSB0"


class Wire:
    def __init__(self, port: str) -> None:
        self.port = port
        self._serial: serial.Serial | None = None

    def is_open_at(self, baud: int) -> bool:
        return self._serial is not None and self._serial.baudrate == baud

    def open(self, baud: int) -> None:
        self.close()
        try:
            self._serial = serial.Serial(
                self.port, baud, timeout=0, write_timeout=WRITE_TIMEOUT_S, exclusive=True
            )
        except OSError as error:
            reason = os.strerror(error.errno) if error.errno else "it is not a serial port"
            reason = "another program is using it" if error.errno == errno.EAGAIN else reason
            raise LinkError(f"cannot open the launcher's port {self.port}: {reason}") from None

    def close(self) -> None:
        if self._serial:
            with suppress(OSError):
                self._serial.close()
        self._serial = None

    def write(self, data: bytes) -> None:
        """Whatever was received before is dropped, so that it is not taken for the reply."""
        with self._line() as line:
            line.read(4096)
            line.write(data)

    def read(self, count: int, timeout_s: float, only: bytes = b"") -> Steps[bytes]:
        """Up to `count` bytes; with `only`, any others are line noise and skipped."""
        end_s, received = clock.now_s() + timeout_s, b""
        while True:
            with self._line() as line:
                received += bytes(byte for byte in line.read(4096) if not only or byte in only)
            if len(received) >= count or clock.now_s() > end_s:
                return received[:count]
            yield

    def stop(self, commands: list[bytes]) -> None:
        with self._line() as line:
            guard.send(line.fileno(), commands)

    def descriptor(self) -> int:
        with self._line() as line:
            return line.fileno()

    @contextmanager
    def _line(self) -> Iterator[serial.Serial]:
        if self._serial is None:
            raise LinkError(f"the launcher on {self.port} is not connected")
        try:
            yield self._serial
        except OSError as error:
            raise LinkError(f"the launcher on {self.port} is unplugged or not listening") from error


class SerialDriver(Driver):
    """`connect` opens `wire` at `baud`. The guard shares the open port."""

    baud: ClassVar[int]
    stop_commands: list[bytes]

    def __init__(self, port: str, settings: Any) -> None:
        super().__init__(port or USUAL_PORT, settings)
        self.wire = Wire(self.port)

    def check(self) -> None:
        if not Path(self.port).exists():
            raise InputError(f"there is no serial port {self.port}")

    def stop(self) -> bool:
        if is_open := self.wire.is_open_at(self.baud):
            self.wire.stop(self.stop_commands)
        return is_open

    def last_resort(self) -> guard.LastResort:
        port = self.wire.descriptor()
        return guard.LastResort(partial(guard.send, port, self.stop_commands), (port,))

    def close(self) -> None:
        self.wire.close()
