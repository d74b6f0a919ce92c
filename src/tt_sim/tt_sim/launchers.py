"""The launchers that the simulator has, by name."""

from tt_sim.emulator import Emulator, MaestroEmulator, RoboPongEmulator
from tt_sim.pongbot import PongbotEmulator

EMULATORS: dict[str, type[Emulator]] = {
    "robopong": RoboPongEmulator,
    "maestro": MaestroEmulator,
    "pongbot": PongbotEmulator,
}
