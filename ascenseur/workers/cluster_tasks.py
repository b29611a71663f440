"""What runs on a Dask worker: the same supervisor as here, in a copy of the client's files."""

import pickle
import platform
import tempfile
import threading
from pathlib import Path

from .jobs import timed
from .release import check_release, release_digest
from .supervisor import Supervisor

_IDLE_SECONDS = 10.0  # after which a run's bots are ended, in case its client has been killed


class _Site:
    """One thread's copy of a run's files, and its supervisor."""

    def __init__(self, shipment: bytes) -> None:
        job, parcel = pickle.loads(shipment)
        self._folder = tempfile.TemporaryDirectory(prefix="ascenseur-", ignore_cleanup_errors=True)
        root = Path(self._folder.name).resolve()
        self.supervisor = Supervisor(job.relocated(parcel, root), workplace=parcel.unpack(root))
        self.orders = 0

    def close(self) -> None:
        self.supervisor.close()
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
        return pickle.dumps(timed(site.supervisor, pickle.loads(order)))
    finally:
        timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [key, site, site.orders])
        timer.daemon = True
        timer.start()


def _close_if_idle(key: tuple[str, int], site: _Site, orders: int) -> None:
    with _LOCK:
        if site.orders == orders and _SITES.get(key) is site:
            _SITES.pop(key).close()


def end_run(token: str) -> None:
    with _LOCK:
        _ENDED.add(token)
        for key in [key for key in _SITES if key[0] == token]:
            _SITES.pop(key).close()
