"""On Linux, bots' processes are forked from one clean interpreter: the fork server.

They then start in milliseconds, and share the memory of what it has loaded. It has seen no bot, no
card and no seed. (The standard library's own fork server would import the user's script.)
"""

import codecs
import gc
import importlib
import itertools
import os
import pickle
import socket
import struct
import subprocess
import threading
import weakref
from contextlib import suppress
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
_MESSAGE = struct.Struct("qq")  # a serial number, and the request
_SERVERS_KEPT = 4  # for users' own bots and for entrants, each with a second for asking them again
_PIPES = 3  # that come with a request to fork: for requests, for replies and for what it prints


class ForkServer:
    """The client's handle on a fork server, which starts in `surroundings`.

    The server ends when this handle is dropped, or when this process ends.
    """

    def __init__(self, surroundings: Surroundings) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            main = partial(_serve_forks, theirs.fileno(), surroundings.folder)
            self._process = processes.spawn(main, surroundings, pass_fds=[theirs.fileno()])
        self._lock = threading.Lock()
        self._serial_numbers = itertools.count()
        weakref.finalize(self, _end_server, self._socket, self._process, os.getpid())

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def ask(self, request: int, *descriptors: int) -> int:
        """Send a request, and give the new process's id or the ended process's exit status."""
        assert self._process.stdout
        with self._lock, suppress(OSError, EOFError, ValueError):
            serial_number = next(self._serial_numbers)
            socket.send_fds(self._socket, [_MESSAGE.pack(serial_number, request)], descriptors)
            while True:  # Ctrl-C may have left the answer to an earlier request unread
                answered, answer = pickle.load(self._process.stdout)
                if answered == serial_number:
                    return int(answer)
        raise AscenseurError("the process that starts bots' processes has ended")


def _end_server(requests: socket.socket, server: "subprocess.Popen[bytes]", owner: int) -> None:
    """Hang up on a fork server, which then kills any of its children that are left."""
    if os.getpid() == owner:  # and not a fork of the program that started it
        with server, requests, suppress(OSError):
            requests.shutdown(socket.SHUT_RDWR)  # closing is not enough, if such a fork holds it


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


_servers: dict[str, ForkServer] = {}  # by what each was started with, the least recently used first
_SERVERS_LOCK = threading.Lock()


def fork_server(surroundings: Surroundings, fresh: bool) -> ForkServer:
    """Give a fork server. One takes a third of a second to start, so it is kept for later calls.

    Args:
        surroundings: What its processes start with.
        fresh: Whether to give a second server, which has another hash seed than the first.

    Returns:
        The server, which may still be starting.
    """
    # A process inherits its cores too, and a fork of this program must have servers of its own.
    key = repr((surroundings, fresh, os.sched_getaffinity(0), os.getpid()))
    with _SERVERS_LOCK:
        server = _servers.pop(key, None)
        if server is None or server.has_ended:
            server = ForkServer(surroundings)
        _servers[key] = server
        if len(_servers) > _SERVERS_KEPT:
            del _servers[next(iter(_servers))]
        return server


def _serve_forks(
    socket_descriptor: int, folder: str, from_parent: BinaryIO, to_parent: BinaryIO
) -> None:
    """Be the fork server. Each child leaves the loop to serve its bot, and then exits normally."""
    import numpy.random

    _preload()
    os.chdir("/")  # since it lasts, it must not keep a folder of the user's busy
    with socket.socket(fileno=socket_descriptor) as requests, from_parent, to_parent:
        their_requests, their_replies, output = _fork_on_request(requests, to_parent)
    os.setsid()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    os.set_inheritable(their_requests, False)
    os.set_inheritable(their_replies, False)
    # These make it like a new interpreter, although files may have changed since the server began.
    numpy.random.seed()
    os.chdir(folder)
    importlib.invalidate_caches()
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
            message, pipes, _, _ = socket.recv_fds(requests, _MESSAGE.size, _PIPES)
            if not message:
                break
            serial_number, request = _MESSAGE.unpack(message)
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
            to_parent.write(pickle.dumps((serial_number, answer)))
            to_parent.flush()
    processes.end_trees(list(children.values()))
    os._exit(0)
