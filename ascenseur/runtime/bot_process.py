"""A bot's own process, seen from outside."""

from __future__ import annotations

import math
import mmap
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import psutil

from ..errors import AscenseurError
from ..players.failures import WHOLE_BATCH, Failure
from ..players.files_used import FilesUsed
from ..players.pulse import ANSWERED, CELLS, ROW, STARTING_UP
from .attending import ALL_PRINTED, Attending
from .forking import Forked, fork_server, sharing_fork_servers
from .jobs import Limits, Workplace
from .process import Child, Ended
from .process_tree import end_trees
from .watchdog import Watchdog, excess_memory

START_UP_SECONDS = 120.0  # for an import, a constructor or a compilation
FORKS = psutil.LINUX
_MOST_BYTES_A_LINE = 10_000


class Lost(AscenseurError):
    """A bot's process died, or was ended for passing a limit."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class BotProcesses:
    """Those of one run. `close` ends them, and whatever they started."""

    def __init__(self, limits: Limits, workplace: Workplace, again: bool) -> None:
        self.limits, self._workplace = limits, workplace
        self.watchdog = Watchdog(limits.memory_limit)
        self._sharing = ExitStack()
        self._sharing.enter_context(sharing_fork_servers())
        self._server = fork_server(workplace, Attending, again) if FORKS else None
        with suppress(ImportError, ValueError, OSError):  # each needs four open files
            import resource

            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(4096, hard % 2**62)), hard))

    def child(self, job: Attending, used: FilesUsed, stderr: int) -> Child:
        def note(file: tuple[str, str | None]) -> None:
            used[file[0]] = file[1] and used.get(*file)

        if self._server:
            return Child(job, note, Forked(self._server, stderr))
        return Child.spawned(job, note, self._workplace, stderr=stderr)

    def close(self) -> None:
        self.watchdog.close()
        running: list[Any] = list(self.watchdog.watched)
        end_trees([each.tree[0] for each in running])
        for each in running:
            each.reap()
        self._sharing.close()


class BotProcess:
    def __init__(self, among: BotProcesses, used: FilesUsed, printed: Callable[[str], None]):
        with tempfile.NamedTemporaryFile(prefix="ascenseur-", delete=False) as file:
            file.write(bytes(8 * len(CELLS)))
            file.flush()
            self._cells, self._file = memoryview(mmap.mmap(file.fileno(), 0)).cast("q"), file.name
        self._among, self._asked, self._allowed = among, 0, math.inf
        self._stopped: tuple[str, str | None] = "died", None
        output, stderr = os.pipe()
        try:
            self._child = among.child(Attending(Path(self._file)), used, stderr)
        finally:
            os.close(stderr)
        self.tree, self._all_printed = [self._child.root], threading.Semaphore(0)
        self._reader = threading.Thread(target=self._pass_on, args=(output, printed), daemon=True)
        self._reader.start()
        among.watchdog.watched.add(self)

    def send(self, message: tuple[Any, ...], seconds: float) -> None:
        self._cells[ROW], self._allowed, self._method = WHOLE_BATCH, seconds, message[0]
        self._asked += 1
        self._child.send(message)

    def receive(self) -> Any:
        limits = self._among.limits
        try:
            answer = self._child.receive()
            if self._method == "new_games":
                self._all_printed.acquire(timeout=1)
            elif self._method == "load" and (
                excess := excess_memory(self.tree, limits.memory_limit)
            ):
                self.stop("died", excess)
                raise Ended
            return answer
        except Ended:
            (kind, message), (_, seconds) = self._stopped, self.task() or (None, self._allowed)
            if kind == "timeout":
                starts = self._cells[STARTING_UP] or self._method != "answer"
                limit = seconds if starts else limits.move_timeout
                message = f"it {'did not finish loading' if starts else 'gave no answer'}"
                message += f" within {limit:g} s"
            cause = self.end()
            raise Lost(Failure(self._cells[ROW], kind, message or cause)) from None

    def task(self) -> tuple[Any, float] | None:
        cells = self._cells.tolist()
        if cells[ANSWERED] == self._asked:
            return None
        if self._method != "answer":  # loading has one limit, however many imports it makes
            return self._asked, self._allowed
        return cells, max(self._allowed, START_UP_SECONDS * bool(cells[STARTING_UP]))

    def stop(self, kind: str, message: str | None) -> None:
        self._stopped = self._stopped if self._stopped != ("died", None) else (kind, message)
        end_trees(self.tree[:1])

    def end(self) -> str:
        end_trees(self.tree[:1])
        return self.reap()

    def reap(self) -> str:
        try:
            self._among.watchdog.watched.remove(self)
        except KeyError:  # by another thread
            return "the run has ended"
        self._reader.join(1)
        cause = self._child.reap()
        self._cells = memoryview(bytearray(self._cells)).cast("q")  # which lets the file go
        with suppress(OSError):  # where an open file can be removed, the child has done so
            Path(self._file).unlink()
        return cause

    def _pass_on(self, output: int, printed: Callable[[str], None]) -> None:
        """In whole lines, where they are not too long."""
        left = b""
        while data := os.read(output, 65_536):
            marks, data = (left + data).count(ALL_PRINTED), left + data
            end = len(data) if marks or len(data) > _MOST_BYTES_A_LINE else data.rfind(b"\n") + 1
            if text := data[:end].replace(ALL_PRINTED, b""):
                printed(text.decode(errors="replace"))
            left = data[end:]
            if marks:
                self._all_printed.release(marks)
        os.close(output)
        if left:
            printed(left.decode(errors="replace"))
