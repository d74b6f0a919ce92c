"""The DDS profile that each process starts with: loopback only, unless peers are named."""

import ctypes
import os
import shutil
import socket
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from tt_core.confinement import ADDRESS_VARIABLE
from tt_core.errors import InputError
from tt_core.share import shared

MEGABYTE = 1 << 20
SMALL_SEGMENT = 2 * MEGABYTE  # enough for any node that publishes no raw pictures
LOOPBACK = "127.0.0.1"
PROFILE_VARIABLE, OLD_PROFILE_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
CLONE_NEWNS, MS_BIND, MS_REC, MS_SLAVE = 0x20000, 0x1000, 0x4000, 0x80000  # from Linux's headers


def _route_to(peer: str) -> tuple[str, str]:
    """The peer's address and this host's own on the way there. Nothing is sent."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((peer, 7400))
            return probe.getpeername()[0], probe.getsockname()[0]
    except OSError as error:
        raise InputError(f"the peer {peer} cannot be reached: {error.strerror}") from None


def _hide_machine_id() -> None:
    """From this process and its children, where it has the right to.

    Fast DDS takes hosts that share /etc/machine-id for one, and then ignores each address of theirs that it
    does not listen on itself. Network namespaces share that file. Without it, hosts are told by address.
    """
    libc = ctypes.CDLL(None)
    if sys.platform == "linux" and libc.unshare(CLONE_NEWNS) == 0:
        # The second mount must not spread to the rest of the machine.
        private = libc.mount(None, b"/", None, MS_REC | MS_SLAVE, None) == 0
        if private:
            libc.mount(b"/dev/null", b"/etc/machine-id", None, MS_BIND, None)


def _users_profile() -> Path | None:
    for name in (PROFILE_VARIABLE, OLD_PROFILE_VARIABLE):
        if path := os.environ.get(name):
            if not Path(path).is_file():
                raise InputError(f"{name} names {path}, which does not exist")
            return Path(path).absolute()
    return None


def _only(root: Element, tag: str) -> Element:
    [element] = root.iter(tag)
    return element


def _fit_memory(root: Element, sends_pictures: bool) -> None:
    """Containers often have only 64 MB of shared memory for the whole graph."""
    segment, message = _only(root, "segment_size"), _only(root, "maxMessageSize")
    spare = shutil.disk_usage("/dev/shm").free - 14 * SMALL_SEGMENT if Path("/dev/shm").is_dir() else 0
    size = max(min(int(segment.text or 0), spare), SMALL_SEGMENT) if sends_pictures else SMALL_SEGMENT
    segment.text, message.text = str(size), str(min(int(message.text or 0), size // 4))


def _open_to(root: Element, own: str, peers: list[str]) -> None:
    for address in root.iter("address"):
        address.text = own
    for peer in peers:
        locator = SubElement(_only(root, "initialPeersList"), "locator")
        SubElement(SubElement(locator, "udpv4"), "address").text = peer
    # A peer that passes for this host would be sent to through shared memory, which leads nowhere.
    transports = _only(root, "userTransports")
    transports[:] = [transport for transport in transports if transport.text != "memory"]


class Network:
    """Where the graph's DDS listens: on loopback, or on the one address that reaches the peers."""

    def __init__(self, scratch: Path, peers: list[str]) -> None:
        if "fastrtps" not in (middleware := os.environ.get("RMW_IMPLEMENTATION") or "fastrtps"):
            raise InputError(
                f"{middleware} would open the camera and the launcher to the network: "
                "set RMW_IMPLEMENTATION=rmw_fastrtps_cpp"
            )
        routes = dict(_route_to(peer) for peer in peers)
        if len(set(routes.values())) > 1:
            raise InputError("the peers must all be on one network")
        self._scratch, self._peers = scratch, list(routes)
        self._address = next(iter(routes.values()), LOOPBACK)
        self._users_profile = None if peers else _users_profile()
        if peers:
            _hide_machine_id()

    def _write_profile(self, sends_pictures: bool) -> Path:
        root = ElementTree.parse(shared("tt_bringup/config/fastdds.xml")).getroot()
        for element in root.iter():  # or each would be written with a prefix, which Fast DDS does not read
            element.tag = element.tag.rpartition("}")[2]
        _fit_memory(root, sends_pictures)
        if self._peers:
            _open_to(root, self._address, self._peers)
        path = self._scratch / f"dds-{'pictures' if sends_pictures else 'results'}.xml"
        ElementTree.ElementTree(root).write(path)
        return path

    def environment(self, sends_pictures: bool) -> dict[str, str]:
        """Variables to add for a node."""
        profile = str(self._users_profile or self._write_profile(sends_pictures))
        variables = {
            PROFILE_VARIABLE: profile,
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # LOCALHOST would listen on every interface
            "ROS_LOCALHOST_ONLY": "",  # on Jazzy it means LOCALHOST
            ADDRESS_VARIABLE: self._address,
            # Without these two, glibc gives each picture's pages back and faults them in again.
            "MALLOC_MMAP_THRESHOLD_": str(32 * MEGABYTE),
            "MALLOC_TRIM_THRESHOLD_": str(256 * MEGABYTE),
            "OPENBLAS_NUM_THREADS": "1",
            "TT_GRAPH_PID": str(os.getpid()),
        }
        # Releases before Kilted know only the old name, and later ones warn about it.
        if (os.environ.get("ROS_DISTRO") or "kilted") < "kilted" or OLD_PROFILE_VARIABLE in os.environ:
            variables[OLD_PROFILE_VARIABLE] = profile
        return variables
