"""Who plays whom, and under what rules."""

import attrs
import numpy as np

from ..engine.rules import Rules
from ..errors import unknown
from ..players.loading import is_built_in
from ..workers.jobs import checked_timeout
from .entrants import Entrant
from .games import GameBatch
from .seating import Seating

ON_FAULT = ("forfeit", "stop")


@attrs.frozen(kw_only=True)
class Contest:
    rules: Rules
    seed: int
    entrants: tuple[Entrant, ...]
    seating: Seating
    move_timeout: float | None = None
    on_fault: str = "forfeit"
    is_stored: bool = False

    def __attrs_post_init__(self) -> None:
        checked_timeout(self.move_timeout)
        if self.on_fault not in ON_FAULT:
            raise unknown("on_fault choice", self.on_fault, ON_FAULT)

    @property
    def games_a_block(self) -> int:
        return len(self.seating.replays)

    def blank(self, blocks: range) -> GameBatch:
        lineups = self.seating.lineups(np.arange(blocks.start, blocks.stop))
        return GameBatch.blank(self.rules, self.seed, blocks, lineups, len(self.entrants))

    @property
    def needs_supervision(self) -> bool:
        """Whether its bots must play in a process that can be timed and replaced."""
        return self.move_timeout is not None or not all(is_built_in(e.bot) for e in self.entrants)
