"""Where orders are carried out: in this process, in workers here, or on a Dask cluster."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from queue import LifoQueue
from typing import Any, Protocol

from ..errors import BadInput, whole_number
from .cluster import Cluster, TravellingJob
from .heartbeat import Heartbeat
from .jobs import Job, Notify, Timed, timed
from .supervisor import Supervisor

MAX_WORKERS = 256


class Backend(Protocol):
    @property
    def slots(self) -> int:
        """How many orders it can carry out at once."""

    def submit(self, order: Any) -> Callable[[], Timed]:
        """Start on an order. The function returned waits for its answer."""

    def close(self) -> None: ...


def open_backend(
    job: TravellingJob, workers: int | None, scheduler: Any, notify: Notify, *, is_trusted: bool
) -> Backend:
    """A job that `is_trusted` needs no process to contain it, so one worker means none."""
    if scheduler is not None:
        return Cluster(job, scheduler)
    workers = whole_number(
        "workers", usable_cores() if workers is None else workers, 0, MAX_WORKERS
    )
    if workers == 0 and job.move_timeout is not None:
        raise BadInput(
            "a move_timeout needs a worker process to enforce it, so workers cannot be 0"
        )
    if workers == 0 or (workers == 1 and is_trusted):
        return InProcess(job, notify)
    return Workers(job, workers, notify)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


class InProcess:
    slots = 1

    def __init__(self, job: Job, notify: Notify) -> None:
        self._work = job.start(Heartbeat(), notify)

    def submit(self, order: Any) -> Callable[[], Timed]:
        return lambda: timed(self._work, order)

    def close(self) -> None:
        pass


class Workers:
    def __init__(self, job: Job, workers: int, notify: Notify) -> None:
        self.slots = workers
        self._supervisors = [Supervisor(job, notify) for _ in range(workers)]
        self._idle: LifoQueue[Supervisor] = LifoQueue()
        for supervisor in self._supervisors:
            self._idle.put(supervisor)
        self._threads = ThreadPoolExecutor(workers)

    def submit(self, order: Any) -> Callable[[], Timed]:
        future = self._threads.submit(self._carry_out, order)

        def answer() -> Timed:
            while wait([future], 0.2).not_done:  # on Windows, Ctrl-C cannot end one long wait
                pass
            return future.result()

        return answer

    def close(self) -> None:
        for supervisor in self._supervisors:
            supervisor.close()
        self._threads.shutdown(cancel_futures=True)

    def _carry_out(self, order: Any) -> Timed:
        supervisor = self._idle.get()
        try:
            return timed(supervisor, order)
        finally:
            self._idle.put(supervisor)
