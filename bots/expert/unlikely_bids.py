"""Bidding when the hook bars the one natural bid, so that every legal bid is unlikely to be made.

The network's values are good to about a twentieth of a made bid. Two unlikely bids differ by no
more than that, so its choice among them would be noise, and could fall on any bid at all. But the
chance of a total falls away on both sides of the likeliest one. So the bid to make is next to the
barred one, and the network need only say on which side.
"""

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import Float32s, without_hook

from .decisions import CHOICES, decisions_in
from .forward import judge
from .network import Network

_CLEAR_LEAD = 0.4  # in made bids: a bid that leads all others by so much is the one natural bid
_HANDICAP = 0.3  # in made bids, which is more than an unlikely bid is worth


def settle_unlikely_bids(network: Network, views: ViewBatch, worth: Float32s) -> None:
    """Where the one natural bid is barred, lower the worth of all bids but its two neighbours.

    Args:
        network: The network that judged the positions.
        views: The positions.
        worth: Its values by `[view, choice]`, which are changed in place.
    """
    every_bid = (2 << views.hand_size) - 1
    has_choice = views.hand_size > 1
    rows = np.flatnonzero(views.is_bidding & has_choice & (views.legal != every_bid))
    if not len(rows):
        return
    unhooked = decisions_in(without_hook(views[rows]), network.tells, None)
    unhooked_worth, _ = judge(network.layers, unhooked)
    natural = unhooked_worth.argmax(axis=1)
    second, first = np.sort(unhooked_worth, axis=1)[:, -2:].T
    is_barred = views.legal[rows] >> natural & 1 == 0
    are_all_unlikely = is_barred & (first - second > _CLEAR_LEAD)
    is_far = abs(np.arange(CHOICES) - natural[:, None]) > 1
    worth[rows] -= np.float32(_HANDICAP) * (is_far & are_all_unlikely[:, None])
