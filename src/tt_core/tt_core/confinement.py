"""Checks where a node really listens. Given a profile that it cannot use, DDS listens everywhere."""

import os
import socket
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from tt_core.errors import InputError

ADDRESS_VARIABLE = "TT_DDS_ADDRESS"  # the graph sets it for its nodes


def _bound_addresses() -> Iterator[str]:
    for descriptor in Path("/dev/fd").iterdir():
        with suppress(OSError):  # it is no socket, or was closed meanwhile
            opened = socket.socket(fileno=int(descriptor.name))
            try:
                name = opened.getsockname()
                if opened.family in (socket.AF_INET, socket.AF_INET6) and name[1]:  # port 0 is unbound
                    yield name[0]
            finally:
                opened.detach()


def check_confined() -> None:
    """Call it once DDS has started, and before anything is published or served."""
    if allowed := os.environ.get(ADDRESS_VARIABLE):
        for address in list(_bound_addresses()):
            if address != allowed and not ip_address(address).is_loopback:
                raise InputError(
                    f"DDS is open to the network (it listens on {address}): unset your own DDS profile and "
                    "variables, and name any other hosts with peers:="
                )
