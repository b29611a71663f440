"""What workers can run."""

import math
import time
from collections.abc import Callable
from typing import Any, Protocol

from ..errors import number_between
from .heartbeat import Heartbeat, Reading

DEFAULT_MOVE_TIMEOUT = 60.0

Notify = Callable[[Any], None]
Timed = tuple[Any, float]  # an answer, with the seconds that it took


class WorkerLost(Exception):
    """A worker died, or was ended for taking too long, while it showed `reading`."""

    def __init__(self, reading: Reading, kind: str, message: str) -> None:
        super().__init__(reading, kind, message)
        self.reading, self.kind, self.message = reading, kind, message  # "died" or "timeout"


class Job(Protocol):
    """Work that calls users' bots. It, its orders and its answers must all be picklable."""

    @property
    def move_timeout(self) -> float | None: ...

    def start(self, heartbeat: Heartbeat, notify: Notify) -> Callable[[Any], Any]:
        """In a worker: the function that answers each order, showing its calls on `heartbeat`.

        What it passes to `notify` reaches the caller at once, and so does an `AscenseurError`.
        """

    def after_loss(self, order: Any, lost: WorkerLost) -> Any:
        """In the caller: the order to give a new worker, or else raise."""


def checked_timeout(move_timeout: float | None) -> float | None:
    if move_timeout is not None:
        number_between("move_timeout", move_timeout, 0, math.inf)
    return move_timeout


def timed(work: Callable[[Any], Any], order: Any) -> Timed:
    started = time.perf_counter()
    return work(order), time.perf_counter() - started
