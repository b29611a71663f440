"""Showing how far a library call has come, if it turns out to be long."""

import sys
import time

FIRST_LINE_SECONDS = 3.0
_SECONDS_BETWEEN_LINES = 10.0


class ProgressLines:
    """Prints a line to standard error now and then. That suits a terminal, a notebook and a log.

    Args:
        unit: What is being counted, in the plural.
        wanted: How many there will be.
    """

    def __init__(self, unit: str, wanted: int) -> None:
        self._unit = unit
        self._wanted = wanted
        self._done = 0
        self._started = time.monotonic()
        self._next_line = self._started + FIRST_LINE_SECONDS

    def add(self, count: int) -> None:
        """Take note that `count` more are done."""
        self.reach(self._done + count)

    def reach(self, done: int) -> None:
        """Take note that so many are `done` in all."""
        self._done = done
        now = time.monotonic()
        if now >= self._next_line and self._done < self._wanted:
            seconds = now - self._started
            line = f"{self._done:,} of {self._wanted:,} {self._unit}, after {seconds:.0f} s"
            print(line, file=sys.stderr, flush=True)
            self._next_line = now + _SECONDS_BETWEEN_LINES
