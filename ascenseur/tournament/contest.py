"""Who plays whom, and under what rules."""

import attrs
import numpy as np

from ..engine.rules import Rules
from ..errors import unknown
from ..players.loading import is_built_in
from ..runtime.client import BotPool
from ..runtime.jobs import DEFAULT_MOVE_TIMEOUT, Limits, Notify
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
    limits: Limits = attrs.Factory(Limits)
    on_fault: str = "forfeit"
    is_stored: bool = False

    def __attrs_post_init__(self) -> None:
        if self.on_fault not in ON_FAULT:
            raise unknown("on_fault choice", self.on_fault, ON_FAULT)

    @property
    def games_a_block(self) -> int:
        return len(self.seating.replays)

    def blank(self, blocks: range) -> GameBatch:
        lineups = self.seating.lineups(np.arange(blocks.start, blocks.stop))
        return GameBatch.blank(self.rules, self.seed, blocks, lineups, len(self.entrants))

    @property
    def users_bots(self) -> list[int]:
        """The seated entrants that are not built in."""
        return [n for n in self.seating.entrants if not is_built_in(self.entrants[n].bot)]

    def pool(self, apart: bool, printed: Notify, again: bool = False) -> BotPool:
        timeout = self.limits.move_timeout or DEFAULT_MOVE_TIMEOUT
        return BotPool(timeout, self.limits.memory_limit, apart=apart, printed=printed, again=again)
