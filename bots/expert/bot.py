"""The network's choice, or a search that starts from it."""

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import FULL_DECK, BatchBot, Inference, Ints, Search, whole_number

from ..montecarlo import MonteCarloBot
from .features import stake
from .network import Network, shipped
from .policy import Policy

_TRUST = 1.25  # stakes, in the sum over samples, that one unit of the network's logits is worth
_BID_TRUST = 5.0  # a search seldom finds a better bid
_WIDEST_GAP = 5.0  # a move whose logit is further behind the best is not searched


def was_trained_for(rules: Rules) -> bool:
    """The network's inputs say nothing of other rules, so `montecarlo` plays those."""
    return 3 <= rules.players <= 7 and not rules.variations and not rules.scores_by_hand_size


class ExpertBot(BatchBot):
    """A network trained by self-play. With samples, it searches on top of the network."""

    def __init__(self, samples: int = 0, weights: str = "") -> None:
        self.policy = Policy(Network.load(weights) if weights else shipped())
        self.search = None
        if whole_number("samples", samples, 0):
            inference = Inference(self.policy.likelihood, from_cards=True)
            self.search = Search(
                rollout=self.policy, samples=samples, objective="margin", inference=inference
            )

    def act(self, views: ViewBatch) -> Ints:
        if not was_trained_for(views.rules):
            return MonteCarloBot().act(views)
        if self.search is None:
            return self.policy.act(views)
        gaps, moves = self.policy.gaps(views)
        rows, choices = np.nonzero(gaps < _WIDEST_GAP)
        head_start = np.full((len(views), FULL_DECK), -np.inf)
        trust = np.where(views.is_bidding, _BID_TRUST, _TRUST) * stake(views.rules)
        head_start[rows, moves[rows, choices]] = -trust[rows] * gaps[rows, choices]
        return self.search.best_moves(views, head_start)
