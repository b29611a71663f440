"""What a worker is asked to play."""

import math

import attrs

from ..engine.rules import Rules
from ..errors import number_between, unknown
from .entrants import Entrant
from .seating import Seating

DEFAULT_MOVE_TIMEOUT = 60.0
ON_FAULT = ("forfeit", "stop")


@attrs.frozen(kw_only=True)
class Job:
    rules: Rules
    seed: int
    entrants: tuple[Entrant, ...]
    seating: Seating
    move_timeout: float | None = None
    on_fault: str = "forfeit"

    def __attrs_post_init__(self) -> None:
        if self.move_timeout is not None:
            number_between("move_timeout", self.move_timeout, 0, math.inf)
        if self.on_fault not in ON_FAULT:
            raise unknown("on_fault choice", self.on_fault, ON_FAULT)

    @property
    def games_a_block(self) -> int:
        return len(self.seating.replays)

    @property
    def needs_supervision(self) -> bool:
        """Whether its bots must play in a process that can be timed and replaced."""
        return self.move_timeout is not None or not all(e.is_built_in for e in self.entrants)
