"""Running the server, and telling people at which addresses they can reach it."""

import gc
import re
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Interface
from pathlib import Path
from threading import Thread

import psutil
import segno
import uvicorn

from ...errors import BadInput, whole_number
from .hosts import Hosts
from .routes import application
from .session import Session

MAX_CONNECTIONS = 200
_LOOPBACK = "127.0.0.1"
_STOPPING_SECONDS = 2
_HIGHEST_PORT = 65_535
_THREAD_SWITCH_SECONDS = 0.0005
_POLL_SECONDS = 0.5

# A default route, with its gateway and its metric: as Linux lists it, and as `netstat -rn` does.
_ROUTE_IN_PROC = re.compile(r"^\S+\s+0{8}\s+(\w{8})(?:\s+\S+){3}\s+(\d+)\s+0{8}\s", re.MULTILINE)
_ROUTE_IN_NETSTAT = re.compile(
    r"^ *(?:default|0\.0\.0\.0 +0\.0\.0\.0) +((?:\d+\.){3}\d+) (?:.* (\d+) *$)?", re.MULTILINE
)


def listening(port: int, lan: bool) -> socket.socket:
    """Open a socket on `port`: for this machine alone, or for the network if `lan` is true."""
    port = whole_number("--port", port, 0, _HIGHEST_PORT)
    try:
        listener = socket.create_server(("" if lan else _LOOPBACK, port))
    except OSError as error:
        raise BadInput(
            f"cannot listen on port {port}: {error.strerror}; give another with --port"
        ) from error
    # Otherwise each answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    """A server that answers from its own thread, so that no open request keeps Ctrl-C waiting."""

    def __init__(
        self, session: Session, listener: socket.socket, hosts: Hosts | None, invitation: str = ""
    ) -> None:
        config = uvicorn.Config(
            application(session, hosts, invitation),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            # uvicorn already refuses the connection that reaches its limit, hence the 1.
            limit_concurrency=MAX_CONNECTIONS + 1,
        )
        super().__init__(config)
        self.thread = Thread(target=self.run, args=[[listener]], daemon=True)

    def stop(self) -> None:
        """Ask the thread to end, and wait briefly for it."""
        self.should_exit = True
        self.thread.join(_STOPPING_SECONDS)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Cut the open connections first, since a stream of events never ends by itself."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


def serve(
    session: Session, listener: socket.socket, hosts: Hosts | None, *, opens_browser: bool
) -> None:
    """Answer until Ctrl-C. There are `hosts` only for a table on the network."""
    port = listener.getsockname()[1]
    keys = hosts.keys if hosts else None
    on_network = network_addresses() if hosts else []

    def address(host: str, path: str = "", *, invites: bool = False) -> str:
        token = keys and (keys.invitation if invites else keys.host)
        return f"http://{host}:{port}/{path}" + (f"?token={token}" if token else "")

    invitations = [address(host, invites=True) for host in on_network or [_LOOPBACK]]
    if on_network:
        _print_code("On your own phone, and no other,", [address(host) for host in on_network])
    elif keys:
        print("This machine is on no network, so a phone cannot reach it.")
    print(f"The table is at {address(_LOOPBACK)}")
    print(f"The score keeper is at {address(_LOOPBACK, 'score/')}")
    if keys:
        _print_code("Friends on this network", invitations)
    print("Ctrl-C stops the server. The game is saved after each move.", flush=True)
    if opens_browser:  # in a thread, as some browsers do not return until they close
        Thread(target=webbrowser.open, args=[address(_LOOPBACK)], daemon=True).start()
    server = Server(session, listener, hosts, invitations[0])
    # Without this, a move would sometimes wait for a garbage collection of all that numba loaded.
    gc.freeze()
    # While another thread works out a hint, each step of a move would wait 5 ms for the GIL.
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    server.thread.start()
    try:
        while server.thread.is_alive():
            time.sleep(_POLL_SECONDS)  # unlike `join`, Ctrl-C interrupts this on every system
    finally:
        server.stop()


def _print_code(who: str, addresses: list[str]) -> None:
    print(f"\n{who} scan this code, or open " + " or ".join(addresses))
    segno.make_qr(addresses[0]).terminal(compact=sys.stdout.encoding.startswith("utf"), border=2)


def network_addresses() -> list[str]:
    """List this machine's addresses, with the one that a phone most likely reaches first."""
    is_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    own = [
        IPv4Interface(f"{each.address}/{each.netmask or 32}")
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in is_up and each.family == socket.AF_INET
    ]
    return likeliest_first(own, _routing_table())


def likeliest_first(own: list[IPv4Interface], routing_table: str) -> list[str]:
    """Sort addresses by their default routes. A VPN's or a virtual machine's adapter has none."""
    gateways = _default_gateways(routing_table)

    def rank(address: IPv4Interface) -> int:
        for index, gateway in enumerate(gateways):
            if gateway in address.network:
                return index
        return len(gateways)

    usable = [
        address for address in own if not address.ip.is_loopback and not address.ip.is_link_local
    ]
    return [str(address.ip) for address in sorted(usable, key=rank)]


def _default_gateways(routing_table: str) -> list[IPv4Address]:
    """List the gateways of the default routes, the one that the system prefers first."""
    routes = []
    for in_hex, metric in _ROUTE_IN_PROC.findall(routing_table):
        number = int.from_bytes(bytes.fromhex(in_hex), sys.byteorder)
        routes.append((int(metric), IPv4Address(number)))
    for dotted, metric in _ROUTE_IN_NETSTAT.findall(routing_table):
        routes.append((int(metric or 0), IPv4Address(dotted)))
    routes.sort(key=lambda route: route[0])
    return [gateway for _, gateway in routes]


def _routing_table() -> str:
    with suppress(OSError, subprocess.SubprocessError):  # the addresses are then in no order
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text()
        return subprocess.check_output(["netstat", "-rn"], text=True, errors="replace", timeout=5)
    return ""
