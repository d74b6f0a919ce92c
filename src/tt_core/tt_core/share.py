"""Finds what ament packages install under `share`."""

import os
import sys
from pathlib import Path

from tt_core.errors import InputError


def shared(relative: str) -> Path:
    """Searches the sourced workspaces, then the Python environment, where pip puts them."""
    for prefix in [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]:
        if prefix and (path := Path(prefix, "share", relative)).exists():
            return path
    raise InputError(f"share/{relative} is not installed: source the workspace's setup file")
