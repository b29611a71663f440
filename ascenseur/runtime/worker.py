"""Keeps one worker process at a job. It runs only the project's own code."""

import threading
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from ..errors import AscenseurError
from .jobs import Job, Notify, Workplace
from .process import Child, Ended
from .process_tree import end_trees

_ATTEMPTS = 3


class Timed(NamedTuple):
    answer: Any
    seconds: float


def timed(work: Callable[[Any], Any], order: Any) -> Timed:
    started = time.perf_counter()
    return Timed(work(order), time.perf_counter() - started)


class Worker:
    """It starts with the first order, and again if the system ends it."""

    def __init__(self, job: Job, notify: Notify, workplace: Workplace | None = None) -> None:
        self._setup = job, notify, workplace or Workplace()
        self._child: Child | None = None
        self._lock, self._is_closed = threading.Lock(), False

    def __call__(self, order: Any) -> Any:
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._is_closed:
                    raise AscenseurError("the run has ended")
                child = self._child = self._child or Child.spawned(*self._setup)
            child.send(order)
            try:
                return child.receive()
            except Ended:
                cause = self._end()
        raise AscenseurError(f"workers keep ending: {cause}")

    def close(self) -> None:
        """Another thread may be waiting for an answer."""
        self._is_closed = True
        self._end()

    def _end(self) -> str:
        with self._lock:
            child, self._child = self._child, None
            end_trees([child.root] if child else [])
            return child.reap() if child else ""
