"""A few shared integers by which a worker shows what it is doing, even while a bot hangs."""

import time
from collections.abc import Iterator, MutableSequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from numba.core import event

# What the worker is doing.
REFEREEING, MOVE, FIRST_MOVE, STARTING_UP = range(4)
MANY_CHAIRS = -1  # a batch call


class Reading(NamedTuple):
    chair: int  # 8 * the game's row + the seat
    activity: int
    entrant: int
    round_index: int
    move: int
    compilations: int  # how many are under way
    serial: int  # changes with every call, so that two calls are never taken for one long one


SIZE = 8 * len(Reading._fields)
CHAIR, ACTIVITY, ENTRANT, ROUND_INDEX, MOVE_INDEX, COMPILATIONS, SERIAL = range(7)


class Beacon(event.Listener):  # type: ignore[misc]
    """The worker's side. It also keeps a clock that stops for compilation and start-up."""

    def __init__(self, cells: MutableSequence[int] | None = None) -> None:
        self.cells = [0] * len(Reading._fields) if cells is None else cells
        self._uncharged = 0.0

    def clock(self) -> float:
        return time.perf_counter() - self._uncharged

    def calling(self, activity: int, entrant: int, round_index: int, move: int, chair: int) -> None:
        cells = self.cells
        cells[CHAIR] = chair
        cells[ENTRANT] = entrant
        cells[ROUND_INDEX] = round_index
        cells[MOVE_INDEX] = move
        cells[SERIAL] += 1
        cells[ACTIVITY] = activity

    def rest(self) -> None:
        self.cells[ACTIVITY] = REFEREEING

    @contextmanager
    def uncharged(self, activity: int) -> Iterator[None]:
        interrupted, started = self.cells[ACTIVITY], self.clock()
        self.cells[ACTIVITY] = activity
        try:
            yield
        finally:
            self._uncharged += self.clock() - started
            self.cells[SERIAL] += 1
            self.cells[ACTIVITY] = interrupted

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
