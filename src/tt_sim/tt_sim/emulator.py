"""Launchers on a pseudo-terminal that enforce their protocols and can be made to fail."""

import os
import re
import select
import threading
import time
import tty
from collections.abc import Callable
from pathlib import Path
from typing import Literal

Fault = Literal["", "slow", "silent", "garbled", "empty", "unplugged"]
# Called with the top wheel, bottom wheel (0 to 1), pan and tilt (-1 to 1) as a ball leaves.
OnThrow = Callable[[float, float, float, float], None]


class Emulator:
    """`port` is a link that stays the same when the launcher is unplugged and plugged in again."""

    def __init__(self, port: Path, on_throw: OnThrow = lambda *_: None, pace: float = 1.0) -> None:
        self.port, self._on_throw, self._pace = port, on_throw, pace
        self.fault: Fault = ""
        self.received = bytearray()
        self.violations: list[str] = []
        self.thrown = 0
        self.controls = [0.0, 0.0, 0.0, 0.0]
        self._pending = bytearray()
        self._ends: tuple[int, int] | None = None
        self._closing = threading.Event()
        self._plug()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def turning(self) -> bool:
        return any(self.controls[:2])

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._unplug()

    def _plug(self) -> None:
        self._ends = os.openpty()
        tty.setraw(self._ends[1])
        self.port.unlink(missing_ok=True)
        self.port.symlink_to(os.ttyname(self._ends[1]))

    def _unplug(self) -> None:
        self.port.unlink(missing_ok=True)
        for end in self._ends or ():
            os.close(end)
        self._ends, self._pending, self.controls = None, bytearray(), [0.0] * 4

    def _serve(self) -> None:
        while True:
            if (self.fault == "unplugged") != (self._ends is None):
                self._unplug() if self._ends else self._plug()
            if self._ends and select.select([self._ends[0]], [], [], 0.02)[0]:
                data = os.read(self._ends[0], 256)
                self.received += data
                self._pending += data
                while self._obey():
                    pass
            elif self._closing.wait(0 if self._ends else 0.01):
                return

    def _obey(self) -> bool:
        """Carry out the first whole command in `_pending`, if there is one."""
        raise NotImplementedError

    def _reply(self, data: bytes) -> None:
        if self.fault == "slow":
            time.sleep(0.4 * self._pace)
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
    def _obey(self) -> bool:
        line, ended, rest = bytes(self._pending).partition(b"\r\n")
        if not ended:
            return False
        self._pending = bytearray(rest)
        line = re.sub(rb"^Z+(?=.)", b"", line)  # the bare bytes that wake it
        if line in (b"Z", b"H"):
            self._reply(b"K")
        elif line == b"T":
            time.sleep(0.3 * self._pace)
            thrown = self._throw()
            time.sleep(0.325 * self._pace)
            self._reply(b"K" if thrown else b"N")
        elif fields := re.fullmatch(rb"B[01](\d{3})[01](\d{3})(\d{3})(\d{3})(\d{3})[0-8]", line):
            top, bottom, pan, height, rotation = map(int, fields.groups())
            wheels_ok = all(pwm == 0 or 112 <= pwm <= 843 for pwm in (top, bottom))
            if not (wheels_ok and 127 <= pan <= 173 and 75 <= height <= 210 and 90 <= rotation <= 210):
                self.violations.append(f"out of range: {line!r}")
            wheels = [max((pwm / 4.016 - 28) / 182, 1e-3) if pwm else 0.0 for pwm in (top, bottom)]
            self.controls = [*wheels, (pan - 150) / 23, (height - 142.5) / 67.5]
            self._reply(b"K")
        else:
            self.violations.append(f"not a command: {line!r}")
        return True


class MaestroEmulator(Emulator):
    """Wired as the driver's default parameters say."""

    SPANS_US = ((1000, 1600), (1000, 1600), (1200, 1800), (1200, 1800), (1000, 2000))
    _errors = 0
    _pushed = False

    def _obey(self) -> bool:
        pending = self._pending
        if not pending or (pending[0] == 0x84 and len(pending) < 4):
            return False
        command = pending.pop(0)
        if command == 0xA1:
            self._reply(self._errors.to_bytes(2, "little"))
            self._errors = 0
        elif command == 0x84 and max(pending[:3]) < 0x80 and pending[0] < len(self.SPANS_US):
            self._target(pending[0], (pending[1] + (pending[2] << 7)) / 4)
            del pending[:3]
        else:
            self.violations.append(f"not a command: {command:#x}")
            self._errors, self.controls = 0x10, [0.0] * 4
        return True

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


EMULATORS: dict[str, type[Emulator]] = {"robopong": RoboPongEmulator, "maestro": MaestroEmulator}
