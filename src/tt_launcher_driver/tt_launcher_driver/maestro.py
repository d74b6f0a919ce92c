"""A home-built launcher on a Pololu Maestro: two wheel ESCs, pan and tilt servos and a feeder."""

from tt_launcher_driver.driver import Setting, Steps, wait
from tt_launcher_driver.settings import LauncherSettings
from tt_launcher_driver.wire import LinkError, Wire

SET_TARGET, GET_ERRORS = 0x84, b"\xa1"
SERIAL_TIME_OUT = 0x20
ARMING_S, SPIN_UP_S, SETTLE_S = 2.0, 2.0, 0.3


def target(channel: int, microseconds: float) -> bytes:
    quarters = round(4 * microseconds)
    return bytes([SET_TARGET, channel, quarters & 0x7F, quarters >> 7])


def frame(setting: Setting, wiring: LauncherSettings) -> bytes:
    shares = setting.top, setting.bottom, (setting.pan + 1) / 2, (setting.tilt + 1) / 2
    spans = wiring.maestro_wheel_us, wiring.maestro_wheel_us, wiring.maestro_pan_us, wiring.maestro_tilt_us
    outputs = zip(wiring.maestro_channels, shares, spans, strict=False)
    return b"".join(target(channel, low + share * (high - low)) for channel, share, (low, high) in outputs)


class Maestro:
    baud = 115200
    keep_alive_s = 0.5  # often enough for the controller's own serial time-out to be a watchdog

    def __init__(self, wire: Wire, wiring: LauncherSettings) -> None:
        self._wire, self._wiring = wire, wiring
        self._rest, self._push = (target(wiring.maestro_channels[4], us) for us in wiring.maestro_feeder_us)
        idle = (target(channel, wiring.maestro_wheel_us[0]) for channel in wiring.maestro_channels[:2])
        self.stop_commands = [self._rest + b"".join(idle)]

    def connect(self) -> Steps[None]:
        self._wire.open(self.baud)
        yield from self._errors()  # reading clears them
        self._wire.stop(self.stop_commands)
        yield from self._pause(ARMING_S)  # an ESC arms after a while at idle

    def ping(self, turning: bool) -> Steps[None]:
        # With the wheels still, a time-out only means that the line was idle; the next targets undo it.
        return self._check(harmless=0 if turning else SERIAL_TIME_OUT)

    def aim(self, setting: Setting, previous: Setting | None) -> Steps[None]:
        self._wire.write(frame(setting, self._wiring))
        yield from self._check()
        yield from self._pause(SETTLE_S if previous else SPIN_UP_S)

    def throw(self) -> Steps[bool]:
        for position in (self._push, self._rest):
            self._wire.write(position)
            yield from self._pause(self._wiring.maestro_stroke_s)
        return True  # it cannot sense a ball; the camera will tell

    def _pause(self, seconds: float) -> Steps[None]:
        steps = int(seconds / self.keep_alive_s) + 1
        for _ in range(steps):
            yield from wait(seconds / steps)
            yield from self._check()

    def _check(self, harmless: int = 0) -> Steps[None]:
        if (errors := (yield from self._errors())) & ~harmless:
            raise LinkError(f"the Maestro on {self._wire.port} reports error {errors:#06x} and has gone home")

    def _errors(self) -> Steps[int]:
        self._wire.write(GET_ERRORS)
        if len(reply := (yield from self._wire.read(2, 1.0))) < 2:
            raise LinkError(
                f"no Maestro answers on {self._wire.port}: set its serial mode to USB Dual Port, and check "
                "that this is its command port"
            )
        return int.from_bytes(reply, "little")
