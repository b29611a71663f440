"""Keeps one worker process at a job, and replaces it when a bot hangs or kills it."""

import pickle
import threading
import time
from contextlib import suppress
from queue import Empty
from typing import Any

from ..batch.jit import announcers
from ..errors import AscenseurError
from .heartbeat import FIRST_MOVE, IDLE, STARTING_UP, Reading
from .jobs import DEFAULT_MOVE_TIMEOUT, Job, Notify, WorkerLost
from .process import WorkerProcess, Workplace
from .serving import ANSWER, COMPILING, ERROR

START_UP_SECONDS = 120.0  # for an import, a constructor or a compilation
FIRST_MOVE_SECONDS = 5.0  # added to a bot's first bid and first card, for whatever it loads then
_UNEXPLAINED_DEATHS = 3


class Supervisor:
    """The worker starts with the first order. `close` ends it, and whatever it started."""

    def __init__(
        self, job: Job, notify: Notify = lambda _: None, workplace: Workplace | None = None
    ) -> None:
        self._job, self._notify, self._workplace = job, notify, workplace or Workplace()
        self._pickled_job = pickle.dumps(job)
        self._move_timeout = job.move_timeout or DEFAULT_MOVE_TIMEOUT
        self._worker: WorkerProcess | None = None
        self._lock, self._closed = threading.Lock(), False

    def __call__(self, order: Any) -> Any:
        """The answer to `order`. After each loss of the worker, the job says how to go on."""
        unexplained = 0
        while True:
            try:
                return self._attempt(order)
            except WorkerLost as lost:
                self._end_worker()
                if lost.reading.activity != IDLE:
                    order = self._job.after_loss(order, lost)
                elif (unexplained := unexplained + 1) == _UNEXPLAINED_DEATHS:
                    raise AscenseurError(f"workers keep ending: {lost.message}") from None

    def close(self) -> None:
        """Another thread may be waiting for an answer."""
        with self._lock:
            self._closed = True
        self._end_worker()

    def _end_worker(self) -> None:
        with self._lock:
            worker, self._worker = self._worker, None
            if worker:
                worker.kill()

    def _attempt(self, order: Any) -> Any:
        with self._lock:
            if self._closed:
                raise AscenseurError("the run has ended")
            is_new = self._worker is None
            worker = self._worker = self._worker or WorkerProcess(self._workplace)
        if is_new:
            worker.send(self._pickled_job)
        worker.send(order)
        seen, since = worker.reading(), time.monotonic()
        while True:
            with suppress(Empty):
                reply = worker.answers.get(timeout=min(self._move_timeout / 10, 0.1))
                if reply is None:
                    raise WorkerLost(worker.reading(), "died", worker.cause_of_death())
                kind, content = reply
                if kind == ANSWER:
                    return content
                if kind == ERROR:
                    raise content
                if kind == COMPILING:
                    announcers[-1]()
                else:
                    self._notify(content)
            if (reading := worker.reading()) != seen:
                seen, since = reading, time.monotonic()
            elif reading.activity != IDLE:
                allowed = self._allowed(reading)
                if time.monotonic() - since > allowed:
                    limit = allowed if reading.activity == STARTING_UP else self._move_timeout
                    raise WorkerLost(reading, "timeout", f"it gave no answer within {limit:g} s")

    def _allowed(self, reading: Reading) -> float:
        if reading.activity == STARTING_UP or reading.compilations:
            return max(START_UP_SECONDS, self._move_timeout)
        return self._move_timeout + FIRST_MOVE_SECONDS * (reading.activity == FIRST_MOVE)
