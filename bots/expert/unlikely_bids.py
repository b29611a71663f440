"""Bidding when the hook bars the one natural bid, so that every legal bid is unlikely to be made.

The network's values are good to about a twentieth of a made bid. Two unlikely bids differ by no
more than that, so its choice among them would be noise, and could fall on any bid at all. But the
chance of a total falls away on both sides of the likeliest one. So the bid to make is next to the
barred one, and the network need only say on which side.
"""

from functools import lru_cache

import numpy as np

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import Float32s, Floats, Ints, standard_scoring, without_hook

from .decisions import CHOICES, Decisions, decisions_in
from .forward import judge
from .network import Network

_UNLIKELY = 0.3  # the chance of making the best legal bid, below which its choice is not trusted
_HANDICAP = 0.3  # in made bids, which is more than any unlikely bid is worth
_OWN_POINTS = 1  # among the network's forecasts


def settle_unlikely_bids(
    network: Network, views: ViewBatch, asked: Decisions, worth: Float32s, forecasts: Float32s
) -> None:
    """Where the only likely bid is barred, lower the worth of all bids but its two neighbours.

    Args:
        network: The network that judged the positions.
        views: The positions.
        asked: The decisions among them, as the network took them.
        worth: Its values by `[view, choice]`, which are changed in place.
        forecasts: Its forecasts, by decision.
    """
    if not asked.is_bid.any():
        return
    sizes = views.hand_size[asked.rows]
    is_hooked = asked.is_bid & (views.legal[asked.rows] != (2 << sizes) - 1)
    chances = forecasts[:, _OWN_POINTS] - _worth_of_a_miss(views.rules)[sizes]
    rows = asked.rows[is_hooked & (chances < _UNLIKELY)]
    if not len(rows):
        return
    natural = _natural_bids(network, views[rows])
    is_barred = views.legal[rows] >> natural & 1 == 0
    is_far = abs(np.arange(CHOICES) - natural[:, None]) > 1
    worth[rows] -= np.float32(_HANDICAP) * (is_far & is_barred[:, None])


def _natural_bids(network: Network, views: ViewBatch) -> Ints:
    """Give the bids that the network would make if there were no hook."""
    asked = decisions_in(without_hook(views), network.tells, None)
    worth, _ = judge(network.layers, asked)
    bids: Ints = worth.argmax(axis=1)
    return bids


@lru_cache(maxsize=256)
def _worth_of_a_miss(rules: Rules) -> Floats:
    """Give, by hand size, what missing an ordinary bid by a trick scores, in made bids."""
    scoring = standard_scoring(rules)
    misses = np.zeros(len(scoring.points))
    for size in range(1, len(misses)):
        bid, points = min(size // rules.players, size - 1), scoring.points[size]
        misses[size] = (points[bid, bid + 1] + points[bid + 1, bid]) / 2
    return misses / scoring.bid_worth
