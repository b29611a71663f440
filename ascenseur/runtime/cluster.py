"""A Dask cluster, from its client."""

import logging
import pickle
import time
import uuid
import warnings
from asyncio import CancelledError
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from ..errors import AscenseurError, BadInput, import_extra
from .cluster_tasks import carry_out, end_run
from .jobs import Job, Notify
from .parcel import Parcel
from .release import check_release, release_digest
from .worker import Timed

SECONDS_WITHOUT_WORKERS = 30.0


class TravellingJob(Job, Protocol):
    def files(self) -> list[Path]:
        """The user's files that it needs."""

    def relocated(self, parcel: Parcel, root: Path) -> Job:
        """The job as it is where `parcel` has been unpacked in `root`."""


class Cluster:
    """Dask carries an order out again elsewhere if it loses the worker that had it."""

    def __init__(self, job: TravellingJob, scheduler: Any, notify: Notify) -> None:
        self._notify = notify
        self._token, self._owns_client = uuid.uuid4().hex, isinstance(scheduler, str)
        if not self._owns_client and not hasattr(scheduler, "nthreads"):
            raise BadInput("scheduler must be the address of a Dask scheduler, or a Dask client")
        self._client = _connect(scheduler) if self._owns_client else scheduler
        self._futures: set[Any] = set()
        self._checked: set[str] = set()
        self._last_had_workers = time.monotonic()
        try:
            if not self._threads():
                warnings.warn("the Dask cluster has no workers yet; waiting for one", stacklevel=1)
            shipment = pickle.dumps((job, Parcel.of(job.files())))
            with _named_failures():
                self._shipment = self._client.submit(bytes, shipment, pure=False)
        except BaseException:
            self.close()
            raise

    @property
    def slots(self) -> int:
        return max(self._threads(), 1)

    def submit(self, order: Any) -> Callable[[], Timed]:
        arguments = self._token, release_digest(), self._shipment, pickle.dumps(order)
        with _named_failures():
            future = self._client.submit(carry_out, *arguments, pure=False)
        self._futures.add(future)

        def result() -> Timed:
            while True:
                with _named_failures(), suppress(TimeoutError):
                    notices, answer = pickle.loads(future.result(timeout=1))
                    break
                self._threads()
            self._futures.discard(future)
            for notice in notices:
                self._notify(notice)
            if isinstance(answer, AscenseurError):
                raise answer
            return Timed(*answer)

        return result

    def close(self) -> None:
        with suppress(Exception):  # the cluster itself may be what has gone
            if self._client.status == "running":
                self._client.cancel(list(self._futures))
                self._client.run(end_run, self._token, on_error="ignore")
        if self._owns_client:
            with suppress(Exception):
                self._client.close(timeout=5)

    def _threads(self) -> int:
        """How many it has. It must have had a worker lately, and all must be of this release."""

        def release() -> str | None:  # sent as code, since another release may lack this module
            try:
                from .release import release_digest
            except ImportError:
                return None
            return release_digest()

        with _named_failures():
            threads = self._client.nthreads()
            if new := [address for address in threads if address not in self._checked]:
                for address, found in self._client.run(
                    release, workers=new, on_error="ignore"
                ).items():
                    check_release(found, release_digest(), address)
                self._checked.update(new)
        if threads:
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > SECONDS_WITHOUT_WORKERS:
            raise BadInput(
                f"the Dask cluster has had no workers for {SECONDS_WITHOUT_WORKERS:g} s; start some"
            )
        return int(sum(threads.values()))


def _connect(address: str) -> Any:
    distributed = import_extra("distributed", "dask")
    # Its failures are reported here in a line, so its own tracebacks of them are not wanted.
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot reach a Dask scheduler at {address}: {error}") from error


@contextmanager
def _named_failures() -> Iterator[None]:
    try:
        yield
    except AscenseurError:
        raise
    except (Exception, CancelledError) as error:
        raise AscenseurError(
            f"the Dask scheduler was lost, or its cluster failed ({type(error).__name__}: "
            f"{str(error)[:300]}). A stored run resumes with the same command"
        ) from error
