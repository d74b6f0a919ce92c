"""The one error that is shown to users as a line instead of a traceback."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

INPUT_ERROR_STATUS = 2


class InputError(Exception):
    """Something the user supplied cannot be used. The message names the cause."""


def explain(error: "ValidationError") -> str:
    """Put every complaint of a validation on one line, each with its field and value."""
    complaints = []
    for item in error.errors():
        field = ".".join(str(part) for part in item["loc"])
        given = "" if isinstance(item["input"], dict) else f" (got {item['input']!r:.60})"
        message = item["msg"].removeprefix("Value error, ")
        complaints.append(f"{field}: {message}{given}" if field else message)
    return "; ".join(complaints)


def one_line(error: InputError | OSError) -> str:
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "error: " + " ".join(text.splitlines())
