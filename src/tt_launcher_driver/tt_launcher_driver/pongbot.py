"""The Pongbot Nova S Pro's protocol, as docs/launchers.md gives it."""

import hashlib
import struct
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from tt_core import clock
from tt_core.errors import InputError
from tt_core.settings import Settings
from tt_launcher_driver.bluetooth import Bluetooth
from tt_launcher_driver.controls import TWO_WHEELS, Setting
from tt_launcher_driver.driver import Driver, LinkError, Steps
from tt_launcher_driver.guard import LastResort

NAME_PREFIX = "NOVA_"  # a HALO_ has the same service, but these bytes mean other things to it
WRITTEN, NOTIFIED = (f"02f00000-0000-0000-0000-00000000ff0{number}" for number in (1, 2))
VERSION, STATE, BALL_LEFT, CHALLENGE, ANSWER, POWER, PLAY = 0x01, 0x02, 0x05, 0x07, 0x08, 0x80, 0x81
WAKE, STOP, KEEP_ALIVE = bytes.fromhex("80010000"), bytes.fromhex("80010001"), bytes.fromhex("830600")
READY = 3  # of its states
SALT = b"Mjgx1jAwXDBaMFcxCz3JBgNVBAYT4kJF7Rkw"
RANGES = ((500, 7200), (500, 7200), (-22, 22), (-20, 30))  # the wheels in rpm; pan and tilt in degrees
FASTEST_PER_S = 1.5  # a ball leaves one period after its command, and a stop does not hold it back
REPLY_S, BALL_S, READY_TRIES = 1.5, 3.0, 4


def request(opcode: int, body: bytes = b"") -> bytes:
    return struct.pack("<BH", opcode, len(body)) + body


def answer(serial: bytes, challenge: bytes) -> bytes:
    salted = serial + bytes(SALT[character % len(SALT)] for character in serial) + challenge
    return hashlib.md5(salted, usedforsecurity=False).hexdigest().encode()


def one_ball(setting: Setting) -> bytes:
    """With one ball to a command, a launcher whose link drops has nothing more to throw."""
    top, bottom, pan, tilt = (
        low + control.share(setting[control.name]) * (high - low)
        for control, (low, high) in zip(TWO_WHEELS, RANGES, strict=True)
    )
    record = struct.pack("<IIfffI", round(top), round(bottom), tilt, pan, FASTEST_PER_S, 1)
    return request(PLAY, bytes.fromhex("01010000") + record)


class Pongbot(Driver):
    title = "Pongbot Nova S Pro, over Bluetooth"
    controls = TWO_WHEELS
    keep_alive_s = 5.0  # it must hear one every 10 s, also when a ball is in hand as one falls due
    library = "bleak"

    def __init__(self, port: str, settings: Settings) -> None:
        super().__init__(port, settings)
        self._link = Bluetooth(self.library, WRITTEN, NOTIFIED)
        self._replies: dict[int, bytes] = {}  # the latest with each opcode
        self._meant = port.upper()
        self._admitted = False
        self._pinged_s = 0.0
        self._ball = b""

    def check(self) -> None:
        if not find_spec(self.library):
            raise InputError("a Bluetooth launcher needs the package bleak: pip install bleak")

    def connect(self) -> Steps[None]:
        device = yield from self._find()
        self._meant = device.name.upper()  # after a dropout, the next table's robot must not take its place
        yield from self._link.open(device)
        body = yield from self._ask(request(CHALLENGE))
        yield from self._ask(request(ANSWER, answer(body[2:14], body[14:20])))
        self._admitted, self._pinged_s = True, clock.now_s()
        yield from self._ask(request(VERSION))
        yield from self._ask(request(STATE))
        if not self._is_ready():
            yield from self._ask(WAKE, may_refuse=True)
        yield from self._until_ready()

    def idle(self) -> Steps[None]:
        while True:
            yield
            self._listen()
            yield from self._keep_alive()

    def ping(self, turning: bool) -> Steps[None]:
        self._pinged_s = clock.now_s()
        yield from self._ask(KEEP_ALIVE)

    def aim(self, setting: Setting, previous: Setting | None) -> Steps[None]:
        self._ball = one_ball(setting)  # it aims as it throws
        yield from self._keep_alive()
        yield from self._until_ready()

    def throw(self) -> Steps[bool]:
        for opcode in (STATE, BALL_LEFT):
            self._replies.pop(opcode, None)
        yield from self._ask(self._ball)
        if not (yield from self._await(lambda: BALL_LEFT in self._replies or self._is_ready(), BALL_S)):
            raise LinkError("the launcher did not say whether it threw the ball")
        return BALL_LEFT in self._replies

    def stop(self) -> bool:
        if self._admitted:
            self._link.write(STOP)
        return self._admitted

    def last_resort(self) -> LastResort:
        return LastResort(self._link.sender(STOP))

    def close(self) -> None:
        self._admitted, self._replies = False, {}
        self._link.close()

    def _in_reach(self) -> Steps[list[Any]]:
        return self._link.scan()

    def _find(self) -> Steps[Any]:
        robots = [one for one in (yield from self._in_reach()) if (one.name or "").startswith(NAME_PREFIX)]
        meant = [one for one in robots if self._meant in ("", one.name.upper(), one.address.upper())]
        if len(meant) == 1:
            return meant[0]
        if robots:
            names = ", ".join(sorted(one.name for one in robots))
            raise LinkError(f"give one of the Pongbots in reach as the port: {names}")
        raise LinkError("no Pongbot Nova is in reach: close its own app, and switch it off and on")

    def _keep_alive(self) -> Steps[None]:
        if clock.now_s() - self._pinged_s > self.keep_alive_s:
            yield from self.ping(False)

    def _is_ready(self) -> bool:
        return self._replies.get(STATE, b"")[4:5] == bytes([READY])

    def _until_ready(self) -> Steps[None]:
        for _ in range(READY_TRIES):
            if (yield from self._await(self._is_ready, REPLY_S)):
                return
            yield from self._ask(request(STATE))  # in case a notification was lost
        raise LinkError("the Pongbot does not become ready: switch it off and on")

    def _listen(self) -> None:
        self._replies |= {message[1]: message for message in self._link.read() if len(message) >= 4}

    def _await(self, condition: Callable[[], bool], timeout_s: float) -> Steps[bool]:
        end_s = clock.now_s() + timeout_s
        self._listen()
        while not condition() and clock.now_s() < end_s:
            yield
            self._listen()
        return condition()

    def _ask(self, command: bytes, may_refuse: bool = False) -> Steps[bytes]:
        """Sends it once, and returns the reply's body."""
        opcode = command[0]
        self._replies.pop(opcode, None)
        self._link.write(command)
        if not (yield from self._await(lambda: opcode in self._replies, REPLY_S)):
            raise LinkError("the Pongbot does not answer")
        if self._replies[opcode][0] and not may_refuse:
            raise LinkError(f"the Pongbot refuses the command {opcode:#04x}")
        return self._replies[opcode][4:]
