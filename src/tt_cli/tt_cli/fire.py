"""`tt launcher fire`: test balls, with no camera."""

import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tt_core import clock
from tt_core.errors import InputError
from tt_launcher_driver.controls import Setting, fault
from tt_launcher_driver.launcher import STEP_S, Launcher
from tt_launcher_driver.settings import LauncherSettings
from tt_launcher_driver.stop_key import space_bar

TROUBLE = {
    "empty": "the launcher reports no ball",
    "unknown": "it may or may not have left, and was not repeated",
    "refused": "it was not thrown",
}


def fire(settings: LauncherSettings, setting: Setting, count: int, per_minute: float) -> None:
    if refusal := fault(settings.make_driver().controls, setting):
        raise InputError(refusal)
    if not 1 <= per_minute <= 120:
        raise InputError(f"per-minute must be from 1 to 120, not {per_minute:g}")
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda received, _: signals.append(received))
    with tempfile.TemporaryDirectory(prefix="tt-") as scratch:
        stop_file = Path(scratch, "stop")
        with closing(Launcher(settings, stop_file)) as launcher, space_bar(stop_file):
            for _ in _throws(launcher, setting, count, 60 / per_minute):
                time.sleep(STEP_S)
                if signals:
                    raise SystemExit(128 + signals[0])
                launcher.step()


def _throws(launcher: Launcher, setting: Setting, count: int, period_s: float) -> Iterator[None]:
    """Yields wherever the launcher needs another step."""
    while launcher.state == "disconnected" and not launcher.reason:
        yield
    if refusal := launcher.arm():
        raise InputError(refusal)
    for ball in range(1, count + 1):
        due_s = clock.now_s() + period_s
        if refusal := launcher.throw(ball, setting):
            raise InputError(f"ball {ball} of {count}: {TROUBLE['refused']}; {refusal}")
        while launcher.last_throw is None or launcher.last_throw[0] != ball:
            yield
        if (result := launcher.last_throw[1]) != "thrown":
            raise InputError(
                "; ".join(filter(None, [f"ball {ball} of {count}: {TROUBLE[result]}", launcher.reason]))
            )
        print(f"Ball {ball} of {count}", flush=True)
        while ball < count and launcher.state == "armed" and clock.now_s() < due_s:
            yield
