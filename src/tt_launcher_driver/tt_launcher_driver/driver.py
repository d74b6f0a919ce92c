"""What every launcher driver does, and the serial line that they share."""

import errno
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol

import serial

POLL_S = 0.01
WRITE_TIMEOUT_S = 0.5


class LinkError(Exception):
    """The launcher did not answer as it should, or is gone."""


class Halted(Exception):
    """A stop was asked for while waiting."""


def clamp(value: float, low: float, high: float) -> float:
    """Within the limits; what is not a number becomes zero, which is off or centred."""
    return min(max(0.0 if math.isnan(value) else value, low), high)


@dataclass(frozen=True)
class Setting:
    """A launcher's raw controls. What they do to a ball is learnt, not known."""

    top: float = 0.0  # wheel speeds, 0 to 1
    bottom: float = 0.0
    pan: float = 0.0  # -1 to 1
    tilt: float = 0.0

    def clamped(self) -> "Setting":
        return Setting(
            clamp(self.top, 0, 1), clamp(self.bottom, 0, 1), clamp(self.pan, -1, 1), clamp(self.tilt, -1, 1)
        )


class Wire:
    """A serial port on which every wait ends as soon as `halt` is set."""

    def __init__(self, port: str, patience: float = 1.0) -> None:
        self.port, self.halt = port, threading.Event()
        self._patience = patience
        self._serial: serial.Serial | None = None

    def open(self, baud: int) -> None:
        self.close()
        try:
            self._serial = serial.Serial(
                self.port, baud, timeout=POLL_S, write_timeout=WRITE_TIMEOUT_S, exclusive=True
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

    @contextmanager
    def _line(self) -> Iterator[serial.Serial]:
        if self._serial is None:
            raise LinkError(f"the launcher on {self.port} is not connected")
        try:
            yield self._serial
        except OSError as error:
            raise LinkError(f"the launcher on {self.port} is unplugged or not listening") from error

    def force(self, data: bytes) -> None:
        """Write even when halted: for stopping only."""
        with self._line() as line:
            line.write(data)

    def write(self, data: bytes) -> None:
        """Whatever was received before is dropped, so that it is not taken for the reply."""
        with self._line() as line:
            line.read(line.in_waiting)
        if self.halt.is_set():
            raise Halted
        self.force(data)

    def read(self, count: int, timeout_s: float, only: bytes = b"") -> bytes:
        """Up to `count` bytes; with `only`, any others are line noise and skipped."""
        deadline, received = time.monotonic() + timeout_s * self._patience, b""
        while len(received) < count and time.monotonic() < deadline:
            if self.halt.is_set():
                raise Halted
            with self._line() as line:
                byte = line.read(1)
            received += byte if not only or byte in only else b""
        return received

    def wait(self, seconds: float) -> None:
        if self.halt.wait(seconds * self._patience):
            raise Halted


class Driver(Protocol):
    """Every method but `stop` may raise `LinkError` or `Halted`."""

    keep_alive_s: float

    def connect(self) -> None: ...

    def ping(self) -> None: ...

    def aim(self, setting: Setting) -> None:
        """Set the wheels and head, and return when they are there."""

    def throw(self) -> bool:
        """Whether there was a ball to throw."""

    def stop(self) -> None:
        """Stop the wheels without waiting for any reply."""
