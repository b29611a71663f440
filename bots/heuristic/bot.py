"""The bot's parameters, and which weights its rules call for."""

import inspect
from functools import cache

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import (
    LANES,
    BatchBot,
    Float32s,
    Ints,
    KernelRules,
    number_between,
    standard_scoring,
    unknown,
)

from ..scorings import pays_to_make_bids
from . import correction
from .aims import aims_under
from .choice import FEATURES_ROWS, choose
from .groups import groups_for
from .hand import Knowledge
from .weights import ADJUSTED_FOR, ADJUSTMENTS, FITTED, FITTED_LONG, NAMES

_DEFAULTS = FITTED | {"correction": 1.0}


class HeuristicBot(BatchBot):
    """Counts cards, bids for expected points, and plays to land exactly on its bid.

    correction: how far to trust the correction learned from expert; 0 turns it off
    bid_try: a higher value bids more boldly
    spoil: the points that it would give to upset an opponent's bid
    """

    skips_forced_moves = True

    # The weights are too many to write out as arguments, but specs and listings go by this.
    __signature__ = inspect.Signature(
        [
            inspect.Parameter(k, inspect.Parameter.KEYWORD_ONLY, default=v)
            for k, v in (_DEFAULTS | {"finesse": None}).items()
        ]
    )

    def __init__(self, *, finesse: float | None = None, **weights: float) -> None:
        if finesse is not None:  # the released name of `correction`
            weights["correction"] = number_between("finesse", finesse, -1e6, 1e6)
        for name, value in weights.items():
            if name not in _DEFAULTS:
                raise unknown("weight", name, _DEFAULTS)
            number_between(name, value, -1e6, 1e6)
        sets = FITTED | weights, FITTED_LONG | weights
        self.weights = np.array([[each[name] for name in NAMES] for each in sets], np.float64)
        self.adjustments = {
            rule: np.array([0.0 if name in weights else added[name] for name in NAMES])
            for rule, added in ADJUSTMENTS.items()
        }
        self.correction, self.trust = _shipped_correction(), weights.get("correction", 1.0)
        self._last: tuple[Rules, KernelRules, Knowledge] | None = None

    def act(self, views: ViewBatch) -> Ints:
        last = self._last
        if last is None or last[0] is not views.rules:
            last = self._last = views.rules, views.kernel_rules, self.knowledge(views.rules)
        groups, features = groups_for(views), np.empty((1, FEATURES_ROWS, LANES), np.float32)
        choose(views.words, last[1], groups, last[2], features)
        return groups.moves

    def knowledge(self, rules: Rules) -> Knowledge:
        added = (self.adjustments[rule] for rule, applies in ADJUSTED_FOR.items() if applies(rules))
        worth = standard_scoring(rules).bid_worth
        trust = self.trust * worth * pays_to_make_bids(rules)
        parts = sum(added, self.weights), self.correction, trust, 1 / worth, aims_under(rules)
        return Knowledge._make(np.ascontiguousarray(part, np.float32) for part in parts)


@cache
def _shipped_correction() -> Float32s:
    weights: Float32s = np.load(correction.SHIPPED).astype(np.float32)
    return weights
