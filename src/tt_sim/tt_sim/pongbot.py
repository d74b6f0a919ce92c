"""A Pongbot Nova S Pro behind `emulated_bleak`.

Where its owners' notes are silent it does what is worst for safety: the wheels turn until it is told to
stop, even when the link drops.
"""

import hashlib
import math
import os
import struct
from collections.abc import Iterator

from tt_core import clock
from tt_sim.emulated_bleak import CONNECT, DISCONNECT, NOTIFY, advertisement, packet, packet_length
from tt_sim.emulator import Emulator

SERIAL, CHALLENGE, VERSION = b"E00000000001", b"k3Xq9a", b"V1.0.0-emulated-000"
SALT = b"Mjgx1jAwXDBaMFcxCz3JBgNVBAYT4kJF7Rkw"
ASLEEP, WAKING, READY, RUNNING, FINISHED = 0, 2, 3, 4, 5
ADMISSION_S, WAKING_S, FINISHING_S = 9.0, 1.3, 0.12
SILENCE_S = 20.0  # without a keep-alive; how long a real one waits is not known


class PongbotEmulator(Emulator):
    driver = "emulated_pongbot"
    name = f"NOVA_{SERIAL.decode()}"
    _state, _change_s = ASLEEP, math.inf
    _drop_s = math.inf  # when it ends the link, unless it hears what it is waiting for
    _admitted = _stopping = False

    def step(self) -> None:
        super().step()
        while clock.now_s() >= self._change_s:
            self._carry_on()
        if clock.now_s() > self._drop_s:
            self._hang_up()

    def _plug(self) -> None:
        super()._plug()
        advertisement(self.port).write_text(self.name)

    def _unplug(self) -> None:
        advertisement(self.port).unlink(missing_ok=True)
        self._admitted, self._drop_s = False, math.inf
        self._pending.clear()
        super()._unplug()

    def _hang_up(self) -> None:
        self._unplug()
        self._plug()

    def _command_length(self) -> int:
        return packet_length(self._pending)

    def _obey(self, command: bytes) -> Iterator[float]:
        if command[0] == CONNECT:
            advertisement(self.port).unlink(missing_ok=True)
            self._drop_s = self._drop_s if self._admitted else clock.now_s() + ADMISSION_S
        elif command[0] == DISCONNECT:
            self._hang_up()
        else:
            before, body = self._state, self._answer(command[2:])
            if self.fault == "slow":
                yield 0.4
            self._notify(command[2], body or b"", refused=body is None)
            if self._state != before:
                self._notify_state()

    def _answer(self, message: bytes) -> bytes | None:
        """The reply's body, or None for a refusal."""
        if message == b"\x07\x00\x00":
            return b"\x0c\x06" + SERIAL + CHALLENGE
        if message.startswith(b"\x08\x20\x00"):
            digest = hashlib.md5(SERIAL + bytes(SALT[one % 36] for one in SERIAL) + CHALLENGE).hexdigest()
            self._admitted = message[3:] == digest.encode()
            self._drop_s = clock.now_s() + SILENCE_S * self._admitted
            return b"" if self._admitted else None
        if not self._admitted:
            return None
        if message == b"\x01\x00\x00":
            return b"\x0c\x03\x0d" + SERIAL + VERSION
        if message == b"\x02\x00\x00":
            return bytes([self._state, self._state != ASLEEP, 0])
        if message == b"\x83\x06\x00":
            self._drop_s = clock.now_s() + SILENCE_S
            return b""
        if message == b"\x80\x01\x00\x00":
            return self._begin(ASLEEP, WAKING, WAKING_S)
        if message == b"\x80\x01\x00\x01":
            return self._stop()
        if message.startswith(b"\x81\x1c\x00\x01\x01\x00\x00") and len(message) == 31:
            return self._play(*struct.unpack("<IIfffI", message[7:]))
        self.violations.append(f"not a command: {message.hex()}")
        return None

    def _begin(self, needed: int, state: int, lasts_s: float) -> bytes | None:
        if self._state != needed:
            return None
        self._state, self._change_s = state, clock.now_s() + lasts_s
        return b""

    def _play(
        self, top: int, bottom: int, pitch: float, yaw: float, per_s: float, repeats: int
    ) -> bytes | None:
        wheels_ok = all(500 <= wheel <= 7200 for wheel in (top, bottom))
        if not (
            wheels_ok and -20 <= pitch <= 30 and -22 <= yaw <= 22 and 0.5 <= per_s <= 1.5 and repeats == 1
        ):
            self.violations.append(f"out of range: {top, bottom, pitch, yaw, per_s, repeats}")
            return None
        if self._state == READY:
            wheels = [max((wheel - 500) / 6700, 1e-3) for wheel in (top, bottom)]
            self.controls = [*wheels, yaw / 22, (pitch - 5) / 25]
        return self._begin(READY, RUNNING, 1 / per_s)

    def _stop(self) -> bytes | None:
        """A ball that is under way still leaves."""
        was_turning, self._stopping = self.turning, self._state == RUNNING
        if not self._stopping:
            self.controls[:2] = 0.0, 0.0
        return b"" if was_turning else None

    def _carry_on(self) -> None:
        if self._state == RUNNING:
            if self._throw():
                self._notify(0x05, struct.pack("<I3x", self.thrown))
            self._state, self._change_s = FINISHED, self._change_s + FINISHING_S
            if self._stopping:
                self._stop()
        else:
            self._state, self._change_s = READY, math.inf
        self._notify_state()

    def _notify_state(self) -> None:
        self._notify(0x02, bytes([self._state, 1, 0]))

    def _notify(self, opcode: int, body: bytes, refused: bool = False) -> None:
        message = struct.pack("<BBH", refused, opcode, len(body)) + body
        if self._ends and self._drop_s < math.inf and self.fault != "silent":
            os.write(
                self._ends[0], packet(NOTIFY, b"\xfe" * len(message) if self.fault == "garbled" else message)
            )
