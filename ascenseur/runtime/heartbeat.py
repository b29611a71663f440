"""A few integers that show what a bot is doing. Its process shares them with the watchdog."""

import mmap
import os
import sys
import tempfile
import time
from collections.abc import Iterator, MutableSequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from .c_library import unshrinkable_file

ROW = 0  # the row of the question that the bot is answering
STARTING_UP = 1  # how many constructors or compilations are under way
PROGRESS = 2  # rises when a constructor or a compilation ends, and with each new import
ANSWERED = 3  # how many requests have been answered
_CELLS = 4
_BYTES = _CELLS * 8  # each is an int64


class Heartbeat:
    """The bot's side of the cells, with a clock that stops during start-up."""

    def __init__(self) -> None:
        self.cells: MutableSequence[int] = [0] * _CELLS
        self._start_up_began = 0.0
        self._start_up_seconds = 0.0
        self._imported: set[str] = set()

    def share(self, path: str) -> None:
        """Keep the cells in the file of a `SharedCells` from now on, and count imports in them."""
        with Path(path).open("r+b") as file:
            self.cells = _mapped(file.fileno())
        with suppress(OSError):  # so that not even a killed parent leaves the file behind
            Path(path).unlink()
        sys.addaudithook(self._on_audit_event)

    def thinking_clock(self) -> float:
        """Give a time in seconds, which stands still during start-up."""
        return time.perf_counter() - self._start_up_seconds

    @contextmanager
    def starting_up(self) -> Iterator[None]:
        """Mark a stretch that does not count as thinking."""
        self.begin_start_up()
        try:
            yield
        finally:
            self.end_start_up()

    def begin_start_up(self) -> None:
        if not self.cells[STARTING_UP]:
            self._start_up_began = time.perf_counter()
        self.cells[STARTING_UP] += 1

    def end_start_up(self) -> None:
        self.cells[PROGRESS] += 1
        self.cells[STARTING_UP] = max(self.cells[STARTING_UP] - 1, 0)
        if not self.cells[STARTING_UP]:
            self._start_up_seconds += time.perf_counter() - self._start_up_began

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Restart the move's time limit at each new import, and notice when numba is loaded."""
        if event == "import" and arguments[0] not in self._imported:
            self._imported.add(arguments[0])
            self.cells[PROGRESS] += 1
            if hasattr(sys.modules.get("numba.core.event"), "register"):
                count_compiling_as_start_up()


HEARTBEAT = Heartbeat()


@cache
def count_compiling_as_start_up() -> None:
    """Stop this process's thinking clock whenever numba compiles, or loads from its cache."""
    from numba.core import event

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            HEARTBEAT.begin_start_up()

        def on_end(self, _: object) -> None:
            HEARTBEAT.end_start_up()

    event.register("numba:compiler_lock", Listener())


class SharedCells:
    """The watchdog's side of one process's cells. That process opens `path` as it starts."""

    def __init__(self) -> None:
        self._descriptor: int | None
        if sys.platform == "linux":
            # If a bot could shorten the file, the next look at the cells would crash this process.
            self._descriptor = unshrinkable_file(b"heartbeat", _BYTES)
            self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"
        else:
            self._descriptor, self.path = tempfile.mkstemp(prefix="ascenseur-")
            os.write(self._descriptor, bytes(_BYTES))
        self.cells = _mapped(self._descriptor)

    def close_file(self) -> None:
        """Give back the file's descriptor, once the bot's process has opened `path`."""
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def close(self) -> None:
        """Let go of the shared memory. The cells keep their last values."""
        self.close_file()
        self.cells = list(self.cells)
        if sys.platform != "linux":
            with suppress(OSError):  # where an open file can be removed, the bot's side did so
                Path(self.path).unlink()


def _mapped(descriptor: int) -> Any:
    return memoryview(mmap.mmap(descriptor, _BYTES)).cast("q")
