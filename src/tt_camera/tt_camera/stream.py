"""A stream's URL is a secret: cameras take passwords before the host, in the path and in the query.

Only `public_name` is shown or stored. The URL itself goes to the camera node alone, in its environment.
"""

import re
from pathlib import Path

from tt_core.errors import InputError

URL_VARIABLE = "TT_STREAM_URL"
# After the host there may be no @, or what looks like the host could be a part of the password.
PLAIN_URL = re.compile(
    r"(?P<scheme>[\w+]+://)([^/?#]*@)?(?P<host>([\w.-]*|\[[\w:.%]+\])(:\d+)?)([/?#](?P<rest>.*))?", re.DOTALL
)


def is_url(source: str) -> bool:
    return "://" in source


def refuse_stream(path: Path) -> None:
    """A URL that was taken for a path, and so lost a slash, must not be echoed as a missing file."""
    if re.match(r"[\w+]{2,}:/", str(path)) and not path.exists():
        raise InputError("a stream is not a recording: watch it with `tt run source:=URL`")


def public_name(source: str) -> str:
    """Of a URL, the scheme and the host. Any other source is its own name."""
    if not is_url(source):
        return source
    if not (url := PLAIN_URL.fullmatch(source)):
        raise InputError(
            "the stream's URL is not of the form rtsp://USER:PASSWORD@HOST:PORT/PATH; "
            "in a password, write / as %2F, ? as %3F and # as %23"
        )
    return url["scheme"] + ("..." if "@" in (url["rest"] or "") else url["host"])
