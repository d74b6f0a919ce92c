"""`tt launcher`."""

from typing import Annotated

from typer import Option

from tt_cli.options import ParamsFile, read_parameters


def fire(
    driver: Annotated[str, Option(metavar="robopong|maestro")],
    port: Annotated[str, Option(help="The serial port.")],
    count: Annotated[int, Option(min=1, max=1000, help="Balls to throw.")] = 1,
    top: Annotated[float, Option(help="Top wheel, 0 to 1.")] = 0.3,
    bottom: Annotated[float, Option(help="Bottom wheel, 0 to 1.")] = 0.3,
    pan: Annotated[float, Option(help="-1 to 1.")] = 0.0,
    tilt: Annotated[float, Option(help="-1 to 1.")] = 0.3,
    per_minute: Annotated[float, Option(help="Balls a minute, 1 to 120.")] = 40,
    params: ParamsFile = None,
) -> None:
    """Throw test balls, with no camera. The space bar or Ctrl-C stops the wheels."""
    from tt_cli.fire import fire
    from tt_launcher_driver.driver import Setting

    settings = read_parameters(params).changed(launcher={"driver": driver, "port": port}).launcher
    fire(settings, Setting(top, bottom, pan, tilt), count, per_minute)
