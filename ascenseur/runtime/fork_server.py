"""On Linux, bots' processes are forked from one clean interpreter: the fork server.

They then start in milliseconds, and share the memory of what it has loaded. It has seen no bot, no
card and no seed. (The standard library's own fork server would import the user's script.)
"""

import codecs
import gc
import os
import pickle
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, BinaryIO

from ..errors import AscenseurError
from ..players.files_used import is_users
from ..players.specs import BIDDERS, BOTS, registered
from . import processes, sandbox
from .processes import Surroundings
from .server import serve_bot

# A request is one number. `_FORK` asks for a new process. Any other number is a child's pid, and
# asks for that child's exit status.
_FORK = 0
_REQUEST_BYTES = 8
_PIPES = 3  # that come with a request to fork: for requests, for replies and for what it prints


class ForkServer:
    """The client's handle on a fork server, which starts in `surroundings`."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            main = partial(_serve_forks, theirs.fileno())
            self._process = processes.spawn(main, surroundings, pass_fds=[theirs.fileno()])
        self._lock = threading.Lock()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def ask(self, request: int, *descriptors: int) -> int:
        """Send a request, and give the answer: a new child's pid, or an ended child's status."""
        assert self._process.stdout
        with self._lock, suppress(OSError, EOFError, ValueError):
            socket.send_fds(self._socket, [request.to_bytes(_REQUEST_BYTES)], descriptors)
            return int(pickle.load(self._process.stdout))
        raise AscenseurError("the process that starts bots' processes has ended")

    def close(self) -> None:
        """End the server, which kills any of its children that are left."""
        with self._lock, self._process:
            self._socket.close()


class Forked:
    """A new bot's process from `server`, which prints to the descriptor `output`."""

    def __init__(self, server: ForkServer, output: int) -> None:
        self._server = server
        their_requests, our_requests = os.pipe()
        our_replies, their_replies = os.pipe()
        self.stdin = os.fdopen(our_requests, "wb")
        self.stdout = os.fdopen(our_replies, "rb")
        try:
            self.pid = server.ask(_FORK, their_requests, their_replies, output)
        finally:
            os.close(their_requests)
            os.close(their_replies)

    def wait(self) -> int:
        """Wait until the process has ended, and give its status."""
        try:
            return self._server.ask(self.pid)
        except AscenseurError:
            return 0


_servers: dict[str, ForkServer] = {}  # by what each was started with
_sharers = 0  # how many `sharing_fork_servers` blocks are open
_SERVERS_LOCK = threading.Lock()


@contextmanager
def sharing_fork_servers() -> Iterator[None]:
    """Keep fork servers until the last such block has ended. Each takes half a second to start."""
    global _sharers
    with _SERVERS_LOCK:
        _sharers += 1
    try:
        yield
    finally:
        with _SERVERS_LOCK:
            _sharers -= 1
            while _servers and not _sharers:
                _, server = _servers.popitem()
                server.close()


def fork_server(surroundings: Surroundings, fresh: bool) -> ForkServer:
    """Give a running fork server. Call this within `sharing_fork_servers`.

    Args:
        surroundings: What its processes start with.
        fresh: Whether to give a second server, which has another hash seed than the first.

    Returns:
        The server, which other calls in that block may share.
    """
    key = repr((surroundings, fresh))
    with _SERVERS_LOCK:
        if key not in _servers or _servers[key].has_ended:
            _servers[key] = ForkServer(surroundings)
        return _servers[key]


def _serve_forks(socket_descriptor: int, from_parent: BinaryIO, to_parent: BinaryIO) -> None:
    """Be the fork server. Each child leaves the loop to serve its bot, and then exits normally."""
    import numpy.random

    _preload()
    with socket.socket(fileno=socket_descriptor) as requests, from_parent, to_parent:
        their_requests, their_replies, output = _fork_on_request(requests, to_parent)
    os.setsid()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    os.set_inheritable(their_requests, False)
    os.set_inheritable(their_replies, False)
    numpy.random.seed()  # as in a new interpreter
    serve_bot(os.fdopen(their_requests, "rb"), os.fdopen(their_replies, "wb"), watches_parent=False)


def _preload() -> None:
    """Do once what every child would otherwise do for itself."""
    registered(BOTS)
    registered(BIDDERS, BOTS)
    sandbox.landlock_version()
    is_users(__file__)  # which works out where Python's own folders are
    codecs.lookup("cp437")  # for the names in a zip file
    gc.freeze()  # or a child's garbage collection would write to, and so copy, the shared pages


def _fork_on_request(requests: socket.socket, to_parent: BinaryIO) -> list[int]:
    """Answer requests until the parent hangs up. This returns only in a child, with its pipes."""
    children: dict[int, Any] = {}
    with suppress(OSError):
        while True:
            message, pipes, _, _ = socket.recv_fds(requests, _REQUEST_BYTES, _PIPES)
            if not message:
                break
            request = int.from_bytes(message)
            if request == _FORK:
                answer = os.fork()
                if answer == 0:
                    return pipes
                children[answer] = processes.handle_of(answer)
            else:
                del children[request]
                _, status = os.waitpid(request, 0)
                answer = os.waitstatus_to_exitcode(status)
            for pipe in pipes:
                os.close(pipe)
            to_parent.write(pickle.dumps(answer))
            to_parent.flush()
    processes.end_trees(list(children.values()))
    os._exit(0)
