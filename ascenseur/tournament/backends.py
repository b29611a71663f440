"""Where blocks are played: in this process, in workers on this machine, or on a Dask cluster."""

import os
import pickle
import threading
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import LifoQueue
from typing import Any, Protocol

from ..errors import BadInput, import_extra, whole_number
from .faults import FaultReport
from .games import GameBatch
from .job import Job
from .referee import Order, Referee
from .supervisor import Supervisor

Notify = Callable[[FaultReport], None]
Timed = tuple[GameBatch, float]  # with the seconds it took
MAX_WORKERS = 256


class Backend(Protocol):
    @property
    def slots(self) -> int:
        """How many orders it can play at once."""

    def submit(self, blocks: range) -> Callable[[], Timed]:
        """Start on some blocks. The function returned waits for them."""

    def close(self) -> None: ...


def open_backend(job: Job, workers: int | None, scheduler: Any, notify: Notify) -> Backend:
    if scheduler is not None:
        return Cluster(job, scheduler)
    workers = whole_number(
        "workers", usable_cores() if workers is None else workers, 0, MAX_WORKERS
    )
    if workers == 0 and job.move_timeout is not None:
        raise BadInput(
            "a move_timeout needs a worker process to enforce it, so workers cannot be 0"
        )
    if workers == 0 or (workers == 1 and not job.needs_supervision):
        return InProcess(job, notify)
    return Workers(job, workers, notify)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


def _timed(player: Referee | Supervisor, blocks: range) -> Timed:
    started = time.perf_counter()
    return player.play(Order(blocks)), time.perf_counter() - started


class InProcess:
    slots = 1

    def __init__(self, job: Job, notify: Notify) -> None:
        self._referee = Referee(job, notify)

    def submit(self, blocks: range) -> Callable[[], Timed]:
        return lambda: _timed(self._referee, blocks)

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

    def submit(self, blocks: range) -> Callable[[], Timed]:
        return self._threads.submit(self._play, blocks).result

    def close(self) -> None:
        for supervisor in self._supervisors:
            supervisor.close()
        self._threads.shutdown(cancel_futures=True)

    def _play(self, blocks: range) -> Timed:
        supervisor = self._idle.get()
        try:
            return _timed(supervisor, blocks)
        finally:
            self._idle.put(supervisor)


class Cluster:
    """Dask plays an order again elsewhere if it loses the worker that had it."""

    def __init__(self, job: Job, scheduler: Any) -> None:
        self._job, self._token = pickle.dumps(job), uuid.uuid4().hex
        self._owns_client = isinstance(scheduler, str)
        self._client = scheduler
        if self._owns_client:
            distributed = import_extra("distributed", "dask")
            try:
                self._client = distributed.Client(scheduler, timeout=10, set_as_default=False)
            except (OSError, ValueError) as error:
                raise BadInput(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
        elif not hasattr(scheduler, "nthreads"):
            raise BadInput("scheduler must be the address of a Dask scheduler, or a Dask client")
        self._futures: set[Any] = set()

    @property
    def slots(self) -> int:
        return max(int(sum(self._client.nthreads().values())), 1)

    def submit(self, blocks: range) -> Callable[[], Timed]:
        future = self._client.submit(_play_remotely, self._token, self._job, blocks, pure=False)
        self._futures.add(future)

        def result() -> Timed:
            timed: Timed = future.result()
            self._futures.discard(future)
            return timed

        return result

    def close(self) -> None:
        with suppress(Exception):  # the cluster itself may be what has gone
            self._client.cancel(list(self._futures))
            self._client.run(_close_remotely, self._token, on_error="ignore")
        if self._owns_client:
            self._client.close()


# On a Dask worker: for each run under way, a supervisor for each thread. None once it has ended.
_REMOTE: dict[str, dict[int, Supervisor] | None] = {}


def _play_remotely(token: str, job: bytes, blocks: range) -> Timed | None:
    supervisors, thread = _REMOTE.setdefault(token, {}), threading.get_ident()
    if supervisors is None:
        return None
    if thread not in supervisors:
        supervisors[thread] = Supervisor(pickle.loads(job), lambda report: None)
    if _REMOTE[token] is None:  # it ended meanwhile, so nobody else will close this one
        return None
    return _timed(supervisors[thread], blocks)


def _close_remotely(token: str) -> None:
    supervisors, _REMOTE[token] = _REMOTE.get(token), None
    for supervisor in list((supervisors or {}).values()):
        supervisor.close()
