"""The early network as a player, and as a model of other players."""

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Floats, Ints
from ascenseur.batch.player import BatchBot
from ascenseur.engine.cards import FULL_DECK
from ascenseur.search.scale import standard_scoring

from ..policy import likelihood_of
from .features import FEWEST_PLAYERS, MOST_PLAYERS, Int8s, small_bid_worth
from .network import EarlyNetwork, decisions_in

_TEMPERATURE = 1.5  # opponents are taken to be this much less decided than the network
_TRUST = 1.25  # made bids, summed over samples, that one unit of the network's logits is worth
_BID_TRUST = 5.0  # a search seldom finds a better bid
_WIDEST_GAP = 5.0  # a move whose logit is further behind the best is not searched


class EarlyPolicy(BatchBot):
    """The early network's first choice, and its opinion of other moves, as `Policy` has them."""

    def __init__(self, network: EarlyNetwork) -> None:
        self.network = network

    def knows(self, rules: Rules) -> bool:
        """Say whether the network can play under `rules`. Its inputs omit the house rules."""
        is_usual_table = FEWEST_PLAYERS <= rules.players <= MOST_PLAYERS
        return is_usual_table and not rules.variations and not rules.scores_by_hand_size

    def act(self, views: ViewBatch) -> Ints:
        gaps, moves = self._gaps(views)
        best: Ints = moves[np.arange(len(moves)), gaps.argmin(axis=1)].astype(np.int64)
        return best

    def head_start(self, views: ViewBatch) -> Floats:
        """Give the head starts that `Search.best_moves` takes."""
        gaps, moves = self._gaps(views)
        rows, choices = np.nonzero(gaps < _WIDEST_GAP)
        start = np.full((len(views), FULL_DECK), -np.inf)
        trust = np.where(views.is_bidding, _BID_TRUST, _TRUST) * small_bid_worth(views.rules)
        trust *= standard_scoring(views.rules).units[views.hand_size]
        start[rows, moves[rows, choices]] = -trust[rows] * gaps[rows, choices]
        return start

    def likelihood(self, views: ViewBatch, made: Ints) -> Floats:
        """Say for `Inference` how likely a good player was to make each move in `made`."""
        gaps, moves = self._gaps(views)
        return likelihood_of(made, moves, gaps * (1 / _TEMPERATURE))

    def _gaps(self, views: ViewBatch) -> tuple[Floats, Int8s]:
        """Give how far each choice's logit trails the best, or inf if illegal, and its move."""
        asked = decisions_in(views, self.network.belief_weights)
        logits = np.zeros(asked.moves.shape, np.float32)
        logits[asked.rows] = self.network.logits(asked)
        logits[asked.moves < 0] = -np.inf
        return logits.max(axis=1, keepdims=True) - logits, asked.moves
