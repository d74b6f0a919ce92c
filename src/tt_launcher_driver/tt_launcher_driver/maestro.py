"""A home-built launcher on a Pololu Maestro: two wheel ESCs, pan and tilt servos and a feeder."""

from typing import Annotated

from pydantic import Field, field_validator

from tt_core.settings import Settings
from tt_launcher_driver.controls import TWO_WHEELS, Setting
from tt_launcher_driver.driver import LinkError, Steps, wait
from tt_launcher_driver.wire import SerialDriver

SET_TARGET, GET_ERRORS = 0x84, b"\xa1"
SERIAL_TIME_OUT = 0x20
ARMING_S, SPIN_UP_S, SETTLE_S = 2.0, 2.0, 0.3
Pulse = Annotated[int, Field(ge=500, le=2500)]
Channel = Annotated[int, Field(ge=0, le=23)]


class Wiring(Settings):
    maestro_channels: tuple[Channel, Channel, Channel, Channel, Channel] = Field(
        default=(0, 1, 2, 3, 4),
        description="Maestro channels of the top wheel, bottom wheel, pan, tilt and feeder.",
    )
    maestro_wheel_us: tuple[Pulse, Pulse] = Field(
        default=(1000, 1600), description="ESC pulse when stopped, and at the fastest allowed."
    )
    maestro_pan_us: tuple[Pulse, Pulse] = Field(
        default=(1200, 1800), description="Pan servo pulse at either limit."
    )
    maestro_tilt_us: tuple[Pulse, Pulse] = Field(
        default=(1200, 1800), description="Tilt servo pulse at its lowest and highest."
    )
    maestro_feeder_us: tuple[Pulse, Pulse] = Field(
        default=(1000, 2000), description="Feeder pulse at rest, and pushing a ball."
    )
    maestro_stroke_s: float = Field(
        default=0.25, gt=0, le=3, description="How long the feeder takes each way."
    )

    @field_validator("maestro_channels")
    @classmethod
    def _distinct(cls, channels: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(channels)) < len(channels):
            raise ValueError("each output needs a channel of its own")
        return channels


def target(channel: int, microseconds: float) -> bytes:
    quarters = round(4 * microseconds)
    return bytes([SET_TARGET, channel, quarters & 0x7F, quarters >> 7])


def frame(setting: Setting, wiring: Wiring) -> bytes:
    shares = (control.share(setting[control.name]) for control in TWO_WHEELS)
    spans = wiring.maestro_wheel_us, wiring.maestro_wheel_us, wiring.maestro_pan_us, wiring.maestro_tilt_us
    outputs = zip(wiring.maestro_channels, shares, spans, strict=False)
    return b"".join(target(channel, low + share * (high - low)) for channel, share, (low, high) in outputs)


class Maestro(SerialDriver):
    title = "Home-made, on a Maestro"
    controls = TWO_WHEELS
    settings_model = Wiring
    baud = 115200
    keep_alive_s = 0.5  # often enough for the controller's own serial time-out to be a watchdog

    def __init__(self, port: str, wiring: Wiring) -> None:
        super().__init__(port, wiring)
        self._rest, self._push = (target(wiring.maestro_channels[4], us) for us in wiring.maestro_feeder_us)
        idle = (target(channel, wiring.maestro_wheel_us[0]) for channel in wiring.maestro_channels[:2])
        self.stop_commands = [self._rest + b"".join(idle)]

    def connect(self) -> Steps[None]:
        self.wire.open(self.baud)
        yield from self._errors()  # reading clears them
        self.wire.stop(self.stop_commands)
        yield from self._pause(ARMING_S)  # an ESC arms after a while at idle

    def ping(self, turning: bool) -> Steps[None]:
        # With the wheels still, a time-out only means that the line was idle; the next targets undo it.
        return self._check(harmless=0 if turning else SERIAL_TIME_OUT)

    def aim(self, setting: Setting, previous: Setting | None) -> Steps[None]:
        self.wire.write(frame(setting, self.settings))
        yield from self._check()
        yield from self._pause(SETTLE_S if previous else SPIN_UP_S)

    def throw(self) -> Steps[bool]:
        for position in (self._push, self._rest):
            self.wire.write(position)
            yield from self._pause(self.settings.maestro_stroke_s)
        return True  # it cannot sense a ball; the camera will tell

    def _pause(self, seconds: float) -> Steps[None]:
        steps = int(seconds / self.keep_alive_s) + 1
        for _ in range(steps):
            yield from wait(seconds / steps)
            yield from self._check()

    def _check(self, harmless: int = 0) -> Steps[None]:
        if (errors := (yield from self._errors())) & ~harmless:
            raise LinkError(f"the Maestro on {self.wire.port} reports error {errors:#06x} and has gone home")

    def _errors(self) -> Steps[int]:
        self.wire.write(GET_ERRORS)
        if len(reply := (yield from self.wire.read(2, 1.0))) < 2:
            raise LinkError(
                f"no Maestro answers on {self.wire.port}: set its serial mode to USB Dual Port, and check "
                "that this is its command port"
            )
        return int.from_bytes(reply, "little")
