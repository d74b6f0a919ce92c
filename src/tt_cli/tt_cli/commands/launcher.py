"""`tt launcher`."""

from typing import Annotated

from typer import Option

from tt_cli.options import ParamsFile, read_parameters
from tt_core.errors import InputError


def list_drivers() -> None:
    """Show the installed drivers, with their controls and settings."""
    from tt_launcher_driver.registry import drivers

    for name, driver in drivers().items():
        print(f"{name}  {driver.title}".rstrip())
        for one in driver.controls:
            print(f"  {one.name}: {one.lowest:g} to {one.highest:g}, usually {one.usual:g}")
        for setting, field in driver.settings_model.model_fields.items():
            print(f"  {setting} = {field.default}  {field.description or ''}".rstrip())


def _named_value(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise InputError(f"--set takes NAME=NUMBER, not {text!r}") from None


def fire(
    driver: Annotated[str, Option(metavar="NAME", help="One of `tt launcher list`.")],
    port: Annotated[str | None, Option(help="The serial port, or the Bluetooth name or address.")] = None,
    count: Annotated[int, Option(min=1, max=1000, help="Balls to throw.")] = 1,
    top: Annotated[float | None, Option(help="Top wheel, 0 to 1; usually 0.3.")] = None,
    bottom: Annotated[float | None, Option(help="Bottom wheel, 0 to 1; usually 0.3.")] = None,
    pan: Annotated[float | None, Option(help="-1 to 1; usually 0.")] = None,
    tilt: Annotated[float | None, Option(help="-1 to 1; usually 0.3.")] = None,
    others: Annotated[
        list[str] | None, Option("--set", metavar="NAME=NUMBER", help="Any control of the driver's.")
    ] = None,
    per_minute: Annotated[float, Option(help="Balls a minute, 1 to 120.")] = 40,
    params: ParamsFile = None,
) -> None:
    """Throw test balls, with no camera. The space bar or Ctrl-C stops the wheels."""
    from tt_cli.fire import fire

    given = {"top": top, "bottom": bottom, "pan": pan, "tilt": tilt} | dict(map(_named_value, others or []))
    settings = read_parameters(params).changed(launcher={"driver": driver, "port": port}).launcher
    fire(settings, {name: value for name, value in given.items() if value is not None}, count, per_minute)
