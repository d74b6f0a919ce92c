"""`tt launcher fire`: test balls, with no camera."""

import signal
import sys
import time

from tt_core.errors import InputError
from tt_launcher_driver.driver import Setting
from tt_launcher_driver.launcher import Launcher
from tt_launcher_driver.settings import LauncherSettings

TROUBLE = {
    "empty": "the launcher reports no ball",
    "unknown": "it may or may not have left, and was not repeated",
    "refused": "it was not thrown",
}


def fire(settings: LauncherSettings, setting: Setting, count: int, per_minute: float) -> None:
    if settings.driver == "none":
        raise InputError("a launcher with no cable cannot be told to throw")
    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    for number in endings:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    launcher = Launcher(settings)
    try:
        if not (launcher.connect() and launcher.arm()):
            raise InputError(launcher.reason)
        due_s = 0.0
        for ball in range(1, count + 1):
            while time.monotonic() < due_s:
                time.sleep(0.02)
                launcher.keep_alive()
            due_s = time.monotonic() + 60 / per_minute
            if (result := launcher.throw(setting)) != "thrown":
                raise InputError(
                    "; ".join(filter(None, [f"ball {ball} of {count}: {TROUBLE[result]}", launcher.reason]))
                )
            print(f"Ball {ball} of {count}", flush=True)
    finally:
        for number in endings:  # a second Ctrl-C must not cut the stop short
            signal.signal(number, signal.SIG_IGN)
        launcher.close()
