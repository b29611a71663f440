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
    bit_matrix,
    legal_moves_of,
    moves_like,
    sensible_moves,
    standard_scoring,
    truth_value,
)

from .one_card import can_calculate, one_card_bids

# To replace the rollout bot's own move, another must lead by so many standard errors, and by so
# many standard points besides in the sum over the samples.
_EVIDENCE, _HEAD_START = 1.2, 10.0
_BID_RANGE = 2  # bids further from the rollout bot's are not tried
_POOL = 4  # deals drawn for each one that is played out


class MonteCarloBot(BatchBot):
    """Samples deals that explain the others' moves, and plays each candidate out on them.

    samples: the most deals to try a move on
    rollout: the bot that plays on in every seat
    objective: margin (its points less the others' mean), points, or win
    inference: whether to favour the deals that explain the others' moves
    """

    skips_forced_moves = True

    def __init__(
        self,
        samples: int = 200,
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
            inference=Inference(moves_like(player), pool=_POOL, from_cards=True)
            if infers
            else None,
            evidence=_EVIDENCE,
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
        units = standard_scoring(views.rules).units[views.hand_size, None]
        head_start = (distance == 0) * _HEAD_START * units
        head_start[views.is_bidding[:, None] & (distance > _BID_RANGE)] = -np.inf
        return self.search.best_moves(views, head_start)
