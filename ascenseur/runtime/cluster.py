"""Carrying out a job's tasks on a Dask cluster.

The job travels with a bundle of the user's files. Each Dask thread unpacks that, and starts the
same `Worker` process as a local run would, so bots have the same limits and the same sandbox there.
If Dask loses a worker, it carries out that worker's tasks again elsewhere.
"""

import hashlib
import logging
import pickle
import platform
import tempfile
import threading
import time
import uuid
import warnings
from asyncio import CancelledError
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Protocol

from ..errors import AscenseurError, BadInput, import_extra
from ..players.files_used import own_folders
from .bundle import Bundle
from .workers import Job, Notify, Timed, Worker, timed

SECONDS_WITHOUT_WORKERS = 30.0
_CONNECTING_SECONDS = 10
_CLOSING_SECONDS = 5
_IDLE_SECONDS = 10.0  # after which a run's bots are ended, in case its client has been killed
_MOST_NOTICES = 1_000  # that are sent back with one task's answer
_LONGEST_CAUSE = 300  # characters


class TravellingJob(Job, Protocol):
    """A job that can be moved to another machine."""

    def files(self) -> list[Path]:
        """List the user's files that it needs."""

    def relocated(self, bundle: Bundle, root: Path) -> Job:
        """Give the job as it is where `bundle` has been unpacked in `root`."""


class Cluster:
    """A backend on a Dask cluster.

    Args:
        job: What to do there.
        scheduler: The address of a Dask scheduler, or a Dask client.
        notify: Hears the job's notices, when the task that made them has finished.
    """

    def __init__(self, job: TravellingJob, scheduler: Any, notify: Notify) -> None:
        self._owns_client = isinstance(scheduler, str)
        if not self._owns_client and not hasattr(scheduler, "nthreads"):
            raise BadInput("scheduler must be the address of a Dask scheduler, or a Dask client")
        self._client = _connect(scheduler) if self._owns_client else scheduler
        self._notify = notify
        self._run = uuid.uuid4().hex
        self._futures: set[Any] = set()
        self._checked_workers: set[str] = set()
        self._last_had_workers = time.monotonic()
        try:
            if not self._count_threads():
                warnings.warn("the Dask cluster has no workers yet; waiting for one", stacklevel=1)
            shipment = pickle.dumps((job, Bundle.of(job.files())))
            with _cluster_errors():
                # A task that just returns the bytes puts them on the cluster once. Unlike scattered
                # data, the scheduler can make them again if their worker is lost.
                self._shipment = self._client.submit(bytes, shipment, pure=False)
        except BaseException:
            self.close()
            raise

    @property
    def slots(self) -> int:
        return max(self._count_threads(), 1)

    def submit(self, task: Any) -> Callable[[], Timed]:
        arguments = (self._run, release_digest(), self._shipment, pickle.dumps(task))
        with _cluster_errors():
            future = self._client.submit(_carry_out, *arguments, pure=False)
        self._futures.add(future)
        return lambda: self._answer_of(future)

    def close(self) -> None:
        with suppress(Exception):  # the cluster itself may be what has gone
            if self._client.status == "running":
                self._client.cancel(list(self._futures))
                self._client.run(_end_run, self._run, on_error="ignore")
        if self._owns_client:
            with suppress(Exception):
                self._client.close(timeout=_CLOSING_SECONDS)

    def _answer_of(self, future: Any) -> Timed:
        while True:
            with _cluster_errors(), suppress(TimeoutError):
                notices, answer = pickle.loads(future.result(timeout=1))
                break
            self._count_threads()
        self._futures.discard(future)
        for notice in notices:
            self._notify(notice)
        if isinstance(answer, AscenseurError):
            raise answer
        return Timed(*answer)

    def _count_threads(self) -> int:
        """Count the cluster's threads, and check that its workers are there and of our release."""
        with _cluster_errors():
            threads = self._client.nthreads()
            self._check_releases([name for name in threads if name not in self._checked_workers])
        if threads:
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > SECONDS_WITHOUT_WORKERS:
            raise BadInput(
                f"the Dask cluster has had no workers for {SECONDS_WITHOUT_WORKERS:g} s; start some"
            )
        return int(sum(threads.values()))

    def _check_releases(self, workers: list[str]) -> None:
        # An inner function is sent as code, so it runs even where this module is missing.
        def their_release() -> str | None:
            try:
                from ascenseur.runtime.cluster import release_digest
            except ImportError:
                return None
            return release_digest()

        if workers:
            releases = self._client.run(their_release, workers=workers, on_error="ignore")
            for worker, release in releases.items():
                _check_release(release, release_digest(), worker)
            self._checked_workers.update(workers)


@cache
def release_digest() -> str:
    """Hash every file of this release. Two with one version number may still play differently."""
    package, bots = own_folders()
    # An installed package holds the bots' folder, and a checkout has it alongside.
    files = {*package.rglob("*"), *bots.rglob("*")}
    digests = []
    for path in files:
        is_made_here = "__pycache__" in path.parts or path.name.startswith(".")
        if path.is_file() and not is_made_here:
            contents = path.read_bytes().replace(b"\r\n", b"\n")
            digests.append(hashlib.sha256(path.name.encode() + contents).digest())
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def _check_release(found: str | None, wanted: str, worker: str) -> None:
    if found != wanted:
        raise BadInput(
            f"the Dask worker {worker} lacks Ascenseur, or has another release of it; "
            "install this one on every worker"
        )


def _connect(address: str) -> Any:
    distributed = import_extra("distributed", "dask")
    # Its failures are reported here in a line, so its own tracebacks of them are not wanted.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from error


@contextmanager
def _cluster_errors() -> Iterator[None]:
    try:
        yield
    except AscenseurError:
        raise
    except (Exception, CancelledError) as error:
        cause = f"{type(error).__name__}: {str(error)[:_LONGEST_CAUSE]}"
        raise AscenseurError(
            f"the Dask scheduler was lost, or its cluster failed ({cause}). "
            "A stored run resumes with the same command"
        ) from error


# The rest of this file runs on the Dask workers.


class _Site:
    """One Dask thread's copy of a run's files, and its worker process."""

    def __init__(self, shipment: bytes) -> None:
        job, bundle = pickle.loads(shipment)
        self._folder = tempfile.TemporaryDirectory(prefix="ascenseur-", ignore_cleanup_errors=True)
        root = Path(self._folder.name).resolve()
        self.notices: deque[object] = deque(maxlen=_MOST_NOTICES)
        surroundings = bundle.unpack(root)  # the working folder and import path for its bots
        self.worker = Worker(job.relocated(bundle, root), self.notices.append, surroundings)
        self.tasks_begun = 0

    def take_notices(self) -> list[object]:
        return [self.notices.popleft() for _ in range(len(self.notices))]

    def close(self) -> None:
        self.worker.close()
        self._folder.cleanup()


_sites: dict[tuple[str, int], _Site] = {}  # by run and thread
_ended_runs: set[str] = set()
_SITES_LOCK = threading.Lock()


def _carry_out(run: str, release: str, shipment: bytes, task: bytes) -> bytes:
    """Be one Dask task. Give its notices and its answer or error, pickled."""
    _check_release(release_digest(), release, platform.node())
    key = (run, threading.get_ident())
    with _SITES_LOCK:
        if run in _ended_runs:
            return b""
        if key not in _sites:
            _sites[key] = _Site(shipment)
        site = _sites[key]
        site.tasks_begun += 1
    try:
        answer: object = timed(site.worker, pickle.loads(task))
    except AscenseurError as error:
        answer = error
    finally:
        timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [key, site, site.tasks_begun])
        timer.daemon = True
        timer.start()
    return pickle.dumps((site.take_notices(), answer))


def _close_if_idle(key: tuple[str, int], site: _Site, tasks_begun: int) -> None:
    with _SITES_LOCK:
        if site.tasks_begun == tasks_begun and _sites.get(key) is site:
            _sites.pop(key).close()


def _end_run(run: str) -> None:
    with _SITES_LOCK:
        _ended_runs.add(run)
        for key in [key for key in _sites if key[0] == run]:
            _sites.pop(key).close()
