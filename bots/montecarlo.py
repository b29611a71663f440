"""The search bot, which tries each move on sampled deals.

For each decision it deals the hidden cards many times, favouring the deals that explain the
others' moves. On every deal it makes each candidate move, and lets a rollout bot finish the round
in all the seats. The rollout bot's own move gets a head start, so another replaces it only on
clear evidence. `ascenseur.search.rollouts` does the search itself. Bids in one-card rounds need
no search, since they can be calculated.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascenseur import ViewBatch, load_bot
from ascenseur.batch.bits import Floats, Ints, bit_matrix
from ascenseur.batch.player import BatchBot, as_batch_player, legal_moves_of
from ascenseur.engine.cards import FULL_DECK
from ascenseur.errors import truth_value
from ascenseur.search.choices import sensible_moves
from ascenseur.search.inference import Inference, moves_like
from ascenseur.search.rollouts import Search
from ascenseur.search.scale import standard_scoring

from .one_card import can_calculate, one_card_bids

# To replace the rollout bot's own move, another must lead by `_EVIDENCE` standard errors, and by
# `_HEAD_START` standard points besides in the sum over the samples.
_EVIDENCE = 1.2
_HEAD_START = 10.0
_BID_RANGE = 2  # bids further from the rollout bot's are not tried
_POOL = 4  # deals drawn for each one that is played out
_OUT_OF_RANGE = 2 * FULL_DECK  # further than any two moves are from each other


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
        weighing = None
        if truth_value("inference", inference):
            # Deals should explain the others' cards, as well as their bids.
            weighing = Inference(moves_like(player), pool=_POOL, from_cards=True)
        self.search = Search(
            rollout=player,
            samples=samples,
            objective=objective,
            inference=weighing,
            evidence=_EVIDENCE,
        )

    def act(self, views: ViewBatch) -> Ints:
        is_calculated = self._is_calculated(views)
        moves = np.empty(len(views), np.int64)
        if is_calculated.any():
            moves[is_calculated] = one_card_bids(views[is_calculated])
        if not is_calculated.all():
            searched = views[~is_calculated]
            moves[~is_calculated] = self.search.best_moves(searched, self._head_start(searched))
        return moves

    def _is_calculated(self, views: ViewBatch) -> NDArray[np.bool_]:
        """Say which rows are one-card bids that need no search."""
        # The calculation is for points, and not for the chance of the game.
        if self.search.objective == "win" or not can_calculate(views.rules):
            return np.zeros(len(views), np.bool_)
        is_one_card_bid: NDArray[np.bool_] = views.is_bidding & (views.hand_size == 1)
        return is_one_card_bid

    def _head_start(self, views: ViewBatch) -> Floats:
        """Give each move's head start by `[row, move]`, which is −inf for one not to try."""
        own_moves = legal_moves_of(self.search.rollout, views)
        distance = np.abs(np.arange(FULL_DECK) - own_moves[:, None])
        is_sensible = bit_matrix(sensible_moves(views))
        distance = np.where(is_sensible, distance, _OUT_OF_RANGE)
        # If the rollout bot's bid is not sensible, the nearest sensible bid takes its place. Every
        # legal card is sensible, so in card play the distance only marks the rollout bot's card.
        distance -= distance.min(axis=1, keepdims=True)

        points_per_unit = standard_scoring(views.rules).units[views.hand_size, None]
        head_start = np.where(distance == 0, _HEAD_START * points_per_unit, 0.0)
        is_far_bid = views.is_bidding[:, None] & (distance > _BID_RANGE)
        head_start[is_far_bid] = -np.inf
        return head_start
