"""How a round's points bear on winning the game.

A seat's chance of the game is a softmax of the totals, over a **spread** that shrinks as the rounds
run out. It is the chance of the highest total, if the points still to come are Gumbel noise.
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
SPREAD_A_ROUND = 0.37  # of a bid's worth: the Gumbel scale with the variance of a round's points
LAST_SPREAD = 0.06  # with no rounds to come, where a single point still counts


@lru_cache(maxsize=256)
def _spreads(rules: Rules) -> Floats:
    """By round, in points."""
    each = bid_worth(rules)[list(rules.hand_sizes)].tolist()
    later = [math.fsum(worth * worth for worth in each[n + 1 :]) for n in range(len(each))]
    by_round: Floats = np.maximum(SPREAD_A_ROUND * np.sqrt(later), LAST_SPREAD * np.array(each))
    return by_round


@helper
def odds_behind(gap: float, spread: float) -> float:
    """The odds of a seat `gap` behind, against the leader's: exp(−gap / spread), by squaring."""
    odds = 1.0 / (1.0 + min(gap / spread, 200.0) / 64)
    for _ in range(6):
        odds *= odds
    return odds


@helper
def chance_of_the_game(totals: Ints | Floats, seat: int, more: float, spread: float) -> float:
    """If `seat` had `more` points."""
    top = totals[seat] + more
    for other in range(len(totals)):
        top = max(top, 1.0 * totals[other] if other != seat else top)
    own = everyone = odds_behind(top - (totals[seat] + more), spread)
    for other in range(len(totals)):
        everyone += odds_behind(top - totals[other], spread) if other != seat else 0.0
    return own / everyone


def spreads_in(views: ViewBatch) -> Floats:
    spreads: Floats = _spreads(views.rules).take(views.round_index, mode="clip")
    return spreads


def chances_after(views: ViewBatch, rows: Ints, scores: Ints | Floats) -> Floats:
    """Of the game, for the seats to act in `views[rows]`, if their rounds end with `scores`."""
    is_last = views.round_index >= len(views.rules.hand_sizes) - 1
    spreads = np.where(is_last, 1e-3, spreads_in(views))  # nothing is left to chance
    return _chances(
        np.ascontiguousarray(views.totals[rows] + scores), views.seat[rows], spreads[rows]
    )


@kernel
def _chances(totals: Ints, seats: Ints, spreads: Floats) -> Floats:
    chances = np.empty(len(seats))
    for row in range(len(seats)):
        chances[row] = chance_of_the_game(totals[row], seats[row], 0.0, spreads[row])
    return chances
