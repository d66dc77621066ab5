"""Addresses."""

from __future__ import annotations

import ipaddress
import socket
from typing import Any

from brine.dunders import functions


def interfaces() -> Any:
    return functions["network.interfaces"]()


def ip_addrs(interface: str | None = None, include_loopback: bool = False) -> Any:
    return functions["network.ip_addrs"](interface, include_loopback)


def ip_addrs6(interface: str | None = None, include_loopback: bool = False) -> Any:
    return functions["network.ip_addrs6"](interface, include_loopback)


def in_subnet(cidr: str, addr: str | list[str] | None = None) -> bool:
    addresses = [addr] if isinstance(addr, str) else addr or ip_addrs() + ip_addrs6()
    return any(ipaddress.ip_address(address) in ipaddress.ip_network(cidr, strict=False) for address in addresses)


def is_ip(ip_addr: Any, version: int | None = None) -> bool:
    try:
        return version in (ipaddress.ip_address(ip_addr).version, None)
    except ValueError:
        return False


def is_ipv4(ip_addr: Any) -> bool:
    return is_ip(ip_addr, 4)


def is_ipv6(ip_addr: Any) -> bool:
    return is_ip(ip_addr, 6)


get_fqhostname = socket.getfqdn
