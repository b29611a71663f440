"""What child processes run, where, and within what limits."""

import math
import os
import sys
from collections.abc import Callable
from typing import Any, Protocol

import attrs

from ..errors import number_between

DEFAULT_MOVE_TIMEOUT = 60.0

Notify = Callable[[Any], None]


class Job(Protocol):
    """It, its orders and their answers must all be picklable."""

    def start(self, notify: Notify) -> Callable[[Any], Any]:
        """What answers the orders. A notice reaches the caller at once, as does an error."""


@attrs.frozen
class Workplace:
    """A child's folder, and where it imports from."""

    folder: str = attrs.Factory(os.getcwd)
    import_path: list[str] = attrs.Factory(lambda: list(map(str, sys.path)))


@attrs.frozen
class Limits:
    move_timeout: float | None = None  # seconds
    memory_limit: float | None = None  # megabytes

    def __attrs_post_init__(self) -> None:
        for name, limit in attrs.asdict(self).items():
            if limit is not None:
                number_between(name, limit, 0, math.inf)
