"""Kinds of mistake, in a player's words."""

import numpy as np

from ..batch.bits import Ints
from ..batch.rules import points_of
from ..batch.views import ViewBatch

_SITUATIONS = ("leading", "following", "ruffing or discarding")
_AIMS = ("needing tricks", "ducking")
BID_KINDS = ("overbid", "underbid")
KINDS = (*BID_KINDS, *(f"{situation}, {aim}" for situation in _SITUATIONS for aim in _AIMS))


def kinds_of(views: ViewBatch, made: Ints, better: Ints) -> Ints:
    """Places in `KINDS`. A card's kind comes of its position alone."""
    own = (np.arange(len(views)), views.seat)
    trick = views.trick
    led = trick[:, 0, 1] if trick.shape[1] else np.full(len(views), -1)
    situation = np.where(led < 0, 0, np.where(made // 13 == led // 13, 1, 2))
    bid = views.bids[own].clip(0)
    won = views.tricks_won[own]
    now, with_one_more = (
        points_of(views.rules, views.hand_size, bid, np.minimum(won + more, views.hand_size))
        for more in (0, 1)
    )
    # Once a bid is overshot, some scorings pay for more tricks.
    is_ducking = (won >= bid) & (with_one_more <= now)
    return np.where(views.is_bidding, made < better, len(BID_KINDS) + 2 * situation + is_ducking)
