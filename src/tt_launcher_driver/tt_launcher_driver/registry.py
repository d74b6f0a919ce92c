"""Finds the installed drivers by their entry points."""

import inspect
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from tt_core.errors import InputError
from tt_launcher_driver.driver import Driver

GROUP = "tt.launchers"
NO_LAUNCHER = "none"


def _load(entry: EntryPoint) -> type[Driver] | str:
    try:
        driver = entry.load()
    except Exception as error:  # somebody else's broken package must not keep the rest from running
        return f"{type(error).__name__}: {error}"
    if not (inspect.isclass(driver) and issubclass(driver, Driver)):
        return f"{entry.value} is not a Driver"
    declared = {name for name in ("controls", "keep_alive_s") if not hasattr(driver, name)}
    if missing := declared | driver.__abstractmethods__:
        return f"it lacks {', '.join(sorted(missing))}"
    if not all(
        one.lowest <= one.usual <= one.highest and one.lowest < one.highest for one in driver.controls
    ):
        return "each control needs a range, with its usual value inside"
    if not all(name.startswith(f"{entry.name}_") for name in driver.settings_model.model_fields):
        return f"the names of its settings must start with {entry.name}_"
    return driver


@cache
def _found() -> dict[str, type[Driver] | str]:
    """Each name's driver, or what is wrong with it."""
    return {entry.name: _load(entry) for entry in sorted(entry_points(group=GROUP), key=lambda one: one.name)}


def drivers() -> dict[str, type[Driver]]:
    return {name: driver for name, driver in _found().items() if not isinstance(driver, str)}


def driver_named(name: str) -> type[Driver]:
    if (driver := _found().get(name)) is None:
        raise InputError(f"there is no launcher {name!r}; there are {', '.join([*drivers(), NO_LAUNCHER])}")
    if isinstance(driver, str):
        raise InputError(f"the driver of the launcher {name!r} cannot be used: {driver}")
    return driver
