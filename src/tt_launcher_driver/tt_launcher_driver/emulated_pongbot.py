"""The real Pongbot driver, with the emulator's radio in bleak's place. Its port is the emulator's."""

from pathlib import Path
from typing import Any

from tt_launcher_driver.driver import Steps
from tt_launcher_driver.pongbot import Pongbot


class EmulatedPongbot(Pongbot):
    title = "The simulator's Pongbot"
    library = "tt_sim.emulated_bleak"

    def _in_reach(self) -> Steps[list[Any]]:
        return self._link.scan(folder=Path(self.port).parent)
