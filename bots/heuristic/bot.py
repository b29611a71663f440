"""The bot's parameters, and which weights and kernel its rules call for."""

import inspect
from functools import lru_cache

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import BatchBot, Floats, Ints, number_between, points_array, unknown

from .blind import choose_blind
from .choice import choose
from .totals import goals
from .weights import ADJUSTED_FOR, ADJUSTMENTS, FITTED, FITTED_LONG, NAMES


@lru_cache(maxsize=256)
def _prepared(rules: Rules) -> tuple[list[str], Floats | None]:
    """The adjustments that apply, and the goals, if all hand sizes are played alike."""
    adjusted = [rule for rule, applies in ADJUSTED_FOR.items() if applies(rules)]
    return adjusted, None if rules.scores_by_hand_size or rules.blind else goals(rules)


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
        self.adjustments = {
            rule: np.array([0.0 if name in weights else added[name] for name in NAMES])
            for rule, added in ADJUSTMENTS.items()
        }

    def act(self, views: ViewBatch) -> Ints:
        adjusted, usual_goals = _prepared(views.rules)
        weights = self.weights
        for rule in adjusted:
            weights = weights + self.adjustments[rule]
        if usual_goals is not None:
            return choose(views.words, views.kernel_rules, weights, usual_goals)
        moves, sizes = np.empty(len(views), np.int64), views.hand_size
        for size in np.unique(sizes).tolist():
            moves[sizes == size] = self._choose_with(views[sizes == size], size, weights)
        return moves

    def _choose_with(self, views: ViewBatch, hand_size: int, weights: Floats) -> Ints:
        rules = views.rules
        if rules.is_blind(hand_size):
            return choose_blind(views.words, views.kernel_rules, points_array(rules)[hand_size])
        return choose(views.words, views.kernel_rules, weights, goals(rules, hand_size))
