"""A few integers that show what a bot is doing. Its own process shares them with a watchdog."""

import time
from collections.abc import MutableSequence
from functools import cache
from typing import Any

# The row being answered; how many start-ups or compilations are under way; a count that rises with
# each, and with each new import; and how many messages have been answered.
ROW, STARTING_UP, PROGRESS, ANSWERED = CELLS = range(4)


class _Pulse:
    """As a context manager, it marks start-up, which does not count as thinking."""

    def __init__(self) -> None:
        self.cells: MutableSequence[int] = [0] * len(CELLS)
        self._uncharged = self._since = 0.0

    def clock(self) -> float:
        return time.perf_counter() - self._uncharged

    def __enter__(self, *_: object) -> None:
        if not self.cells[STARTING_UP]:
            self._since = time.perf_counter()
        self.cells[STARTING_UP] += 1

    def __exit__(self, *_: object) -> None:
        self.cells[PROGRESS] += 1
        self.cells[STARTING_UP] = max(self.cells[STARTING_UP] - 1, 0)
        if not self.cells[STARTING_UP]:
            self._uncharged += time.perf_counter() - self._since


PULSE = _Pulse()


@cache
def notice_compiling() -> None:
    """Count numba's work as start-up, whether it compiles or loads from its cache."""
    from numba.core import event

    methods: dict[str, Any] = {"on_start": PULSE.__enter__, "on_end": PULSE.__exit__}
    event.register("numba:compiler_lock", type("Listener", (event.Listener,), methods)())
