"""Listening, and telling the person where."""

import gc
import ipaddress
import secrets
import socket
import sys
import webbrowser
from threading import Thread

import psutil
import segno
import uvicorn

from ..errors import BadInput, whole_number
from .routes import application
from .session import Session

_LOOPBACK = "127.0.0.1"


def listening(port: int, lan: bool) -> socket.socket:
    port = whole_number("--port", port, 0, 65_535)
    try:
        listener = socket.create_server(("" if lan else _LOOPBACK, port))
    except OSError as error:
        raise BadInput(
            f"cannot listen on port {port}: {error.strerror}; give another with --port"
        ) from error
    # Otherwise each answer's body waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(session: Session, listener: socket.socket, *, lan: bool, opens_browser: bool) -> None:
    """Answer until Ctrl-C."""
    port, token = listener.getsockname()[1], secrets.token_urlsafe(16) if lan else None

    def address(host: str, path: str = "") -> str:
        return f"http://{host}:{port}/{path}" + (f"?token={token}" if token else "")

    if lan:
        _invite([address(host) for host in _network_addresses()])
    print(f"The table is at {address(_LOOPBACK)}")
    print(f"The score keeper is at {address(_LOOPBACK, 'score/')}")
    print("Ctrl-C stops the server. The game is saved after each move.", flush=True)
    if opens_browser:  # in a thread, as some browsers do not return until they close
        Thread(target=webbrowser.open, args=[address(_LOOPBACK)], daemon=True).start()
    config = uvicorn.Config(
        application(session, token), log_level="warning", lifespan="off", proxy_headers=False
    )
    gc.freeze()  # or now and then a move would wait for a sweep of all that numba has loaded
    uvicorn.Server(config).run([listener])


def _invite(addresses: list[str]) -> None:
    if not addresses:
        print("This machine is on no network, so a phone cannot reach it.")
        return
    has_blocks = sys.stdout.encoding.startswith("utf")
    segno.make_qr(addresses[0]).terminal(compact=has_blocks, border=2)
    print("On a phone on this network, scan the code, or open " + " or ".join(addresses))


def _network_addresses() -> list[str]:
    """The likeliest to be the home network first."""
    is_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        ipaddress.ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in is_up and each.family == socket.AF_INET
    ]
    usable = [str(each) for each in found if not each.is_loopback and not each.is_link_local]
    return sorted(usable, key=lambda text: (not text.startswith("192.168."), text[:3] != "10."))
