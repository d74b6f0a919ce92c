"""`tt app`."""

from pathlib import Path
from typing import Annotated

from typer import Option


def app(
    library: Annotated[Path, Option(metavar="DIR", help="The folder that holds the sessions.")] = Path(
        "sessions"
    ),
    port: Annotated[int, Option(min=0, max=65535, help="The first port tried.")] = 8080,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the app's address.")] = False,
) -> None:
    """Open the app: add videos, watch and correct calls, make highlights, or play live."""
    from tt_app.serve import serve

    serve(library, port, browser=not no_browser)
