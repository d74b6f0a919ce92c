"""Launchers on a pseudo-terminal that enforce their protocols and can be made to fail."""

import os
import re
import select
import threading
import tty
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from tt_core import clock

Fault = Literal["", "slow", "silent", "garbled", "empty", "unplugged"]
# Called with the top wheel, bottom wheel (0 to 1), pan and tilt (-1 to 1) as a ball leaves.
OnThrow = Callable[[float, float, float, float], None]


class Emulator:
    """`port` is a link that stays the same when the launcher is unplugged and plugged in again.

    A launcher has power of its own, so its wheels keep turning when it is unplugged.
    """

    driver: str  # the name of the one that works it

    def __init__(self, port: Path, on_throw: OnThrow = lambda *_: None, by_itself: bool = True) -> None:
        """Unless it runs `by_itself`, call `step` as time passes."""
        self.port, self._on_throw = port, on_throw
        self.fault: Fault = ""
        self.received = bytearray()
        self.violations: list[str] = []
        self.thrown = 0
        self.controls = [0.0, 0.0, 0.0, 0.0]
        self._pending = bytearray()
        self._delays: Iterator[float] = iter(())  # of the command in hand
        self._busy_until_s = 0.0
        self._ends: tuple[int, int] | None = None
        self._closing = threading.Event()
        self._plug()
        self._thread = threading.Thread(target=self._run, daemon=True)
        if by_itself:
            self._thread.start()

    @property
    def turning(self) -> bool:
        return any(self.controls[:2])

    def step(self) -> None:
        while self._ends and select.select([self._ends[0]], [], [], 0)[0]:
            data = os.read(self._ends[0], 256)
            self.received += data
            self._pending += data
        if (self.fault == "unplugged") != (self._ends is None):
            self._unplug() if self._ends else self._plug()
        while clock.now_s() >= self._busy_until_s:
            if (delay_s := next(self._delays, None)) is not None:
                self._busy_until_s = clock.now_s() + delay_s
            elif length := self._command_length():
                self._delays = self._obey(bytes(self._pending[:length]))
                del self._pending[:length]
            else:
                return

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()
        self.step()
        self._unplug()

    def _run(self) -> None:
        while not self._closing.wait(0.01):
            self.step()

    def _plug(self) -> None:
        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        self.port.unlink(missing_ok=True)
        self.port.symlink_to(os.ttyname(self._ends[1]))

    def _unplug(self) -> None:
        self.port.unlink(missing_ok=True)
        for end in self._ends or ():
            os.close(end)
        self._ends = None

    def _command_length(self) -> int:
        """Of the first command in `_pending`; 0 until it is whole."""
        raise NotImplementedError

    def _obey(self, command: bytes) -> Iterator[float]:
        """Yields the seconds that each part takes."""
        raise NotImplementedError

    def _reply(self, data: bytes) -> Iterator[float]:
        if self.fault == "slow":
            yield 0.4
        if self._ends and self.fault != "silent":
            os.write(self._ends[0], b"\xfe" * len(data) if self.fault == "garbled" else data)

    def _throw(self) -> bool:
        if not self.turning:
            self.violations.append("a throw with the wheels still")
        if self.fault == "empty" or not self.turning:
            return False
        self.thrown += 1
        self._on_throw(*self.controls)
        return True


class RoboPongEmulator(Emulator):
    driver = "robopong"
    firmware = 701

    def _command_length(self) -> int:
        return self._pending.find(b"\n") + 1

    def _obey(self, command: bytes) -> Iterator[float]:
        line = re.sub(rb"^Z+(?=.)", b"", command.removesuffix(b"\r\n"))  # the bare bytes that wake it
        if line in (b"Z", b"H"):
            yield from self._reply(b"K")
        elif line == b"F":
            yield from self._reply(b"%03d" % self.firmware)
        elif line == b"T":
            yield 0.3
            thrown = self._throw()
            yield 0.325
            yield from self._reply(b"K" if thrown else b"N")
        elif fields := re.fullmatch(rb"B[01](\d{3})[01](\d{3})(\d{3})(\d{3})(\d{3})[0-8]", line):
            top, bottom, pan, height, rotation = map(int, fields.groups())
            raws = [sent / 4.016 if self.firmware >= 221 else sent - 5 for sent in (top, bottom) if sent]
            wheels_ok = all(28 <= round(raw) <= 210 for raw in raws)
            if not (wheels_ok and 127 <= pan <= 173 and 75 <= height <= 210 and 90 <= rotation <= 210):
                self.violations.append(f"out of range: {line!r}")
            wheels = [max((raws.pop(0) - 28) / 182, 1e-3) if sent else 0.0 for sent in (top, bottom)]
            self.controls = [*wheels, (pan - 150) / 23, (height - 142.5) / 67.5]
            yield from self._reply(b"K")
        else:
            self.violations.append(f"not a command: {line!r}")


class MaestroEmulator(Emulator):
    """Wired as the driver's default parameters say."""

    driver = "maestro"
    SPANS_US = ((1000, 1600), (1000, 1600), (1200, 1800), (1200, 1800), (1000, 2000))
    _errors = 0
    _pushed = False

    def _command_length(self) -> int:
        length = 4 if self._pending.startswith(b"\x84") else 1
        return length if len(self._pending) >= length else 0

    def _obey(self, command: bytes) -> Iterator[float]:
        if command == b"\xa1":
            yield from self._reply(self._errors.to_bytes(2, "little"))
            self._errors = 0
        elif command[0] == 0x84 and max(command[1:]) < 0x80 and command[1] < len(self.SPANS_US):
            self._target(command[1], (command[2] + (command[3] << 7)) / 4)
        else:
            self.violations.append(f"not a command: {command.hex()}")
            self._errors, self.controls = 0x10, [0.0] * 4

    def _target(self, channel: int, microseconds: float) -> None:
        low, high = self.SPANS_US[channel]
        share = (microseconds - low) / (high - low)
        if not 0 <= share <= 1:
            self.violations.append(f"out of range: channel {channel} at {microseconds} us")
        if channel < 4:
            self.controls[channel] = share if channel < 2 else 2 * share - 1
            return
        if share > 0.5 and not self._pushed:
            self._throw()
        self._pushed = share > 0.5
