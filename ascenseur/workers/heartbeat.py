"""A few shared integers by which a worker shows what it is doing, even while a bot hangs."""

import time
from collections.abc import Callable, Iterator, MutableSequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from numba.core import event

from ..players.monitor import Monitor

T = TypeVar("T")

# What the worker is doing. While it is idle no bot is running, and no time limit applies.
IDLE, MOVE, FIRST_MOVE, STARTING_UP = range(4)
WHOLE_BATCH = -1  # in place of a seat's id, in a call that answers for many seats at once


class Reading(NamedTuple):
    """The job chooses the numbers that stand for its seats, bots and calls."""

    seat_id: int
    activity: int
    bot: int
    call: int
    compilations: int  # how many are under way
    serial: int  # changes with every call, so that two calls are never taken for one long one


SIZE = 8 * len(Reading._fields)
SEAT_ID, ACTIVITY, BOT, CALL, COMPILATIONS, SERIAL = range(len(Reading._fields))


class Heartbeat(event.Listener):  # type: ignore[misc]
    """The worker's side. It also keeps a clock that stops for compilation and start-up."""

    def __init__(self, cells: MutableSequence[int] | None = None) -> None:
        self.cells = [0] * len(Reading._fields) if cells is None else cells
        self.is_watched = cells is not None  # false in the caller's own process
        self._uncharged = 0.0

    def clock(self) -> float:
        return time.perf_counter() - self._uncharged

    def calling(self, activity: int, bot: int, call: int = 0) -> None:
        cells = self.cells
        cells[SEAT_ID], cells[BOT], cells[CALL] = WHOLE_BATCH, bot, call
        cells[SERIAL] += 1
        cells[ACTIVITY] = activity

    def rest(self) -> None:
        self.cells[ACTIVITY] = IDLE

    def uncharged(self, activity: int, work: Callable[[], T]) -> T:
        cells, started = self.cells, time.perf_counter() - self._uncharged
        interrupted, cells[ACTIVITY] = cells[ACTIVITY], activity
        try:
            return work()
        finally:
            self._uncharged = time.perf_counter() - started
            cells[SERIAL] += 1
            cells[ACTIVITY] = interrupted

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Notice numba at work, whether it compiles or loads from its cache."""
        with event.install_listener("numba:compiler_lock", self):
            yield

    def on_start(self, _: Any) -> None:
        self.cells[COMPILATIONS] += 1
        if self.cells[COMPILATIONS] == 1:
            self._compiling_since = self.clock()

    def on_end(self, _: Any) -> None:
        if self.cells[COMPILATIONS] == 1:
            self._uncharged += self.clock() - self._compiling_since
        self.cells[SERIAL] += 1
        self.cells[COMPILATIONS] = max(self.cells[COMPILATIONS] - 1, 0)


class HeartbeatMonitor(Monitor):
    """Shows on a heartbeat whose move it is."""

    def __init__(self, heartbeat: Heartbeat) -> None:
        self._heartbeat, self.thinking = heartbeat, heartbeat.cells

    def create(self, factory: Callable[[], Any]) -> Any:
        return self._heartbeat.uncharged(STARTING_UP, factory)
