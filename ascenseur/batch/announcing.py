"""Telling the user that kernels are being compiled, and how far that has come.

This is apart from `kernel_cache.py` so that a plain bot's process can import it without numba.
"""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

_SECONDS_BETWEEN_LINES = 3.0


class KernelRequest(NamedTuple):
    """A kernel that is about to be compiled, as plain data."""

    module: str
    name: str
    argument_types: list[Any]


class _Announcer:
    """Prints a line when the first kernel is compiled, and a count every few seconds after."""

    def __init__(self) -> None:
        self._kernels = 0
        self._last_line_at = 0.0

    def __call__(self, request: KernelRequest) -> None:
        if not self._kernels:
            self._say("Compiling for this machine; later runs will start at once.")
        elif time.monotonic() - self._last_line_at > _SECONDS_BETWEEN_LINES:
            self._say(f"  {self._kernels} compiled so far...")
        self._kernels += 1

    def _say(self, line: str) -> None:
        print(line, file=sys.stderr)
        self._last_line_at = time.monotonic()


# Only the last announcer is called, as each kernel begins to compile. A child process appends an
# announcer that tells its parent.
announcers: list[Callable[[KernelRequest], None]] = [_Announcer()]
