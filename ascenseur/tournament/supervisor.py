"""Keeps one worker process playing, and replaces it when a bot hangs or kills it."""

import mmap
import os
import pickle
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from ..batch.jit import QUIET
from ..errors import AscenseurError, BadInput
from .beacon import FIRST_MOVE, MANY_CHAIRS, REFEREEING, SIZE, STARTING_UP, Reading
from .faults import FaultReport
from .games import GameBatch
from .job import DEFAULT_MOVE_TIMEOUT, Job
from .referee import Order

START_UP_SECONDS = 120.0  # for an import, a constructor or a compilation
FIRST_MOVE_SECONDS = 5.0  # added to a bot's first bid and first card, for whatever it loads then
_UNEXPLAINED_DEATHS = 3

# Bots get no standard input, and what they print goes to standard error. A new interpreter that
# never imports the user's script needs no `__main__` guard there.
_BOOT = """
import os, sys
orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
beacon, sys.path[:], sys.argv[1:] = int(sys.argv[1]), sys.argv[2:], []
from ascenseur.tournament.worker import serve
serve(orders, answers, beacon)
"""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _Lost(Exception):
    def __init__(self, reading: Reading, kind: str, message: str) -> None:
        self.reading, self.kind, self.message = reading, kind, message


class Supervisor:
    def __init__(self, job: Job, notify: Callable[[FaultReport], None]) -> None:
        if os.name != "posix":
            raise BadInput("worker processes need Linux or macOS; pass workers=0 to use none")
        self._job, self._notify = job, notify
        self._pickled_job = pickle.dumps(job)
        self._move_timeout = job.move_timeout or DEFAULT_MOVE_TIMEOUT
        self._worker: _Worker | None = None
        self._lock, self._closed = threading.Lock(), False

    def play(self, order: Order) -> GameBatch:
        """Play the blocks again after each loss of the worker, without the call that caused it."""
        unexplained = 0
        while True:
            try:
                return self._attempt(order)
            except _Lost as lost:
                self._end_worker()
                at = lost.reading
                if at.activity == REFEREEING:
                    unexplained += 1
                    if unexplained == _UNEXPLAINED_DEATHS:
                        raise AscenseurError(f"workers keep ending: {lost.message}") from None
                elif at.chair != MANY_CHAIRS:
                    call = at.entrant, at.round_index, at.move
                    order.hung.setdefault(call, {})[at.chair] = lost.kind, lost.message
                elif at.activity == STARTING_UP:
                    name = self._job.entrants[at.entrant].name
                    raise BadInput(f"cannot create the bot {name}: {lost.message}") from None
                else:
                    order.row_by_row.add(at.entrant)

    def close(self) -> None:
        """End the worker. Another thread may be in `play`."""
        with self._lock:
            self._closed = True
        self._end_worker()

    def _end_worker(self) -> None:
        with self._lock:
            worker, self._worker = self._worker, None
            if worker:
                worker.kill()

    def _attempt(self, order: Order) -> GameBatch:
        with self._lock:
            if self._closed:
                raise AscenseurError("the run has ended")
            is_new = self._worker is None
            worker = self._worker = self._worker or _Worker()
        if is_new:
            worker.send(self._pickled_job)
        worker.send(order)
        seen, since = worker.reading(), time.monotonic()
        while True:
            with suppress(Empty):
                answer = worker.answers.get(timeout=min(self._move_timeout / 10, 0.1))
                if isinstance(answer, GameBatch):
                    return answer
                if isinstance(answer, Exception):
                    raise answer
                if answer is None:
                    raise _Lost(worker.reading(), "died", worker.cause_of_death())
                self._notify(answer)
            if (reading := worker.reading()) != seen:
                seen, since = reading, time.monotonic()
            elif reading.activity != REFEREEING:
                allowed = self._allowed(reading)
                if time.monotonic() - since > allowed:
                    limit = allowed if reading.activity == STARTING_UP else self._move_timeout
                    raise _Lost(reading, "timeout", f"it gave no answer within {limit:g} s")

    def _allowed(self, reading: Reading) -> float:
        if reading.activity == STARTING_UP or reading.compilations:
            return max(START_UP_SECONDS, self._move_timeout)
        return self._move_timeout + FIRST_MOVE_SECONDS * (reading.activity == FIRST_MOVE)


class _Worker:
    """A process in a session of its own, so that killing it also ends whatever it started."""

    def __init__(self) -> None:
        with tempfile.TemporaryFile() as file:
            file.write(bytes(SIZE))
            file.flush()
            self._beacon = mmap.mmap(file.fileno(), SIZE)
            self._process = subprocess.Popen(
                [sys.executable, "-u", "-P", "-c", _BOOT, str(file.fileno()), *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[file.fileno()],
                env={**_ONE_THREAD, **os.environ, QUIET: "1"},
                start_new_session=True,
            )
        self.answers: SimpleQueue[Any] = SimpleQueue()  # None when the process has ended
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def reading(self) -> Reading:
        return Reading(*struct.unpack(f"{len(Reading._fields)}q", self._beacon))

    def send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # its end will be noticed by `_listen`
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        if status < 0:
            return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"its process exited with status {status}"

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(Exception):  # whatever breaks the stream, the worker is lost
            while True:
                self.answers.put(pickle.load(pipe))
        self.answers.put(None)
