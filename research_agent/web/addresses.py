"""Which addresses count as private, and which of those the user has allowed."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from research_agent.errors import ToolError
from research_agent.i18n import tr

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Tunnels and special ranges that some Python 3.11 releases call global.
_SPECIAL = tuple(map(ipaddress.ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "fec0::/10")))


class PrivateAddressError(ToolError):
    def __init__(self, host: str, port: int) -> None:
        name = f"[{host}]" if ":" in host else host
        super().__init__(
            tr(
                "{host} is a private address. To read it, the user must add {entry} to RESEARCH_AGENT_ALLOW_HOSTS.",
                host=name,
                entry=f"{name}:{port}",
            )
        )


def is_public(address: str) -> bool:
    """Whether this IP address is on the public internet."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip.ipv4_mapped or ip in _NAT64 else ip
    return ip.is_global and not (ip.is_multicast or ip.is_reserved or any(ip in network for network in _SPECIAL))


def host_and_port(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return (parts.hostname or "").rstrip("."), parts.port or (443 if parts.scheme == "https" else 80)


def is_listed(url: str, entries: Iterable[str]) -> bool:
    """Whether one of `entries` (host, host:port, or a pasted URL) names the host of `url`."""
    host, port = host_and_port(url)
    for entry in entries:
        if entry.lower() == host:  # an IPv6 address without brackets too
            return True
        try:
            listed = urlsplit(entry if "://" in entry else f"//{entry}")
            if (listed.hostname or "").rstrip(".") == host and listed.port in (None, port):
                return True
        except ValueError:
            continue
    return False
