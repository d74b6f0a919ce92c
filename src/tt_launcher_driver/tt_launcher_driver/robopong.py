"""The Newgy Robo-Pong 3050XL's protocol, as docs/launchers.md gives it."""

import time

from tt_launcher_driver.driver import LinkError, Setting, Wire

STOP = b"B000000001501501500\r\n"
HOME, PING, THROW = b"H\r\n", b"Z\r\n", b"T\r\n"
DONE, REPLIES = b"KM", b"KMN"
SPIN_UP_S, SETTLE_S = 3.0, 0.2
WAKE_TRIES = 20


def frame(setting: Setting) -> bytes:
    setting = setting.clamped()
    top, bottom = (round(28 + 182 * share) if share else 0 for share in (setting.top, setting.bottom))
    apart = abs(top - bottom) / 360
    led = 1 + sum(apart > limit for limit in (0.10, 0.50, 0.75)) + 4 * (top > bottom) if apart else 0
    top, bottom = (min(round(4.016 * raw), 843) for raw in (top, bottom))
    pan, height = round(150 + 23 * setting.pan), round(142.5 + 67.5 * setting.tilt)
    return f"B0{top:03}0{bottom:03}{pan:03}{height:03}150{led}\r\n".encode()


class RoboPong:
    keep_alive_s = 10.0

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._speed = 0.0

    def connect(self) -> None:
        wire = self._wire
        wire.open(9600)
        for _ in range(2):
            wire.write(b"\x5a")
            wire.wait(0.25)
        wire.open(115200)
        if not any(self._ask(PING, 3.0) for _ in range(WAKE_TRIES)):
            raise LinkError(f"no Robo-Pong answers on {wire.port}: check its power and cable")
        self._insist(HOME, 5.0, DONE)

    def ping(self) -> None:
        self._insist(PING, 1.0, REPLIES)

    def aim(self, setting: Setting) -> None:
        self._insist(frame(setting), 0.5, DONE)
        speed = max(setting.top, setting.bottom)
        self._wire.wait(max(SPIN_UP_S * abs(speed - self._speed) if self._speed else SPIN_UP_S, SETTLE_S))
        self._speed = speed

    def throw(self) -> bool:
        if not (reply := self._ask(THROW, 7.0)):
            raise LinkError("the launcher did not say whether it threw the ball")
        return reply in DONE

    def stop(self) -> None:
        self._speed = 0.0
        # Homing alone has left wheels turning.
        self._wire.force(STOP)
        for _ in range(2):
            time.sleep(0.05)
            self._wire.force(HOME)

    def _ask(self, command: bytes, timeout_s: float) -> bytes:
        self._wire.write(command)
        return self._wire.read(1, timeout_s, REPLIES)

    def _insist(self, command: bytes, timeout_s: float, wanted: bytes) -> None:
        """For commands that do no harm when repeated."""
        for _ in range(3):
            if (reply := self._ask(command, timeout_s)) and reply in wanted:
                return
        raise LinkError(f"the launcher on {self._wire.port} does not answer")
