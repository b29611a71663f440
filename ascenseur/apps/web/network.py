"""The addresses at which a phone may reach this machine."""

import re
import socket
import subprocess
import sys
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path

import psutil

# A default route, with its gateway and its metric: as Linux lists it, and as `netstat -rn` does.
_IN_PROC = re.compile(r"^\S+\s+0{8}\s+(\w{8})(?:\s+\S+){3}\s+(\d+)\s+0{8}\s", re.MULTILINE)
_IN_NETSTAT = re.compile(
    r"^ *(?:default|0\.0\.0\.0 +0\.0\.0\.0) +((?:\d+\.){3}\d+) (?:.* (\d+) *$)?", re.MULTILINE
)


def network_addresses() -> list[str]:
    is_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    own = [
        IPv4Interface(f"{each.address}/{each.netmask or 32}")
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in is_up and each.family == socket.AF_INET
    ]
    return likeliest_first(own, _routing_table())


def likeliest_first(own: list[IPv4Interface], routing_table: str) -> list[str]:
    """The default route's comes first. A VPN's or a virtual machine's adapter has no such route."""
    routes = [
        (int(metric), IPv4Address(int.from_bytes(bytes.fromhex(gateway), sys.byteorder)))
        for gateway, metric in _IN_PROC.findall(routing_table)
    ] + [(int(n or 0), IPv4Address(gateway)) for gateway, n in _IN_NETSTAT.findall(routing_table)]
    gateways = [gateway for _, gateway in sorted(routes, key=lambda route: route[0])]

    def rank(address: IPv4Interface) -> int:
        return [*(gateway in address.network for gateway in gateways), True].index(True)

    usable = [each for each in own if not each.ip.is_loopback and not each.ip.is_link_local]
    return [str(each.ip) for each in sorted(usable, key=rank)]


def _routing_table() -> str:
    with suppress(OSError, subprocess.SubprocessError):  # the addresses are then in no order
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text()
        return subprocess.check_output(["netstat", "-rn"], text=True, errors="replace", timeout=5)
    return ""
