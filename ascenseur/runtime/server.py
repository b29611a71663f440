"""The bot's side: it takes a `BotClient`'s requests, and puts them to the bot."""

from __future__ import annotations

import atexit
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO, NamedTuple

import attrs
import psutil

from ..batch import packed  # noqa: F401  so that the fork server loads it once for all
from ..batch.announcing import KernelRequest, announcers
from ..errors import AscenseurError
from ..players.bot_folder import BotFolder
from ..players.failures import refuse_breakpoint
from ..players.files_used import FileRecorder, record_every_thread
from ..players.fingerprint import fingerprint
from ..players.importing import file_holds_a_bot
from ..players.names import Bot
from . import processes
from .heartbeat import ANSWERED, HEARTBEAT
from .packing import unpack_bot
from .protocol import (
    END_OF_OUTPUT,
    Answer,
    Question,
    Reply,
    ReplyKind,
    Traits,
    encoded,
    result_reply,
)
from .seated_bot import Role, SeatedBot
from .submissions import PrivateCopy

EXIT_SECONDS = 10.0  # in which a bot's exit hooks may run
BUSY_EXIT_SECONDS = 0.5  # in which a bot that is still thinking may finish first
_LARGE_BLOCK_BYTES = 30_000_000


class Request(NamedTuple):
    """A call of one of `BotServer`'s methods."""

    method: str
    arguments: tuple[Any, ...] = ()


@attrs.frozen
class Setup:
    """The first thing that a bot's process is sent."""

    heartbeat_file: str
    private_copy: PrivateCopy | None  # for an entrant from a league's folder


class BotServer:
    """One bot and the requests that it takes, whether in its own process or in the caller's."""

    def __init__(self, has_own_process: bool = False) -> None:
        self._has_own_process = has_own_process

    def handle(self, request: Request) -> Any:
        """Carry out `request`, and give its result."""
        return getattr(self, request.method)(*request.arguments)

    def load(self, bot: Bot, name: str, role: Role) -> Traits:
        """Load `bot` in place of any other, and say what it is like."""
        self._bot = SeatedBot(unpack_bot(bot), name, role, self._has_own_process)
        folder = self._bot.folder
        if self._has_own_process and role == "player" and isinstance(folder, BotFolder):
            folder.settle()
        return self._bot.traits

    def fingerprint(self, bot: Bot) -> dict[str, str]:
        """Give the settings of `bot`."""
        return fingerprint(unpack_bot(bot))

    def holds_a_bot(self, file: str) -> bool:
        """Import a Python file, and say whether it defines a bot."""
        return file_holds_a_bot(file)

    def answer(self, *question: Any) -> Answer:
        """Put to the loaded bot the `Question` that has these fields."""
        return self._bot.answer(Question(*question))

    def new_games(self) -> None:
        """Give the loaded bot new instances from now on."""
        self._bot.new_games()


def serve_bot(requests: BinaryIO, replies: BinaryIO, watches_parent: bool = True) -> None:
    """Be a bot's process: answer requests until the client hangs up, and then exit normally.

    Args:
        requests: The pipe from the client. It begins with a `Setup`.
        replies: The pipe to the client.
        watches_parent: Whether to look out for the client's death. A fork server does that for
            the processes that it starts.
    """
    client = _Client(replies)
    try:
        pid = _set_up(pickle.load(requests), client)
    except EOFError:
        return
    except AscenseurError as error:
        client.send(Reply(ReplyKind.REFUSAL, str(error)))
        return
    client.send(Reply(ReplyKind.RESULT, pid))
    server = BotServer(has_own_process=True)
    output = os.dup(2)  # the bot may close the original
    incoming = _watched_requests(requests) if watches_parent else _requests_in(requests)
    for request in incoming:
        reply = _reply_to(request, server)
        if request.method == "new_games":
            _flush_output()
            os.write(output, END_OF_OUTPUT)
        HEARTBEAT.cells[ANSWERED] += 1
        client.send(reply)


class _Client:
    """The way back to the client, for any thread of this process."""

    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._writing = threading.RLock()
        self._is_ours = True  # false in a process that the bot has forked

    def ignore_forked_children(self) -> None:
        """Keep the bot's own child processes from writing into the middle of a reply."""
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self, "_is_ours", False))

    def send(self, reply: Reply) -> None:
        if self._is_ours:
            # If the client is gone, the next read of a request ends this process.
            with self._writing, suppress(OSError, ValueError):
                self._replies.write(encoded(reply))
                self._replies.flush()

    def tell_of_file(self, path: str, digest: str | None) -> None:
        self.send(Reply(ReplyKind.FILE_USED, [path, digest]))

    def tell_of_kernel(self, request: KernelRequest) -> None:
        self.send(Reply(ReplyKind.COMPILING, request))


def _set_up(setup: Setup, client: _Client) -> int:
    """Prepare this process for its bot, and give its pid as the client sees it."""
    HEARTBEAT.share(setup.heartbeat_file)
    with suppress(OSError):  # a container that runs out of memory should lose a bot, not the run
        Path("/proc/self/oom_score_adj").write_text("1000")
    # Freeing one large block raises glibc's threshold for using mmap. The memory for messages is
    # then reused from the heap, which saves page faults.
    bytes(_LARGE_BLOCK_BYTES)
    pid = os.getpid()
    if setup.private_copy:
        pid = setup.private_copy.enter()
        atexit.register(_exit_at_once)
    else:
        record_every_thread(FileRecorder(client.tell_of_file))
    if not os.environ.get("PYTHONBREAKPOINT"):  # which may name a debugger that needs no terminal
        sys.breakpointhook = refuse_breakpoint
    client.ignore_forked_children()
    announcers.append(client.tell_of_kernel)
    return pid


def _reply_to(request: Request, server: BotServer) -> Reply:
    try:
        return result_reply(server.handle(request))
    except AscenseurError as error:
        return Reply(ReplyKind.REFUSAL, str(error))
    except KeyboardInterrupt:
        return Reply(ReplyKind.REFUSAL, "it raised KeyboardInterrupt")


def _requests_in(pipe: BinaryIO) -> Iterator[Request]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield Request(*pickle.load(pipe))


def _watched_requests(pipe: BinaryIO) -> Iterator[Request]:
    """Yield the requests, with a thread that ends a stuck bot once the client has gone."""
    inbox: SimpleQueue[Request | None] = SimpleQueue()
    is_exiting = threading.Event()
    this_process = psutil.Process()

    def listen() -> None:
        for request in _requests_in(pipe):
            inbox.put(request)
        inbox.put(None)
        if is_exiting.wait(BUSY_EXIT_SECONDS):
            time.sleep(EXIT_SECONDS)
        processes.end_trees([this_process])

    def end_descendants() -> None:
        with suppress(psutil.Error, OSError):
            for process in this_process.children(recursive=True):
                processes.kill(process)

    atexit.register(end_descendants)
    threading.Thread(target=listen, daemon=True).start()
    yield from iter(inbox.get, None)
    is_exiting.set()


def _flush_output() -> None:
    with suppress(Exception):  # the bot may have put anything there
        sys.stdout.flush()


def _exit_at_once() -> None:
    """Be the last exit hook of an entrant, whose files are thrown away anyway.

    Tearing down the interpreter would take longer than loading a small bot did.
    """
    _flush_output()
    os._exit(0)
