"""A bot's own process, seen from outside: starting it, talking to it, and ending it."""

from __future__ import annotations

import errno
import math
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import attrs
import psutil

from ..batch import kernel_cache
from ..batch.announcing import KernelRequest, announcers
from ..errors import AscenseurError
from ..players.failures import WHOLE_BATCH, Failure
from . import processes, sandbox
from .fork_server import Forked, fork_server
from .heartbeat import ANSWERED, ROW, STARTING_UP, SharedCells
from .processes import Surroundings
from .protocol import END_OF_OUTPUT, BrokenReply, Reply, ReplyKind, read_reply
from .sandbox import Protection, Sandbox
from .server import BUSY_EXIT_SECONDS, EXIT_SECONDS, Request, Setup, serve_bot
from .submissions import PrivateCopy, Submission, entrants_surroundings
from .watchdog import Activity, Limits, Watchdog, excess_memory
from .workers import Notify, Worker

START_UP_SECONDS = 120.0  # for an import, a constructor or a compilation
FORKS = psutil.LINUX

_START_UPS_PER_REQUEST = 5  # a request gets time for this many, besides its moves' time
_ENTRANTS_EXIT_SECONDS = 2.0  # less than a user's own bot gets, as entrants' files are not kept
_LAST_WORDS_SECONDS = 1.0  # to wait for an ending process's status, or for its last output
_FILES_PER_PROCESS = 4  # three pipes and the heartbeat
_SPARE_FILES = 64
_USUAL_FILES = 4096
_MOST_KERNEL_REQUESTS = 500  # the project has far fewer kernels
_READ_BYTES = 65_536
_LONGEST_LINE = 10_000  # bytes, after which a line that a bot prints is passed on unfinished


class Lost(AscenseurError):
    """A bot's process died, or was ended for passing a limit."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Refusal(AscenseurError):
    """A bot's process answered a request with an error."""


class SetupFailed(AscenseurError):
    """A process could not be made ready for its bot, through no fault of the bot's."""


@attrs.frozen
class Listeners:
    """Who hears of what a bot's process does."""

    printed: Callable[[str], None] = lambda text: None
    used_file: Callable[[str, str | None], None] = lambda path, digest: None


class Launcher:
    """Starts the bots' processes of one run, and holds what they have in common.

    Args:
        limits: What each bot may take.
        surroundings: What a user's own bot starts with.
        fresh: Whether the processes must have another hash seed than those of other launchers.
    """

    def __init__(self, limits: Limits, surroundings: Surroundings, fresh: bool = False) -> None:
        self.limits = limits
        self.watchdog = Watchdog(limits.memory_limit)
        self._surroundings = surroundings
        self._entrants_surroundings = _entrants_surroundings()
        self._fresh = fresh
        self._sandboxes: dict[tuple[Path, ...], Sandbox] = {}
        self._compiler = Worker(_Compiling(), lambda notice: None, surroundings)
        self._kernels_requested: set[str] = set()
        _raise_limit_of_open_files(_USUAL_FILES)

    def start_child(self, output: int, is_entrant: bool) -> processes.Child:
        """Start a process that waits for its `Setup`, and prints to the descriptor `output`."""
        surroundings = self._entrants_surroundings if is_entrant else self._surroundings
        if FORKS:
            return Forked(fork_server(surroundings, self._fresh), output)
        return processes.spawn(serve_bot, surroundings, stderr=output)

    def sandbox_for(self, submission: Submission) -> Sandbox:
        """Give the sandbox for the entrants of one league."""
        if submission.hidden not in self._sandboxes:
            self._sandboxes[submission.hidden] = _sandbox(submission.hidden, protection())
        return self._sandboxes[submission.hidden]

    def compile_for_entrants(self, request: Any) -> None:
        """Put a kernel in the cache, which the entrant that needs it cannot write to."""
        requested = self._kernels_requested
        if repr(request) not in requested and len(requested) < _MOST_KERNEL_REQUESTS:
            requested.add(repr(request))
            with suppress(AscenseurError):  # then each process compiles it for itself
                self._compiler(request)

    def close(self, lets_bots_exit: bool) -> None:
        """End every process, and whatever those have started."""
        running: list[Any] = list(self.watchdog.watched)
        try:
            end_processes(running, lets_bots_exit)
        finally:
            self.watchdog.close()
            self._compiler.close()


def prepare_fresh_start(for_entrants: bool) -> None:
    """Start the fork server that a `fresh` launcher will need, and do not wait for it."""
    if FORKS:
        fork_server(_entrants_surroundings() if for_entrants else Surroundings(), fresh=True)


def _entrants_surroundings() -> Surroundings:
    return entrants_surroundings(kernel_cache.outside_cache_folder())


class BotProcess:
    """One bot's process. `send` it a request, and then `receive` the reply.

    Args:
        launcher: What starts and watches it.
        listeners: Who hears of what it prints and opens.
        submission: If given, it plays from a private copy of this, in a sandbox.
        sandbox: Another sandbox than the launcher's.
    """

    def __init__(
        self,
        launcher: Launcher,
        listeners: Listeners,
        submission: Submission | None = None,
        sandbox: Sandbox | None = None,
    ) -> None:
        self._launcher = launcher
        self._listeners = listeners
        self._requests_sent = 0
        self._method = ""
        self._step_seconds = math.inf
        self._request_seconds = math.inf
        self._is_set_up = False
        self._is_sending = False
        self._is_receiving = False
        self._stopped_for: tuple[str, str | None] | None = None  # a failure's kind and message
        self._reading_lock = threading.Lock()
        self._output_ends = threading.Semaphore(0)
        self._private_folder: tempfile.TemporaryDirectory[str] | None = None
        self.private_copy: PrivateCopy | None = None
        self.tree: list[Any] = []  # its `psutil.Process`, and then those of its descendants
        with _setup_errors():
            if submission:
                self._make_private_folder(submission, sandbox or launcher.sandbox_for(submission))
            self._start()
        launcher.watchdog.watched.add(self)
        processes.send(self._child, Setup(self._heartbeat.path, self.private_copy))

    def send(self, request: Request, seconds: float, rows: int = 0) -> None:
        """Send `request`, allowing `seconds` for each of its `rows`, or for all if it has none."""
        self._heartbeat.cells[ROW] = WHOLE_BATCH
        self._method = request.method
        self._step_seconds = seconds
        self._request_seconds = (rows + 1) * seconds + _START_UPS_PER_REQUEST * START_UP_SECONDS
        self._requests_sent += 1
        self._is_sending = True
        # A plain tuple spares both ends the look-up of a class, which shows in a league's time.
        processes.send(self._child, tuple(request))
        self._is_sending = False

    def receive(self) -> Reply:
        """Wait for the result of the last request.

        Returns:
            Its reply.

        Raises:
            Refusal: It answered with an error.
            Lost: It died or was stopped, and has been cleared away.
            SetupFailed: It never got as far as its bot.
        """
        try:
            with self._reading_lock:
                self.wait_until_set_up()
                reply = self._next_result()
        except EOFError:
            self._raise_lost()
        except BrokenReply:
            self.reject_reply()
        if self._method == "new_games":
            self._output_ends.acquire(timeout=_LAST_WORDS_SECONDS)
        if self._method == "load":
            # A small bot may load and play its part between two of the watchdog's looks.
            excess = excess_memory(self.tree, self._launcher.limits.memory_limit)
            if excess:
                self.stop("died", excess)
                self._raise_lost()
        return reply

    def wait_until_set_up(self) -> None:
        """Read the reply to the `Setup`. It can be trusted, since no bot has been loaded yet."""
        if self._is_set_up:
            return
        try:
            pid = self._next_result().content
        except Refusal as refusal:
            raise SetupFailed(str(refusal)) from None
        self._is_set_up = True
        self._heartbeat.close_file()
        if pid != self._child.pid:  # the child has forked to enter its namespaces
            with suppress(psutil.Error):
                self.tree = [self.tree[0], processes.handle_of(pid)]

    def reject_reply(self) -> NoReturn:
        """End a process that has sent something other than a reply, and raise `Lost`."""
        self.stop("died", "its process sent something that is not an answer")
        self._raise_lost()

    @property
    def is_loading(self) -> bool:
        """Whether the last request loads the bot. Only such a request may be refused."""
        return self._method not in ("answer", "new_games")

    @property
    def is_busy(self) -> bool:
        # A bot can forge its heartbeat, so it counts as busy whenever the client waits for it.
        keeps_us_waiting = self._is_sending or self._is_receiving
        return keeps_us_waiting or self._heartbeat.cells[ANSWERED] != self._requests_sent

    def activity(self) -> Activity | None:
        """Tell the watchdog what the process is doing, or give None while it is idle."""
        if not self.is_busy:
            return None
        step = None  # loading has one limit, however many imports it makes
        seconds = self._step_seconds
        if self._method == "answer":
            step = list(self._heartbeat.cells)
            if step[STARTING_UP]:
                seconds = max(seconds, START_UP_SECONDS)
        return Activity(self._requests_sent, self._request_seconds, step, seconds)

    def stop(self, kind: str, message: str | None) -> None:
        """Kill the process. The first reason that is given is the one that `Lost` will carry."""
        self._stopped_for = self._stopped_for or (kind, message)
        processes.end_trees(self.tree[:1])

    def ask_to_exit(self) -> float:
        """Hang up, and give the time by which the process should have exited."""
        if self.is_busy:
            seconds = BUSY_EXIT_SECONDS
        else:
            seconds = _ENTRANTS_EXIT_SECONDS if self.private_copy else EXIT_SECONDS
        if not self._is_sending:  # closing would wait for the thread that is stuck in that write
            processes.hang_up(self._child)
        return time.monotonic() + seconds

    def clear_away(self) -> str:
        """Release all that a killed process held, and say in words how it died."""
        try:
            self._launcher.watchdog.watched.remove(self)
        except KeyError:  # another thread has done it
            return "the run has ended"
        self._hear_last_notices()
        self._output_reader.join(_LAST_WORDS_SECONDS)
        cause = processes.reap(self._child)
        self._heartbeat.close()
        if self._private_folder:
            with suppress(OSError, RecursionError):
                self._private_folder.cleanup()
        return cause

    def _make_private_folder(self, submission: Submission, sandbox: Sandbox) -> None:
        archives = [archive.path for archive in submission.archives]
        # Beside the archives it goes when they do, even if this process is killed first.
        self._private_folder = tempfile.TemporaryDirectory(
            prefix="",  # a socket's path, which will begin with this one, must be short
            dir=archives[0].parent if archives else None,
            ignore_cleanup_errors=True,
        )
        root = Path(self._private_folder.name).resolve()
        self.private_copy = PrivateCopy(root, submission.origin.name, archives, sandbox)

    def _start(self) -> None:
        self._heartbeat = SharedCells()
        our_output, their_output = os.pipe()
        try:
            self._child = self._launcher.start_child(their_output, self.private_copy is not None)
        finally:
            os.close(their_output)
        self.tree = [processes.handle_of(self._child.pid)]
        self._read = processes.InterruptibleReader(partial(read_reply, self._child.stdout))
        self._output_reader = threading.Thread(
            target=self._pass_on_output, args=[our_output], daemon=True
        )
        self._output_reader.start()

    def _next_result(self) -> Reply:
        while True:
            self._is_receiving = True
            try:
                reply: Reply = self._read()
            finally:
                self._is_receiving = False
            if reply.kind is ReplyKind.RESULT:
                return reply
            if reply.kind is ReplyKind.REFUSAL:
                raise Refusal(str(reply.content))
            self._take_notice(reply)

    def _take_notice(self, notice: Reply) -> None:
        if self.private_copy:
            if notice.kind is ReplyKind.COMPILING and self.private_copy.sandbox.protection.landlock:
                self._launcher.compile_for_entrants(notice.content)
        elif notice.kind is ReplyKind.COMPILING:
            announcers[-1](KernelRequest(*notice.content))
        elif notice.kind is ReplyKind.FILE_USED:
            self._listeners.used_file(*notice.content)

    def _hear_last_notices(self) -> None:
        """Learn which files a user's own bot wrote as it exited."""
        if self.private_copy or not self._reading_lock.acquire(blocking=False):
            return
        # A process that the bot started may have outlived it, and hold the pipe open.
        if not psutil.WINDOWS:
            os.set_blocking(self._child.stdout.fileno(), False)
        with suppress(EOFError, BrokenReply):
            while True:
                self._take_notice(read_reply(self._child.stdout))
        self._reading_lock.release()

    def _raise_lost(self) -> NoReturn:
        # A process closes its pipes a moment before it has its status.
        processes.wait_for_exit(self.tree[0], time.monotonic() + _LAST_WORDS_SECONDS)
        kind, message = self._stopped_for or ("died", None)
        if kind == "timeout":
            message = self._timeout_message()
        processes.end_trees(self.tree[:1])
        cause = self.clear_away()
        raise Lost(Failure(self._heartbeat.cells[ROW], kind, message or cause)) from None

    def _timeout_message(self) -> str:
        if self._method != "answer":
            return f"it did not finish loading within {self._step_seconds:g} s"
        if self._heartbeat.cells[STARTING_UP]:
            seconds = max(self._step_seconds, START_UP_SECONDS)
            return f"it did not finish loading within {seconds:g} s"
        return f"it gave no answer within {self._launcher.limits.move_timeout or math.inf:g} s"

    def _pass_on_output(self, pipe: int) -> None:
        """Pass on what the process prints, in whole lines where they are not too long."""
        unfinished = b""
        while chunk := os.read(pipe, _READ_BYTES):
            data = unfinished + chunk
            ends = data.count(END_OF_OUTPUT)
            passes_all = ends or len(data) > _LONGEST_LINE
            cut = len(data) if passes_all else data.rfind(b"\n") + 1
            self._print(data[:cut].replace(END_OF_OUTPUT, b""))
            unfinished = data[cut:]
            if ends:
                self._output_ends.release(ends)
        os.close(pipe)
        self._print(unfinished)

    def _print(self, data: bytes) -> None:
        if data:
            self._listeners.printed(data.decode(errors="replace"))


def end_processes(running: Sequence[BotProcess], lets_bots_exit: bool) -> None:
    """End some processes together, and whatever they have started.

    Args:
        running: The processes.
        lets_bots_exit: Whether they first get some seconds to run their exit hooks.
    """
    try:
        if lets_bots_exit:
            deadlines = [process.ask_to_exit() for process in running]
            for process, deadline in zip(running, deadlines, strict=True):
                processes.wait_for_exit(process.tree[0], deadline)
    finally:
        processes.end_trees([process.tree[0] for process in running])
        for process in running:
            # The watchdog knows descendants that have since lost their parent.
            for descendant in process.tree[1:]:
                processes.kill(descendant)
            process.clear_away()


_protection: Protection | None = None
_PROTECTION_LOCK = threading.Lock()


def protection() -> Protection:
    """Find what this system offers for confining entrants, by trying it once."""
    global _protection
    with _PROTECTION_LOCK:
        if _protection is None:
            version = sandbox.landlock_version()
            with_namespaces = Protection(version, namespaces=True)
            can_use_them = version > 0 and _can_confine(with_namespaces)
            _protection = Protection(version, can_use_them)
        return _protection


def _can_confine(wanted: Protection) -> bool:
    """Say whether this system allows the `wanted` protection, by confining an empty process."""
    launcher = Launcher(Limits(), Surroundings())
    nobody = Submission(archives=(), origin=Path("trial"), entry="", hidden=())
    try:
        BotProcess(launcher, Listeners(), nobody, _sandbox((), wanted)).wait_until_set_up()
    except (SetupFailed, EOFError):
        return False
    finally:
        launcher.close(lets_bots_exit=False)
    return True


def _sandbox(hidden: Sequence[Path], offered: Protection) -> Sandbox:
    # The working folder may hold a tournament file with the seed, and the temporary folder holds
    # the private copies of rival entrants.
    all_hidden = [*hidden, Path.cwd(), Path(tempfile.gettempdir())]
    kernels = kernel_cache.outside_cache_folder() / kernel_cache.SUBFOLDER
    return Sandbox.hiding(all_hidden, offered, more=[kernels])


class _Compiling:
    """The job of the trusted worker that compiles kernels for confined entrants."""

    def start(self, notify: Notify) -> _Compiling:
        return self

    def __call__(self, task: Any) -> None:
        kernel_cache.compile_requested(task)

    def close(self) -> None:
        """Do nothing, as it starts no processes."""


def make_room_for(process_count: int) -> None:
    """Raise the limit on open files to fit so many bots' processes, or raise `SetupFailed`."""
    needed = process_count * _FILES_PER_PROCESS + _SPARE_FILES
    limit = _raise_limit_of_open_files(max(needed, _USUAL_FILES))
    if limit < needed:
        raise SetupFailed(
            f"{process_count} bots' processes need about {needed:,} open files, and this system "
            f"allows {limit:,.0f}; raise that limit with ulimit -n, or enter fewer bots"
        )


def _raise_limit_of_open_files(wanted: int) -> float:
    """Raise this process's limit as near to `wanted` as the system allows, and give the limit."""
    if psutil.WINDOWS:
        return math.inf
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return math.inf
    raised = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if raised > soft:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            return raised
    return soft


@contextmanager
def _setup_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "; raise that limit with ulimit -n" if error.errno == errno.EMFILE else ""
        raise SetupFailed(f"cannot start a bot's process: {error}{advice}") from error
