"""A connection between a browser and the server, which a test can read and cut."""

import json
import socket
import socketserver
from contextlib import suppress
from threading import Thread


class Wire(socketserver.ThreadingTCPServer):
    """Between one phone and the server. It keeps all that the phone is sent, and can be cut."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.to_port, self.is_cut, self.ends, self.received = port, False, [], []
        Thread(target=self.serve_forever, daemon=True).start()

    def url(self, token):
        return f"http://127.0.0.1:{self.server_address[1]}/?token={token}"

    def cut(self):
        self.is_cut = True
        for end in self.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.shutdown()
        self.server_close()

    def messages(self):
        """Every JSON answer and event, and all the rest as text."""
        found, rest = [], []
        for line in b"\n".join(self.received).replace(b"HTTP/1.1", b"\n").splitlines():
            try:
                found.append(json.loads(line.removeprefix(b"data: ")))
            except ValueError:
                rest.append(line.decode(errors="replace"))
        return found, "\n".join(rest)


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        if self.server.is_cut:
            return
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.to_port)) as far:
            self.server.ends += [far, self.request]
            self.server.received.append(kept := bytearray())
            Thread(target=_pass_on, args=[self.request, far, bytearray()], daemon=True).start()
            _pass_on(far, self.request, kept)


def _pass_on(source, target, kept):
    with suppress(OSError):
        while data := source.recv(65536):
            kept += data
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
