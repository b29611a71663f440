"""What runs on a Dask worker: the same worker process as here, in a copy of the client's files."""

import pickle
import platform
import tempfile
import threading
from collections import deque
from pathlib import Path

from ..errors import AscenseurError
from .release import check_release, release_digest
from .worker import Worker, timed

_IDLE_SECONDS = 10.0  # after which a run's bots are ended, in case its client has been killed
_MOST_NOTICES = 1_000  # an order, which go back with its answer


class _Site:
    """One thread's copy of a run's files, and its worker."""

    def __init__(self, shipment: bytes) -> None:
        job, parcel = pickle.loads(shipment)
        self._folder = tempfile.TemporaryDirectory(prefix="ascenseur-", ignore_cleanup_errors=True)
        root = Path(self._folder.name).resolve()
        self.notices: deque[object] = deque(maxlen=_MOST_NOTICES)
        self.worker = Worker(job.relocated(parcel, root), self.notices.append, parcel.unpack(root))
        self.orders = 0

    def close(self) -> None:
        self.worker.close()
        self._folder.cleanup()


_SITES: dict[tuple[str, int], _Site] = {}  # by run and thread
_ENDED: set[str] = set()
_LOCK = threading.Lock()


def carry_out(token: str, release: str, shipment: bytes, order: bytes) -> bytes:
    check_release(release_digest(), release, platform.node())
    key = token, threading.get_ident()
    with _LOCK:
        if token in _ENDED:
            return b""
        site = _SITES[key] = _SITES.get(key) or _Site(shipment)
        site.orders += 1
    try:
        answer: object = timed(site.worker, pickle.loads(order))
    except AscenseurError as error:
        answer = error
    finally:
        timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [key, site, site.orders])
        timer.daemon = True
        timer.start()
    return pickle.dumps(([site.notices.popleft() for _ in range(len(site.notices))], answer))


def _close_if_idle(key: tuple[str, int], site: _Site, orders: int) -> None:
    with _LOCK:
        if site.orders == orders and _SITES.get(key) is site:
            _SITES.pop(key).close()


def end_run(token: str) -> None:
    with _LOCK:
        _ENDED.add(token)
        for key in [key for key in _SITES if key[0] == token]:
            _SITES.pop(key).close()
