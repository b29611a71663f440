"""Listening, and telling people where."""

import gc
import socket
import sys
import time
import webbrowser
from threading import Thread

import segno
import uvicorn

from ...errors import BadInput, whole_number
from .hosts import Hosts
from .network import network_addresses
from .routes import application
from .session import Session

MAX_CONNECTIONS = 200
_LOOPBACK = "127.0.0.1"
_STOPPING_SECONDS = 2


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


class Server(uvicorn.Server):
    """It answers from a thread, so that no open request keeps Ctrl-C waiting."""

    def __init__(
        self, session: Session, listener: socket.socket, hosts: Hosts | None, invitation: str = ""
    ) -> None:
        config = uvicorn.Config(
            application(session, hosts, invitation),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            limit_concurrency=MAX_CONNECTIONS + 1,  # it refuses the one that reaches the limit
        )
        super().__init__(config)
        self.thread = Thread(target=self.run, args=[[listener]], daemon=True)

    def stop(self) -> None:
        self.should_exit = True
        self.thread.join(_STOPPING_SECONDS)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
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
    gc.freeze()  # or now and then a move would wait for a sweep of all that numba has loaded
    sys.setswitchinterval(0.0005)  # or each step of a move would wait 5 ms behind a hint
    server.thread.start()
    try:
        while server.thread.is_alive():
            time.sleep(0.5)  # which Ctrl-C breaks into on every system, unlike `join`
    finally:
        server.stop()


def _print_code(who: str, addresses: list[str]) -> None:
    print(f"\n{who} scan this code, or open " + " or ".join(addresses))
    segno.make_qr(addresses[0]).terminal(compact=sys.stdout.encoding.startswith("utf"), border=2)
