"""A launcher and its emulator on a real pseudo-terminal, under a clock that the test moves."""

import asyncio
import pickle
from contextlib import suppress
from pathlib import Path

import pytest

from tt_core import clock
from tt_launcher_driver import guard
from tt_launcher_driver.launcher import STEP_S, Launcher
from tt_launcher_driver.settings import LauncherSettings
from tt_sim.launchers import EMULATORS


class GuardOnTestClock:
    """Does what the guard's process does, which would keep real time."""

    def __init__(self, last_resort):
        self._stop, self._heard_s, self._watching = pickle.dumps(last_resort.stop), clock.now_s(), True

    def reassure(self):
        self._heard_s = clock.now_s()
        return self._watching

    def dismiss(self):
        self._watching = False

    def step(self, orphaned=False):
        if self._watching and (orphaned or clock.now_s() - self._heard_s > guard.PATIENCE_S):
            self._watching = False
            with suppress(OSError):
                pickle.loads(self._stop)()


class Rig:
    def __init__(self, folder: Path, driver, watched):
        folder.mkdir()
        self.now_s, self.guard, self.stop_file = 1000.0, None, folder / "stop"
        self.emulator = EMULATORS[driver](folder / "port", by_itself=False)
        self._settings = LauncherSettings(driver=self.emulator.driver, port=str(folder / "port"))
        self._watched = watched

    def start(self):
        self.launcher = Launcher(self._settings, self.stop_file, self._watched)

    def post_guard(self, *arguments):
        self.guard = GuardOnTestClock(*arguments)
        return self.guard

    def kill(self):
        """As the kernel does: the port is closed, and nothing more is said."""
        if self.guard:
            self.guard.step(orphaned=True)
        driver = self.launcher._driver
        if client := hasattr(driver, "_link") and driver._link._client:
            client.disconnect = lambda: asyncio.sleep(0)  # Linux keeps a Bluetooth link up
        driver.close()

    def pass_time(self, seconds):
        """For all but the launcher's process."""
        self.now_s += seconds
        if self.guard:
            self.guard.step()
        self.emulator.step()

    def until(self, condition):
        for _ in range(4000):
            if condition():
                return
            self.pass_time(STEP_S)
            self.launcher.step()
        raise AssertionError("timed out")


@pytest.fixture
def rig(tmp_path, monkeypatch):
    """Makes a rig, in place of the one before."""
    made = []
    monkeypatch.setattr(guard, "GAP_S", 0)
    monkeypatch.setattr(guard, "Guard", lambda *arguments: made[-1].post_guard(*arguments))
    monkeypatch.setattr(clock, "now_s", lambda: made[-1].now_s)

    def close():
        for last in made[-1:]:
            last.launcher.close()
            last.emulator.close()

    def make(driver, watched=()):
        close()
        made.append(Rig(tmp_path / str(len(made)), driver, watched))
        made[-1].start()
        return made[-1]

    yield make
    close()
