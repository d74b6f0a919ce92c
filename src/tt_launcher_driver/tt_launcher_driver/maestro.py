"""A home-built launcher on a Pololu Maestro: two wheel ESCs, pan and tilt servos and a feeder."""

from tt_launcher_driver.driver import LinkError, Setting, Wire
from tt_launcher_driver.settings import LauncherSettings

SET_TARGET, GET_ERRORS = 0x84, b"\xa1"
ARMING_S, SPIN_UP_S, SETTLE_S = 2.0, 2.0, 0.3


def target(channel: int, microseconds: float) -> bytes:
    quarters = round(4 * microseconds)
    return bytes([SET_TARGET, channel, quarters & 0x7F, quarters >> 7])


def frame(setting: Setting, wiring: LauncherSettings) -> bytes:
    setting = setting.clamped()
    shares = setting.top, setting.bottom, (setting.pan + 1) / 2, (setting.tilt + 1) / 2
    spans = wiring.maestro_wheel_us, wiring.maestro_wheel_us, wiring.maestro_pan_us, wiring.maestro_tilt_us
    outputs = zip(wiring.maestro_channels, shares, spans, strict=False)
    return b"".join(target(channel, low + share * (high - low)) for channel, share, (low, high) in outputs)


class Maestro:
    keep_alive_s = 0.5  # often enough for the controller's own serial time-out to be a watchdog

    def __init__(self, wire: Wire, wiring: LauncherSettings) -> None:
        self._wire, self._wiring = wire, wiring
        self._rest, self._push = (target(wiring.maestro_channels[4], us) for us in wiring.maestro_feeder_us)
        self._turning = False

    def connect(self) -> None:
        self._wire.open(115200)
        self._errors()  # reading clears them
        self.stop()
        self._pause(ARMING_S)  # an ESC arms after a while at idle

    def ping(self) -> None:
        # A serial time-out only means that the line was idle; the next targets undo it.
        if (errors := self._errors()) and (self._turning or errors != 0x20):
            raise LinkError(f"the Maestro on {self._wire.port} reports error {errors:#06x} and has gone home")

    def aim(self, setting: Setting) -> None:
        self._wire.write(frame(setting, self._wiring))
        self.ping()
        settle_s, self._turning = SETTLE_S if self._turning else SPIN_UP_S, True
        self._pause(settle_s)

    def throw(self) -> bool:
        for position in (self._push, self._rest):
            self._wire.write(position)
            self._pause(self._wiring.maestro_stroke_s)
        return True  # it cannot sense a ball; the camera will tell

    def stop(self) -> None:
        self._turning = False
        idle_us = self._wiring.maestro_wheel_us[0]
        self._wire.force(
            self._rest + b"".join(target(channel, idle_us) for channel in self._wiring.maestro_channels[:2])
        )

    def _pause(self, seconds: float) -> None:
        steps = int(seconds / self.keep_alive_s) + 1
        for _ in range(steps):
            self._wire.wait(seconds / steps)
            self.ping()

    def _errors(self) -> int:
        self._wire.write(GET_ERRORS)
        if len(reply := self._wire.read(2, 1.0)) < 2:
            raise LinkError(f"no Maestro answers on {self._wire.port}: check that it is the command port")
        return int.from_bytes(reply, "little")
