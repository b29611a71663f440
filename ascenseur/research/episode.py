"""One game, action by action, for the environments that play a single table."""

from typing import Any

import attrs
import numpy as np
from gymnasium import spaces

from ..batch.views import ViewBatch
from ..engine.game import totals_after
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.scoring import MAX_HAND
from ..engine.view import View
from ..errors import AscenseurError, as_whole
from .batch_env import illegal_action
from .encoding import ACTIONS, FIRST_BID, OBSERVATION_SIZE, action_mask, encode


def observation_space() -> Any:
    return spaces.Dict(
        observation=spaces.Box(0, MAX_HAND, (OBSERVATION_SIZE,), np.int8),
        action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
    )


@attrs.define
class Episode:
    rules: Rules
    seed: int
    block: int
    position: Round = attrs.Factory(
        lambda self: Round.deal(self.rules, self.seed, block=self.block), takes_self=True
    )

    def view(self, seat: int) -> View:
        return self.position.view(seat, self.seed, block=self.block)

    def observe(self, seat: int) -> dict[str, Any]:
        views = ViewBatch.from_views([self.view(seat)])
        return {
            "observation": encode(views)[0],
            "action_mask": action_mask(views)[0].astype(np.int8),
        }

    def move_of(self, action: Any) -> int:
        """The bid or card that a legal action stands for."""
        seat = self.position.to_act
        if seat is None:
            raise AscenseurError("the game is over; call reset() first")
        view = self.view(seat)
        number = as_whole(action[()] if isinstance(action, np.ndarray) else action)
        move = None if number is None else number - FIRST_BID * bool(view.legal_bids)
        if move is None or move not in (view.legal_bids or view.legal_cards):
            raise illegal_action(ViewBatch.from_views([view]), action if number is None else number)
        return move

    def make(self, move: int) -> Round | None:
        """Make a move. If that ends a round, return it, and deal the next if there is one."""
        finished = self.position = self.position.after([move])
        if not finished.is_over:
            return None
        if (index := finished.round_index + 1) < len(self.rules.hand_sizes):
            totals = totals_after([finished], self.rules.players)
            self.position = Round.deal(
                self.rules, self.seed, index, block=self.block, totals=totals
            )
        return finished
