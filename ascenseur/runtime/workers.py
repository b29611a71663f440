"""Spreading a job's tasks over processes. Workers run only the project's own code."""

import pickle
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from queue import LifoQueue, SimpleQueue
from typing import Any, BinaryIO, NamedTuple, Protocol

import psutil

from ..batch.announcing import announcers
from ..errors import AscenseurError, whole_number
from . import processes
from .processes import Surroundings

MAX_WORKERS = 256
_ATTEMPTS = 3  # at one task, if the system keeps ending the worker
_CLOSING_SECONDS = 15.0  # in which a worker may let its bots exit

Notify = Callable[[Any], None]


class Work(Protocol):
    """A job that has been started in some process."""

    def __call__(self, task: Any) -> Any:
        """Carry out one task, and give its answer."""

    def close(self) -> None:
        """End whatever the work has started. Another thread may be at a task."""


class Job(Protocol):
    """What workers do. A job, its tasks and their answers must all be picklable."""

    def start(self, notify: Notify) -> Work:
        """Set up in this process. What is passed to `notify` reaches the caller at once."""


class Timed(NamedTuple):
    """A task's answer, and how long the task took."""

    answer: Any
    seconds: float


class Backend(Protocol):
    """Where tasks are carried out: in this process, in workers, or on a cluster."""

    @property
    def slots(self) -> int:
        """How many tasks it can carry out at once."""

    def submit(self, task: Any) -> Callable[[], Timed]:
        """Start on `task`, and give a function that waits for its answer."""

    def close(self) -> None:
        """Drop any unfinished tasks, and end the processes."""


def timed(work: Callable[[Any], Any], task: Any) -> Timed:
    """Have `work` carry out `task`, and give its answer with the time taken."""
    started = time.perf_counter()
    answer = work(task)
    return Timed(answer, time.perf_counter() - started)


def worker_count(workers: int | None) -> int:
    """Check a user's `workers`. None gives one for each core that this process may use."""
    if workers is None:
        from loky import cpu_count  # which knows a container's quota

        return min(int(cpu_count()), MAX_WORKERS)
    return whole_number("workers", workers, 0, MAX_WORKERS)


class InProcess:
    """A backend that carries out each task in this process, when its answer is wanted."""

    slots = 1

    def __init__(self, job: Job, notify: Notify) -> None:
        self._work = job.start(notify)

    def submit(self, task: Any) -> Callable[[], Timed]:
        return partial(timed, self._work, task)

    def close(self) -> None:
        self._work.close()


class Workers:
    """A backend of `count` worker processes on this machine."""

    def __init__(self, job: Job, count: int, notify: Notify) -> None:
        self.slots = count
        self._threads = ThreadPoolExecutor(count)
        self._workers = [Worker(job, notify) for _ in range(count)]
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def submit(self, task: Any) -> Callable[[], Timed]:
        return partial(processes.awaited, self._threads.submit(self._carry_out, task))

    def close(self) -> None:
        for worker in self._workers:
            worker.hang_up()
        for worker in self._workers:
            worker.close()
        self._threads.shutdown(cancel_futures=True)

    def _carry_out(self, task: Any) -> Timed:
        worker = self._idle.get()
        try:
            return timed(worker, task)
        finally:
            self._idle.put(worker)


class _Message(Enum):
    """The kinds of message that a worker sends."""

    ANSWER = auto()
    ERROR = auto()
    NOTICE = auto()
    COMPILING = auto()


class _WorkerEnded(Exception):
    """The worker's process ended while it owed an answer."""


class Worker:
    """One worker process. It starts with the first task, and again if the system ends it."""

    def __init__(self, job: Job, notify: Notify, surroundings: Surroundings | None = None) -> None:
        self._job = job
        self._notify = notify
        self._surroundings = surroundings or Surroundings()
        self._child: processes.Child | None = None
        self._is_closed = False
        self._starting_lock = threading.Lock()
        self._reading_lock = threading.Lock()

    def __call__(self, task: Any) -> Any:
        """Have the worker carry out `task`, and give its answer or raise its error."""
        with self._reading_lock:
            for _ in range(_ATTEMPTS):
                processes.send(self._running_child(), task)
                try:
                    return self._next_answer()
                except _WorkerEnded:
                    cause = self._reap()
        raise AscenseurError(f"workers keep ending: {cause}")

    def hang_up(self) -> None:
        """Tell the worker to end its bots and exit. Another thread may be waiting for an answer."""
        with self._starting_lock:
            self._is_closed = True
            if self._child:
                processes.hang_up(self._child)

    def close(self) -> None:
        """Wait until the worker has exited, and pass on the last of its notices."""
        self.hang_up()
        if not self._child:
            return
        deadline = threading.Timer(_CLOSING_SECONDS, processes.end_trees, [[self._handle]])
        deadline.daemon = True
        deadline.start()
        with self._reading_lock:
            while self._child:
                try:
                    self._next_answer()
                except (AscenseurError, RuntimeError):
                    pass  # the error is from a task that nobody wants any more
                except _WorkerEnded:
                    self._reap()
        deadline.cancel()

    def _running_child(self) -> processes.Child:
        with self._starting_lock:
            if self._is_closed:
                raise AscenseurError("the run has ended")
            if not self._child:
                child = processes.spawn(_serve_tasks, self._surroundings)
                self._handle = processes.handle_of(child.pid)
                self._read = processes.InterruptibleReader(partial(_read_message, child))
                self._child = child
                processes.send(child, pickle.dumps(self._job))
            return self._child

    def _next_answer(self) -> Any:
        while True:
            kind, content = self._read()
            if kind is _Message.ANSWER:
                return content
            if kind is _Message.ERROR:
                raise content
            if kind is _Message.COMPILING:
                announcers[-1](content)
            else:
                self._notify(content)

    def _reap(self) -> str:
        assert self._child
        # A process closes its pipes a moment before it has its status.
        processes.wait_for_exit(self._handle, time.monotonic() + 1)
        processes.end_trees([self._handle])
        cause = processes.reap(self._child)
        self._child = None
        return cause


def _read_message(child: processes.Child) -> Any:
    try:
        return pickle.load(child.stdout)
    except Exception:  # whatever breaks the stream, the worker is lost
        raise _WorkerEnded from None


def _serve_tasks(requests: BinaryIO, replies: BinaryIO) -> None:
    """Be a worker: read a job and then tasks, and answer each, until the parent hangs up."""
    inbox: SimpleQueue[Any] = SimpleQueue()
    writing = threading.RLock()
    work: Work | None = None

    def reply(kind: _Message, content: object) -> None:
        message = pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL)
        with writing, suppress(OSError):  # if the parent is gone, `listen` ends this process
            replies.write(message)
            replies.flush()

    def listen() -> None:
        """Read in a thread, which notices the parent's hanging up even during a task."""
        with suppress(Exception):
            while True:
                inbox.put(pickle.load(requests))
        try:
            if work:
                work.close()
        finally:
            processes.end_trees([psutil.Process()])

    announcers.append(partial(reply, _Message.COMPILING))
    threading.Thread(target=listen, daemon=True).start()
    pickled_job = inbox.get()
    while True:
        task = inbox.get()
        try:
            work = work or pickle.loads(pickled_job).start(partial(reply, _Message.NOTICE))
            reply(_Message.ANSWER, work(task))
        except AscenseurError as error:
            reply(_Message.ERROR, error)
        except MemoryError:
            raise
        except Exception:
            reply(_Message.ERROR, RuntimeError(f"a worker failed:\n{traceback.format_exc()}"))
