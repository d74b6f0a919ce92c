"""The launcher node's parameters: its own, and those that the installed drivers declare."""

from typing import Annotated

from pydantic import Field, StringConstraints

from tt_core.errors import InputError
from tt_core.settings import Settings
from tt_launcher_driver.driver import Driver
from tt_launcher_driver.registry import NO_LAUNCHER, driver_named, drivers

LauncherName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]


class CommonSettings(Settings):
    driver: LauncherName = Field(default="robopong", description="The launcher's driver.")
    port: str = Field(
        default="",
        description="Its serial port, or its Bluetooth name or address. Empty is `/dev/ttyUSB0`, or the only "
        "one in reach.",
    )
    quiet_s: float = Field(
        default=1.5,
        gt=0,
        le=10,
        description="The wheels stop when the camera or the drill has been silent this long.",
    )

    def make_driver(self) -> Driver:
        if self.driver == NO_LAUNCHER:
            raise InputError("a launcher with no cable cannot be told to throw")
        driver = driver_named(self.driver)
        own = self.model_dump(include=set(driver.settings_model.model_fields))
        return driver(self.port, driver.settings_model.model_validate(own))


DECLARED = [one.settings_model for one in drivers().values() if one.settings_model.model_fields]


class LauncherSettings(*DECLARED, CommonSettings):  # type: ignore[misc]
    pass
