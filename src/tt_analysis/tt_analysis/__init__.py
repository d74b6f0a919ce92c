"""Turns a recording into a session. These names are the Python API, which docs/python.md describes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tt_analysis.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "Calibration",
    "Detections",
    "Frame",
    "InputError",
    "Session",
    "analyze",
    "find_table",
    "make_detector",
    "make_tracker",
    "read_frames",
    "recordings_in",
]


def __getattr__(name: str) -> Any:
    """The stages take a second to load, which a program that only reads parameters should not wait for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("tt_analysis.api"), name)
