"""Where the page is served, and its token. A restarted node takes the same, so open pages find it again."""

import errno
import ipaddress
import secrets
import socket
from dataclasses import dataclass
from pathlib import Path

import ifaddr

from tt_core.errors import InputError
from tt_core.files import write_whole

PORTS_TRIED = 20
PRIVATE_NETWORKS = [ipaddress.ip_network(net) for net in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]
REAL_INTERFACES = ("wl", "en", "eth")  # as against those of containers and tunnels


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def own_addresses() -> dict[str, str]:
    """This computer's on private networks, each with its interface's name. The likeliest comes first."""
    found = {
        one.ip: adapter.nice_name
        for adapter in ifaddr.get_adapters()
        for one in adapter.ips
        if isinstance(one.ip, str) and any(ipaddress.ip_address(one.ip) in net for net in PRIVATE_NETWORKS)
    }
    return dict(sorted(found.items(), key=lambda item: not item[1].startswith(REAL_INTERFACES)))


@dataclass(frozen=True)
class Address:
    name: str
    listener: socket.socket
    token: str  # empty on loopback

    @classmethod
    def take(cls, host: str, port: int, memory: Path | None = None) -> "Address":
        token = "" if is_loopback(host) else secrets.token_urlsafe(16)
        if memory and memory.exists():
            before, _, token = memory.read_text().partition(" ")
            port = int(before)
        listener = _listen(host, port)
        everywhere = ipaddress.ip_address(listener.getsockname()[0]).is_unspecified
        name = next(iter(own_addresses()), socket.gethostname()) if everywhere else host
        address = cls(name, listener, token)
        if memory:
            write_whole(memory, f"{address.port} {token}")
        return address

    @property
    def port(self) -> int:
        return int(self.listener.getsockname()[1])

    @property
    def url(self) -> str:
        return f"http://{self.name}:{self.port}/" + (f"?token={self.token}" if self.token else "")


def _listen(host: str, first_port: int) -> socket.socket:
    for port in range(first_port, min(first_port + PORTS_TRIED, 65536)):
        try:
            return socket.create_server((host, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise InputError(f"cannot serve the page on {host}: {error.strerror}") from None
    raise InputError(f"cannot serve the page: ports {first_port} to {first_port + PORTS_TRIED} are taken")
