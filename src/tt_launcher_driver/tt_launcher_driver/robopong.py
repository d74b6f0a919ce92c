"""The Newgy Robo-Pong 3050XL's protocol, as docs/launchers.md gives it."""

from tt_core.settings import Settings
from tt_launcher_driver.controls import TWO_WHEELS, Setting
from tt_launcher_driver.driver import LinkError, Steps, wait
from tt_launcher_driver.wire import SerialDriver

STOP = b"B000000001501501500\r\n"
HOME, PING, THROW, FIRMWARE = b"H\r\n", b"Z\r\n", b"T\r\n", b"F\r\n"
DONE, REPLIES, DIGITS = b"KM", b"KMN", b"0123456789"
SPIN_UP_S, SETTLE_S = 3.0, 0.2
WAKE_TRIES, TRIES = 20, 3
FIRST_PWM_FIRMWARE = 221


def _wheel(raw: int, firmware: int) -> int:
    if firmware >= FIRST_PWM_FIRMWARE:
        return round(4.016 * raw)
    return raw + 5 if raw else 0


def frame(setting: Setting, firmware: int) -> bytes:
    top, bottom = (round(28 + 182 * share) if share else 0 for share in (setting["top"], setting["bottom"]))
    apart = abs(top - bottom) / 360
    led = 1 + sum(apart > limit for limit in (0.10, 0.50, 0.75)) + 4 * (top > bottom) if apart else 0
    top, bottom = (_wheel(raw, firmware) for raw in (top, bottom))
    pan, height = round(150 + 23 * setting["pan"]), round(142.5 + 67.5 * setting["tilt"])
    return f"B0{top:03}0{bottom:03}{pan:03}{height:03}150{led}\r\n".encode()


class RoboPong(SerialDriver):
    title = "Newgy Robo-Pong"
    controls = TWO_WHEELS
    baud = 115200
    keep_alive_s = 10.0

    def __init__(self, port: str, settings: Settings) -> None:
        super().__init__(port, settings)
        self._firmware = 0
        self.stop_commands = [STOP, HOME, HOME]  # homing alone has left wheels turning

    def connect(self) -> Steps[None]:
        wire = self.wire
        wire.open(9600)
        for _ in range(2):
            wire.write(b"\x5a")
            yield from wait(0.25)
        wire.open(self.baud)
        if not (yield from self._ask(PING, 3.0, REPLIES, WAKE_TRIES)):
            raise LinkError(f"no Robo-Pong answers on {wire.port}: check its power and cable")
        yield from self._insist(HOME, 5.0, DONE)
        if not (version := (yield from self._ask(FIRMWARE, 2.0, DIGITS, TRIES, length=3))):
            raise LinkError(
                f"the Robo-Pong on {wire.port} gives no firmware version, which sets its wheels' scale"
            )
        self._firmware = int(version)

    def ping(self, turning: bool) -> Steps[None]:
        return self._insist(PING, 1.0, REPLIES)

    def aim(self, setting: Setting, previous: Setting | None) -> Steps[None]:
        yield from self._insist(frame(setting, self._firmware), 0.5, DONE)
        speed = max(setting["top"], setting["bottom"])
        change = abs(speed - max(previous["top"], previous["bottom"])) if previous else 1.0
        yield from wait(max(SPIN_UP_S * change, SETTLE_S))

    def throw(self) -> Steps[bool]:
        if not (reply := (yield from self._ask(THROW, 7.0, REPLIES, tries=1))):
            raise LinkError("the launcher did not say whether it threw the ball")
        return reply in DONE

    def _ask(
        self, command: bytes, timeout_s: float, wanted: bytes, tries: int, length: int = 1
    ) -> Steps[bytes]:
        """The reply, or nothing."""
        for _ in range(tries):
            self.wire.write(command)
            if len(reply := (yield from self.wire.read(length, timeout_s, wanted))) == length:
                return reply
        return b""

    def _insist(self, command: bytes, timeout_s: float, wanted: bytes) -> Steps[None]:
        """For commands that do no harm when repeated."""
        if not (yield from self._ask(command, timeout_s, wanted, TRIES)):
            raise LinkError(f"the launcher on {self.wire.port} does not answer")
