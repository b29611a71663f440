"""The bot's parameters, and which weights its rules call for."""

import inspect
from functools import cache

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Ints
from ascenseur.batch.player import BatchBot
from ascenseur.batch.rules import KernelRules
from ascenseur.batch.simd.instructions import LANES
from ascenseur.batch.simd.lanes import Float32s
from ascenseur.errors import number_between, unknown
from ascenseur.search.scale import standard_scoring

from ..scorings import pays_to_make_bids
from . import correction
from .choice import FEATURE_ROWS, choose, unsorted_groups
from .moves import Knowledge
from .points import aims_under
from .weights import ADJUSTED_FOR, ADJUSTMENTS, FITTED, FITTED_LONG, NAMES

_DEFAULTS = FITTED | {"correction": 1.0}
_LARGEST_WEIGHT = 1e6


class HeuristicBot(BatchBot):
    """Counts cards, bids for expected points, and plays to land exactly on its bid.

    correction: how far to trust the correction learned from expert; 0 turns it off
    bid_try: a higher value bids more boldly
    spoil: the points that it would give to upset an opponent's bid
    """

    skips_forced_moves = True

    # The weights are too many to write out as arguments, so specs and listings read this signature.
    __signature__ = inspect.Signature(
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in _DEFAULTS.items()
        ]
    )

    def __init__(self, **weights: float) -> None:
        for name, value in weights.items():
            if name not in _DEFAULTS:
                raise unknown("weight", name, _DEFAULTS)
            number_between(name, value, -_LARGEST_WEIGHT, _LARGEST_WEIGHT)
        usual_and_long = (FITTED | weights, FITTED_LONG | weights)
        self.weights = np.array(
            [[values[name] for name in NAMES] for values in usual_and_long], np.float64
        )
        # A weight that the user has set is not adjusted for house rules.
        self.adjustments = {
            rule: np.array([0.0 if name in weights else added[name] for name in NAMES])
            for rule, added in ADJUSTMENTS.items()
        }
        self.correction = _shipped_correction()
        self.trust = weights.get("correction", 1.0)
        self._prepared: tuple[Rules, KernelRules, Knowledge] | None = None  # for the last batch

    def act(self, views: ViewBatch) -> Ints:
        prepared = self._prepared  # read once, since another thread may replace it
        if prepared is None or prepared[0] is not views.rules:
            prepared = (views.rules, views.kernel_rules, self.knowledge(views.rules))
            self._prepared = prepared
        _, kernel_rules, known = prepared
        groups = unsorted_groups(views)
        features = np.empty((1, FEATURE_ROWS, LANES), np.float32)
        choose(views.words, kernel_rules, groups, known, features)
        return groups.moves

    def knowledge(self, rules: Rules) -> Knowledge:
        """Put together what the bot's kernel needs.

        Args:
            rules: The game's rules.

        Returns:
            The weights as adjusted for those rules, the correction, and the scoring's aims.
        """
        weights = self.weights
        for rule, applies in ADJUSTED_FOR.items():
            if applies(rules):
                weights = weights + self.adjustments[rule]
        bid_worth = standard_scoring(rules).bid_worth
        # The correction was fitted where it pays to make one's bid, and is not trusted elsewhere.
        trust = np.where(pays_to_make_bids(rules), self.trust * bid_worth, 0.0)
        # By hand size, `trust` turns the correction from made bids into points, and `1 / bid_worth`
        # turns points back.
        parts = (weights, self.correction, trust, 1 / bid_worth, aims_under(rules))
        return Knowledge._make(np.ascontiguousarray(part, np.float32) for part in parts)


@cache
def _shipped_correction() -> Float32s:
    weights: Float32s = np.load(correction.SHIPPED).astype(np.float32)
    return weights
