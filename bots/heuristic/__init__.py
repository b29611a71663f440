"""The rule bot: it counts cards, bids for expected points, and plays to land on its bid."""

import inspect

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import BatchBot, Ints, number_between, points_array, unknown

from .blind import choose_blind
from .choice import choose
from .totals import goals
from .weights import FITTED, FITTED_LONG, NAMES


class HeuristicBot(BatchBot):
    """Counts cards, bids for expected points, and plays to land exactly on its bid."""

    # The weights are too many to write out as arguments, but specs and listings go by this.
    __signature__ = inspect.Signature(
        [inspect.Parameter(k, inspect.Parameter.KEYWORD_ONLY, default=v) for k, v in FITTED.items()]
    )

    def __init__(self, **weights: float) -> None:
        for name, value in weights.items():
            if name not in NAMES:
                raise unknown("weight", name, NAMES)
            number_between(name, value, -1e6, 1e6)
        sets = FITTED | weights, FITTED_LONG | weights
        self.weights = np.array([[each[name] for name in NAMES] for each in sets], np.float64)

    def act(self, views: ViewBatch) -> Ints:
        rules = views.rules
        if not (rules.scores_by_hand_size or rules.blind):
            return choose(views.words, views.kernel_rules, self.weights, goals(rules))
        moves, sizes = np.empty(len(views), np.int64), views.hand_size
        for size in np.unique(sizes).tolist():
            moves[sizes == size] = self._choose_with(views[sizes == size], size)
        return moves

    def _choose_with(self, views: ViewBatch, hand_size: int) -> Ints:
        rules = views.rules
        if rules.is_blind(hand_size):
            return choose_blind(views.words, views.kernel_rules, points_array(rules)[hand_size])
        return choose(views.words, views.kernel_rules, self.weights, goals(rules, hand_size))
