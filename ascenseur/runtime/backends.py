"""Where orders are carried out: in this process, in workers here, or on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import LifoQueue
from typing import Any, Protocol

from ..errors import whole_number
from .jobs import Job, Notify
from .process import awaited
from .worker import Timed, Worker, timed

MAX_WORKERS = 256


class Backend(Protocol):
    @property
    def slots(self) -> int:
        """How many orders it can carry out at once."""

    def submit(self, order: Any) -> Callable[[], Timed]:
        """Start on an order. The function returned waits for its answer."""

    def close(self) -> None: ...


def worker_count(workers: int | None) -> int:
    """By default one for each core that may be used, within a container's quota."""
    if workers is None:
        from loky import cpu_count

        return min(int(cpu_count()), MAX_WORKERS)
    return whole_number("workers", workers, 0, MAX_WORKERS)


class InProcess:
    slots = 1

    def __init__(self, job: Job, notify: Notify) -> None:
        self._work: Any = job.start(notify)

    def submit(self, order: Any) -> Callable[[], Timed]:
        return partial(timed, self._work, order)

    def close(self) -> None:
        self._work.close()


class Workers:
    def __init__(self, job: Job, workers: int, notify: Notify) -> None:
        self.slots, self._threads = workers, ThreadPoolExecutor(workers)
        self._workers = [Worker(job, notify) for _ in range(workers)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, order: Any) -> Callable[[], Timed]:
        return partial(awaited, self._threads.submit(self._carry_out, order))

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
        self._threads.shutdown(cancel_futures=True)

    def _carry_out(self, order: Any) -> Timed:
        worker = self._idle.get()
        try:
            return timed(worker, order)
        finally:
            self._idle.put(worker)
