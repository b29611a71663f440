"""On Linux, bots' processes are forked from one clean interpreter, the fork server.

They start in milliseconds, and share the memory of what it has loaded. It has seen no bot and no
card. (The standard library's own fork server would import the user's script.)
"""

import gc
import os
import pickle
import socket
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import BinaryIO

import psutil

from ..errors import AscenseurError
from ..players.registry import BIDDERS, BOTS, registered
from .jobs import Workplace
from .process import spawn
from .process_tree import end_trees
from .serving import serve

_FORK = 0  # any other request is the number of a process to wait for


class ForkServer:
    def __init__(self, workplace: Workplace, preloaded: object) -> None:
        """The module of `preloaded` is imported once for all."""
        self._socket, theirs = socket.socketpair()
        with theirs:
            main = partial(_serve_forks, theirs.fileno(), preloaded)
            self._process = spawn(main, workplace, pass_fds=[theirs.fileno()])
        self._lock = threading.Lock()

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def ask(self, request: int, *descriptors: int) -> int:
        with self._lock, suppress(OSError, EOFError, ValueError):
            socket.send_fds(self._socket, [request.to_bytes(8)], descriptors)
            return int(pickle.load(self._process.stdout))
        raise AscenseurError("the process that starts bots' processes has ended")

    def close(self) -> None:
        with self._lock, self._process:
            self._socket.close()


_servers: dict[str, ForkServer] = {}  # by what each was started with
_sharers: list[object] = []
_SHARING = threading.Lock()


@contextmanager
def sharing_fork_servers() -> Iterator[None]:
    """A server takes half a second to start, so it lasts until the last such block has ended."""
    with _SHARING:
        _sharers.append(None)
    try:
        yield
    finally:
        with _SHARING:
            _sharers.pop()
            while _servers and not _sharers:
                _servers.popitem()[1].close()


def fork_server(workplace: Workplace, preloaded: object, second: bool) -> ForkServer:
    """Ask within `sharing_fork_servers`. The `second` hashes strings otherwise than the first."""
    with _SHARING:
        setting = repr((workplace, os.environ, second))
        if setting not in _servers or _servers[setting].has_ended:
            _servers[setting] = ForkServer(workplace, preloaded)
        return _servers[setting]


class Forked:
    """What `Child` needs of a `Popen`."""

    def __init__(self, server: ForkServer, stderr: int) -> None:
        (orders, stdin), (stdout, answers) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(stdin, "wb"), os.fdopen(stdout, "rb")
        try:
            self._server, self.pid = server, server.ask(_FORK, orders, answers, stderr)
        finally:
            os.close(orders)
            os.close(answers)

    def wait(self) -> int:
        with suppress(AscenseurError):
            return self._server.ask(self.pid)
        return 0


def _serve_forks(descriptor: int, _: object, orders: BinaryIO, answers: BinaryIO) -> None:
    import numpy.random

    registered(BOTS), registered(BIDDERS, BOTS)
    gc.freeze()  # or a collection in a child would copy all that it shares
    requests, children = socket.socket(fileno=descriptor), dict[int, object]()
    with suppress(OSError):
        while (message := socket.recv_fds(requests, 8, 3))[0]:
            if (pid := int.from_bytes(message[0])) != _FORK:
                del children[pid]
                answer = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            elif answer := os.fork():
                children[answer] = psutil.Process(answer)
            else:
                for inherited in (requests, orders, answers):
                    inherited.close()
                numpy.random.seed()  # as in a new interpreter
                _be_forked(*message[1])
            for each in message[1]:
                os.close(each)
            answers.write(pickle.dumps(answer))
            answers.flush()
    end_trees(list(children.values()))
    os._exit(0)


def _be_forked(orders: int, answers: int, stderr: int) -> None:
    try:
        os.setsid()
        for standard in (1, 2):
            os.dup2(stderr, standard)
        for each in (orders, answers, stderr):
            os.set_inheritable(each, False)
        serve(os.fdopen(orders, "rb"), os.fdopen(answers, "wb"), watches_parent=False)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(1)
