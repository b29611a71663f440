"""Spreading a measurement, such as a rating or a tuning, over the cores.

A measurement is an object that holds its bots, and whose methods each do one task. This process
builds one such object and starts on the tasks at once. If they last, workers build their own and
take tasks too. A worker takes none until it is ready, so a short measurement never waits for one.

    with Crew(partial(Rater, bot), workers) as crew:
        for answer in crew.map(Rater.judge, tasks):
            ...

Answers come back in the order of the tasks. So as long as each answer depends on its task alone,
the figures are the same with any number of workers.
"""

from __future__ import annotations

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import ExitStack, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, NamedTuple, TypeVar

import attrs
import psutil

from ..errors import AscenseurError, BadInput
from ..players.names import Bot, name_of
from ..reporting.logs import Logs, Printed
from .client import BotFailed, BotPool
from .packing import sendable
from .workers import Notify, Worker, worker_count

M = TypeVar("M")
Task = TypeVar("Task")
Answer = TypeVar("Answer")

# A measurement calls this with each amount of work that it has done, in any unit that it likes.
Advance = Callable[[float], None]

_SECONDS_ALONE = 0.5  # before workers are started, unless the caller gave their number
_SECONDS_BETWEEN_REPORTS = 0.2  # while this process waits for a worker
_SHARE_OF_MEMORY = 0.5  # of what is free, which the workers and their bots may take
_WORKER_BYTES = 200e6  # for one worker, without its bots


@attrs.frozen
class NamedBot:
    """A bot and its name, which can be sent to a worker without running the bot's code there."""

    bot: Bot
    name: str = attrs.Factory(lambda self: name_of(self.bot), takes_self=True)

    def __reduce__(self) -> tuple[object, ...]:
        return NamedBot, (sendable(self.name, self.bot), self.name)


class _Call(NamedTuple):
    """One task, with the measurement's method that carries it out."""

    method: Callable[[Any, Any], Any]
    task: Any


class Crew(Generic[M]):
    """This process and its workers, each with its own copy of a measurement.

    Args:
        build: Makes the measurement from a `BotPool` and an `Advance`. If it cannot be pickled,
            this process works alone.
        workers: How many processes may work, this one included. None means one for each core. With
            0, users' bots stay in this process too.
        move_timeout: The seconds that a user's bot may think about one move.
        progress: Is told the sum of all that has been advanced, and only ever in this thread.

    Attributes:
        here: This process's copy of the measurement.
        size: How many processes may work.
    """

    def __init__(
        self,
        build: Callable[[BotPool, Advance], M],
        workers: int | None,
        move_timeout: float | None = None,
        progress: Callable[[float], object] = lambda done: None,
    ) -> None:
        cores = worker_count(workers)
        self.size = max(cores, 1)
        self._job = _Job(build, move_timeout)
        self._seconds_alone = _SECONDS_ALONE if workers is None else 0.0
        self._progress = progress
        self._done = 0.0
        self._advances: SimpleQueue[float] = SimpleQueue()
        self._waiting: SimpleQueue[tuple[_Call, Future[Any]] | None] = SimpleQueue()
        self._workers: list[Worker] | None = None  # until there are tasks
        self._is_closed = threading.Event()
        self._logs = Logs()
        with ExitStack() as on_failure:
            self._pool = BotPool(move_timeout, in_process=cores == 0, printed=self._logs)
            on_failure.enter_context(self._pool)
            self.here = build(self._pool, self._advance_here)
            on_failure.pop_all()

    def __enter__(self) -> Crew[M]:
        return self

    def __exit__(self, *_: object) -> None:
        """Drop any unfinished tasks, and end the workers and the bots' processes."""
        self._is_closed.set()
        with self._pool:
            for worker in self._workers or ():
                self._waiting.put(None)
                worker.hang_up()
            for worker in self._workers or ():
                worker.close()

    def map(self, method: Callable[[M, Task], Answer], tasks: Iterable[Task]) -> Iterator[Answer]:
        """Call `method(measurement, task)` for each task, in whichever process is free.

        Args:
            method: A method of the measurement's class.
            tasks: They are begun in this order, so the longest should come first.

        Yields:
            The answers, in the same order. A task's error is raised in its answer's place.
        """
        futures: deque[Future[Answer]] = deque()
        for task in tasks:
            futures.append(Future())
            self._waiting.put((_Call(method, task), futures[-1]))
        if len(futures) > 1 and self._workers is None:
            self._hire_workers()
        try:
            while futures:
                self._work_until_done(futures[0])
                yield futures.popleft().result()
        finally:
            for future in futures:
                future.cancel()

    def _work_until_done(self, wanted: Future[Any]) -> None:
        """Carry out waiting tasks in this process, until somebody has finished the `wanted` one."""
        while not wanted.done():
            try:
                waiting = self._waiting.get_nowait()
            except Empty:
                wait([wanted], _SECONDS_BETWEEN_REPORTS)
            else:
                assert waiting
                call, future = waiting
                if not future.cancelled():
                    _settle(future, partial(call.method, self.here, call.task), Exception)
            self._report_progress()
        self._report_progress()

    def _hire_workers(self) -> None:
        self._workers = []
        if self.size == 1:
            return
        try:
            pickle.dumps(self._job)
        except BadInput:  # one of its bots can live only in this process
            return
        # Each worker loads the bots again, so large bots leave room for fewer workers.
        room = psutil.virtual_memory().available * _SHARE_OF_MEMORY
        affordable = int(room / (_WORKER_BYTES + self._pool.resident_bytes()))
        for _ in range(min(self.size - 1, affordable)):
            worker = Worker(self._job, self._take_notice)
            self._workers.append(worker)
            threading.Thread(target=self._keep_busy, args=[worker], daemon=True).start()

    def _keep_busy(self, worker: Worker) -> None:
        """Start `worker` if the measurement lasts, and then pass it one task after another."""
        if self._is_closed.wait(self._seconds_alone):
            return
        # A worker that cannot start, cannot load the bots or breaks leaves its share to the others.
        with suppress(AscenseurError, OSError, RuntimeError):
            worker(None)
            for call, future in iter(self._waiting.get, None):
                if future.cancelled():
                    continue
                try:
                    _settle(future, partial(worker, call), (BadInput, BotFailed))
                except Exception:
                    self._waiting.put((call, future))
                    raise

    def _take_notice(self, notice: Printed | float) -> None:
        if isinstance(notice, Printed):
            self._logs(notice)
        else:
            self._advances.put(notice)

    def _advance_here(self, amount: float) -> None:
        self._advances.put(amount)
        self._report_progress()

    def _report_progress(self) -> None:
        if self._advances.empty():
            return
        while not self._advances.empty():
            self._done += self._advances.get()
        self._progress(self._done)


def _settle(future: Future[Any], work: Callable[[], Any], kept_errors: Any) -> None:
    """Put the result of `work` into `future`, or its error if that is one of `kept_errors`."""
    try:
        settle = partial(future.set_result, work())
    except kept_errors as error:
        settle = partial(future.set_exception, error)
    with suppress(InvalidStateError):  # it has been cancelled meanwhile
        settle()


@attrs.frozen
class _Job:
    """Builds a measurement in a worker."""

    build: Callable[[BotPool, Advance], Any]
    move_timeout: float | None

    def start(self, notify: Notify) -> _Work:
        with ExitStack() as on_failure:
            pool = on_failure.enter_context(BotPool(self.move_timeout, printed=notify))
            work = _Work(self.build(pool, notify), pool)
            on_failure.pop_all()
        return work


@attrs.frozen
class _Work:
    """A worker's copy of a measurement."""

    measurement: Any
    pool: BotPool

    def __call__(self, task: _Call | None) -> Any:
        """Make a call. None is only a way to wait until the measurement has been built."""
        return task.method(self.measurement, task.task) if task else None

    def close(self) -> None:
        self.pool.close()
