"""How a round's points bear on winning the game.

A seat's chance of winning the game is a softmax of the totals. Its temperature, here called the
**spread**, shrinks as the rounds run out. The softmax is exactly the chance of ending with the
highest total, if the points still to come are Gumbel noise.
"""

import math
from functools import lru_cache

import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.jit import helper, kernel
from ..batch.views import ViewBatch
from ..engine.rules import Rules
from .scale import bid_worth

GOALS = ("points", "win")
SPREAD_PER_ROUND = 0.37  # of a bid's worth: the Gumbel scale with the variance of a round's points
LAST_SPREAD = 0.06  # with no rounds to come, where a single point still counts
_NO_SPREAD = 1e-3  # once the game is over
_HOPELESS = 200.0  # a gap of more than this many spreads counts as this many
_SQUARINGS = 6


@lru_cache(maxsize=256)
def _spreads(rules: Rules) -> Floats:
    """Give the spread after each round, in points."""
    worths = bid_worth(rules)[list(rules.hand_sizes)].tolist()
    later = [math.fsum(worth * worth for worth in worths[n + 1 :]) for n in range(len(worths))]
    by_round: Floats = np.maximum(SPREAD_PER_ROUND * np.sqrt(later), LAST_SPREAD * np.array(worths))
    return by_round


@helper
def odds_behind(gap: float, spread: float) -> float:
    """Give the odds of a seat that is `gap` behind the leader: about exp(−gap / spread)."""
    # A library's exponential would round differently between processors, so this squares instead.
    odds = 1.0 / (1.0 + min(gap / spread, _HOPELESS) / (1 << _SQUARINGS))
    for _ in range(_SQUARINGS):
        odds *= odds
    return odds


@helper
def chance_of_the_game(totals: Ints | Floats, seat: int, more: float, spread: float) -> float:
    """Give the chance that `seat` wins from `totals`, if it had `more` points."""
    top = totals[seat] + more
    for other in range(len(totals)):
        if other != seat:
            top = max(top, float(totals[other]))
    own = odds_behind(top - (totals[seat] + more), spread)
    everyone = own
    for other in range(len(totals)):
        if other != seat:
            everyone += odds_behind(top - totals[other], spread)
    return own / everyone


def spreads_in(views: ViewBatch) -> Floats:
    """Give the spread for each row's round."""
    spreads: Floats = _spreads(views.rules).take(views.round_index, mode="clip")
    return spreads


def chances_after(views: ViewBatch, rows: Ints, scores: Ints | Floats) -> Floats:
    """Give the chance of the game for the seats of `views[rows]`, after these `scores`."""
    is_last = views.round_index >= len(views.rules.hand_sizes) - 1
    spreads = np.where(is_last, _NO_SPREAD, spreads_in(views))
    totals = np.ascontiguousarray(views.totals[rows] + scores)
    return _chances(totals, views.seat[rows], spreads[rows])


@kernel
def _chances(totals: Ints, seats: Ints, spreads: Floats) -> Floats:
    chances = np.empty(len(seats))
    for row in range(len(seats)):
        chances[row] = chance_of_the_game(totals[row], seats[row], 0.0, spreads[row])
    return chances
