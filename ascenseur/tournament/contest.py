"""Who plays whom, and under what rules."""

from typing import Any

import attrs
import numpy as np

from ..engine.rules import Rules
from ..errors import unknown
from ..players.loading import is_built_in
from ..runtime.client import BotPool
from ..runtime.watchdog import DEFAULT_MOVE_TIMEOUT, Limits
from .entrants import Entrant
from .games import GameBatch
from .seating import Seating

ON_FAULT = ("forfeit", "stop")


@attrs.frozen(kw_only=True)
class Contest:
    """All that a referee needs in order to play any block of a run."""

    rules: Rules
    seed: int
    entrants: tuple[Entrant, ...]
    seating: Seating
    limits: Limits = attrs.Factory(Limits)
    on_fault: str = "forfeit"
    is_stored: bool = False

    def __attrs_post_init__(self) -> None:
        if self.on_fault not in ON_FAULT:
            raise unknown("on_fault choice", self.on_fault, ON_FAULT)

    @property
    def games_a_block(self) -> int:
        return len(self.seating.replays)

    @property
    def users_bots(self) -> list[int]:
        """The seated entrants that are not built in."""
        return [n for n in self.seating.entrants if not is_built_in(self.entrants[n].bot)]

    @property
    def has_confined_entrants(self) -> bool:
        return any(self.entrants[number].is_confined for number in self.seating.entrants)

    def blank(self, blocks: range) -> GameBatch:
        """Give the games of `blocks`, with their line-ups but no moves yet."""
        lineups = self.seating.lineups(np.arange(blocks.start, blocks.stop))
        return GameBatch.blank(self.rules, self.seed, blocks, lineups, len(self.entrants))

    def pool(self, **options: Any) -> BotPool:
        """Give a `BotPool` with this contest's limits, and any other `options` of that class."""
        timeout = self.limits.move_timeout or DEFAULT_MOVE_TIMEOUT
        return BotPool(timeout, self.limits.memory_limit, **options)
