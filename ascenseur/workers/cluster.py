"""Workers on a Dask cluster. Each task there runs the same supervisor as a run here."""

import pickle
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..errors import BadInput, import_extra
from .jobs import Job, Timed, timed
from .supervisor import Supervisor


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

    def submit(self, order: Any) -> Callable[[], Timed]:
        future = self._client.submit(_play_remotely, self._token, self._job, order, pure=False)
        self._futures.add(future)

        def result() -> Timed:
            answer: Timed = future.result()
            self._futures.discard(future)
            return answer

        return result

    def close(self) -> None:
        with suppress(Exception):  # the cluster itself may be what has gone
            self._client.cancel(list(self._futures))
            self._client.run(_close_remotely, self._token, on_error="ignore")
        if self._owns_client:
            self._client.close()


# On a Dask worker: for each run under way, a supervisor for each thread. None once it has ended.
_REMOTE: dict[str, dict[int, Supervisor] | None] = {}


def _play_remotely(token: str, job: bytes, order: Any) -> Timed | None:
    supervisors, thread = _REMOTE.setdefault(token, {}), threading.get_ident()
    if supervisors is None:
        return None
    if thread not in supervisors:
        supervisors[thread] = Supervisor(pickle.loads(job))
    if _REMOTE[token] is None:  # it ended meanwhile, so nobody else will close this one
        return None
    return timed(supervisors[thread], order)


def _close_remotely(token: str) -> None:
    supervisors, _REMOTE[token] = _REMOTE.get(token), None
    for supervisor in list((supervisors or {}).values()):
        supervisor.close()
