"""The search bot."""

from typing import Any

import numpy as np

from ascenseur import ViewBatch, load_bot
from ascenseur.botkit import (
    FULL_DECK,
    BatchBot,
    Inference,
    Ints,
    Search,
    as_batch_player,
    bids_like,
    bit_matrix,
    legal_moves_of,
    sensible_moves,
    truth_value,
)

from .one_card import can_calculate, one_card_bids

# The rollout bot's own move starts this many points ahead in the sum over samples, so that it is
# dropped only on evidence. Bids further than `_BID_RANGE` from its own are not tried.
_HEAD_START = 40.0
_BID_RANGE = 2


class MonteCarloBot(BatchBot):
    """Samples the unseen cards, and plays every candidate move out on the same samples."""

    def __init__(
        self,
        samples: int = 320,
        rollout: Any = "heuristic",
        objective: str = "margin",
        inference: bool = True,
    ) -> None:
        player = as_batch_player(load_bot(rollout))
        infers = truth_value("inference", inference)
        self.search = Search(
            rollout=player,
            samples=samples,
            objective=objective,
            inference=Inference(bids_like(player), pool=3) if infers else None,
        )

    def act(self, views: ViewBatch) -> Ints:
        calculated = views.is_bidding & (views.hand_size == 1) & can_calculate(views.rules)
        calculated &= self.search.objective != "win"  # the calculation is for points
        moves = np.empty(len(views), np.int64)
        if calculated.any():
            moves[calculated] = one_card_bids(views[calculated])
        if not calculated.all():
            moves[~calculated] = self._searched(views[~calculated])
        return moves

    def _searched(self, views: ViewBatch) -> Ints:
        own = legal_moves_of(self.search.rollout, views)[:, None]
        is_sensible = bit_matrix(sensible_moves(views))
        distance = np.where(is_sensible, np.abs(np.arange(FULL_DECK) - own), 2 * FULL_DECK)
        distance -= distance.min(axis=1, keepdims=True)
        head_start = np.where(distance == 0, _HEAD_START, 0.0)
        head_start[views.is_bidding[:, None] & (distance > _BID_RANGE)] = -np.inf
        return self.search.best_moves(views, head_start)
