"""What a seat's moves gained over a baseline's, without the luck of the cards.

Value both moves at each decision, with the baseline playing on. Summed over a round, the
differences have the mean of the seat's points less the baseline's (the performance difference
lemma). Each is averaged over the deals that the seat could not tell apart, which removes the luck.
"""

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.rules import points_array
from ..batch.views import ViewBatch
from .chains import deals_around
from .inference import Likelihood
from .judge import everyone, gains_on
from .race import ordered_sum
from .rollouts import slices

_DEALS_AT_ONCE = 262_144
_POSITIONS_AT_ONCE = 2_048


def advantages(
    truth: RoundBatch,
    made: Ints,
    instead: Ints,
    table: BatchPlayer,
    likelihood: Likelihood,
    keys: Ints,
    samples: int,
) -> Floats:
    """The points of the moves `made` in `truth`, less those of the baseline's moves `instead`.

    `table` plays on in every seat, and `likelihood` says how the opponents have moved so far.
    """
    gains = np.zeros(len(truth))
    views = truth.views()
    telling = np.flatnonzero((made != instead) & ~_are_settled(views))
    for part in slices(len(telling), min(max(_DEALS_AT_ONCE // samples, 1), _POSITIONS_AT_ONCE)):
        rows = telling[part]
        deals = deals_around(truth.only(rows), likelihood, keys[rows], samples)
        by_deal = gains_on(deals, everyone(table), views[rows], made[rows], instead[rows])
        gains[rows] = ordered_sum(by_deal) / samples
    return gains


def _are_settled(views: ViewBatch) -> NDArray[np.bool_]:
    """Whether the seat scores the same however many of the remaining tricks it takes."""
    own = np.arange(len(views)), views.seat
    points = points_array(views.rules)[views.hand_size, views.bids[own].clip(0)]
    more = np.arange(points.shape[1]) - views.tricks_won[own][:, None]
    is_possible = (more >= 0) & (more <= bit_matrix(views.hand).sum(axis=1, keepdims=True))
    changes = is_possible & (points != points[more == 0][:, None])
    are_settled: NDArray[np.bool_] = ~views.is_bidding & ~changes.any(axis=1)
    return are_settled
