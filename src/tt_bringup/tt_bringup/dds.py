"""The DDS profile that each process starts with: loopback only, unless peers are named."""

import os
import re
import shutil
import socket
from pathlib import Path

from tt_core.errors import InputError
from tt_core.share import shared

SEGMENT, LARGEST_MESSAGE = "67108864", "8388608"
MEGABYTE = 1 << 20
SMALL_SEGMENT = 2 * MEGABYTE  # enough for any node that publishes no raw pictures
PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")


def _route_to(peer: str) -> tuple[str, str]:
    """The peer's address and this host's own on the way there. Nothing is sent."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((peer, 7400))
            return probe.getpeername()[0], probe.getsockname()[0]
    except OSError as error:
        raise InputError(f"the peer {peer} cannot be reached: {error.strerror}") from None


def profile(sends_pictures: bool, peers: list[str]) -> str:
    text = shared("tt_bringup/config/fastdds.xml").read_text()
    # Containers often have only 64 MB of shared memory for the whole graph.
    spare = shutil.disk_usage("/dev/shm").free - 14 * SMALL_SEGMENT if Path("/dev/shm").is_dir() else 0
    segment = max(min(int(SEGMENT), spare), SMALL_SEGMENT) if sends_pictures else SMALL_SEGMENT
    text = text.replace(SEGMENT, str(segment)).replace(
        LARGEST_MESSAGE, str(min(int(LARGEST_MESSAGE), segment // 4))
    )
    return _opened(text, peers) if peers else text


def _opened(text: str, peers: list[str]) -> str:
    """The profile for talking to these peers.

    To Fast DDS, containers and namespaces pass for one host. It would then choose loopback or shared
    memory, which lead nowhere, and ignore any address that is not on its own list of interfaces.
    """
    routes = [_route_to(peer) for peer in peers]
    if len(own := {own for _, own in routes}) > 1:
        raise InputError("the peers must all be on one network")
    others = "".join(f"<locator><udpv4><address>{peer}</address></udpv4></locator>" for peer, _ in routes)
    text = re.sub(r"(<userTransports>)\s*<transport_id>memory</transport_id>", r"\1", text)
    text = re.sub(r"<interfaceWhiteList>.*</interfaceWhiteList>", "", text)
    return text.replace("127.0.0.1", own.pop()).replace("</initialPeersList>", f"{others}</initialPeersList>")


def environment(scratch: Path, sends_pictures: bool, peers: list[str]) -> dict[str, str]:
    """Variables to add for a node. A Fast DDS profile that the user has set is left alone."""
    # Without these, glibc gives each picture's pages back and faults them in again.
    variables = {"MALLOC_MMAP_THRESHOLD_": str(32 * MEGABYTE), "MALLOC_TRIM_THRESHOLD_": str(256 * MEGABYTE)}
    variables |= {"OPENBLAS_NUM_THREADS": "1", "TT_GRAPH_PID": str(os.getpid())}
    if "fastrtps" not in os.environ.get("RMW_IMPLEMENTATION", "fastrtps"):
        return variables | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ";".join(peers)}
    variables["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SYSTEM_DEFAULT"
    if peers or not any(name in os.environ for name in PROFILE_VARIABLES):
        path = scratch / f"dds-{'pictures' if sends_pictures else 'results'}.xml"
        path.write_text(profile(sends_pictures, peers))
        # Jazzy's Fast DDS knows only the second name, and Kilted's warns about it.
        variables[PROFILE_VARIABLES[os.environ.get("ROS_DISTRO") == "jazzy"]] = str(path)
    return variables
