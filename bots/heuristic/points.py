"""From a count of tricks to the points that a hand may expect, under any scoring.

A seat has an aim, which is how many more tricks it does best to take. Usually that is what its bid
still needs. The seat takes exactly its aim, unless the tricks that it cannot avoid are more, or the
tricks that it can take are fewer. Each of those two counts is treated as a bell curve, with the
mean and the variance of the cards' summed chances. That gives the chance of each miss, over or
short.
"""

from functools import lru_cache

import numpy as np

from ascenseur import Rules
from ascenseur.batch.bits import Floats, Ints
from ascenseur.batch.jit import helper
from ascenseur.batch.simd.lanes import (
    Float32s,
    Lanes,
    at_least,
    gather,
    lanes_at,
    set_lanes,
    square_root,
)
from ascenseur.search.scale import standard_scoring

from .count import Count

# An aim's fields: the tricks, their points, and then in pairs what each further trick over and each
# further trick short changes.
AIM, POINTS, OVER, SHORT = range(4)
FURTHEST_MISS = 3

_POINTS_BEFORE_NEARNESS = 64.0  # so that nearness to the bid only settles ties between aims
_LEAST_WIDTH = 1e-3  # of a bell curve


@lru_cache(maxsize=64)
def aims_under(rules: Rules) -> Float32s:
    """Tabulate the aims of a scoring.

    Args:
        rules: The game's rules.

    Returns:
        The aims by `[hand size, bid, won, tricks left, field]`. There is one hand size, unless the
        scoring depends on it, and only the misses at which points change have fields.
    """
    points = standard_scoring(rules).points
    sizes = range(len(points)) if rules.scores_by_hand_size else [len(points) - 1]
    aims = np.array([_aims(points[size], size) for size in sizes])
    changing_fields = np.flatnonzero(aims[..., OVER:].any(axis=(0, 1, 2, 3)))
    misses = changing_fields.max(initial=0) // 2 + 1
    return aims[..., : OVER + 2 * misses].astype(np.float32)


def _aims(points: Floats, size: int) -> Floats:
    """Give the aims in a round of one size, by `[bid, won, tricks left, field]`."""
    # Each of these runs along an axis of its own. `more` is a number of further tricks.
    side = len(points)
    bid, won, left, more = np.ogrid[:side, :side, :side, :side]
    needed = bid - won
    in_reach = (more <= left) & (won + more <= size)
    paid = points[bid, np.minimum(won + more, size)]
    liking = np.where(in_reach, _POINTS_BEFORE_NEARNESS * paid - abs(more - needed), -np.inf)

    # The tricks needed are the aim if no total up to one beyond them pays better. Far more tricks
    # may pay better still, but a whole long hand is out of reach.
    paid_up_to_there = np.where(in_reach & (more <= needed + 1), paid, paid.min())
    pays_best = paid == paid_up_to_there.max(axis=3, keepdims=True)
    is_needed = in_reach & (more == needed)
    aim = np.where(is_needed & pays_best, np.inf, liking).argmax(axis=3, keepdims=True)

    def points_at(tricks: Ints) -> Floats:
        paid: Floats = points[bid, np.minimum(won + tricks.clip(0, left), size)]
        return paid

    fields = [aim, points_at(aim)]
    for miss in range(1, FURTHEST_MISS + 1):
        fields.append(points_at(aim + miss) - points_at(aim + miss - 1))
        fields.append(points_at(aim - miss) - points_at(aim - miss + 1))
    return np.concatenate(fields, axis=3)


@helper
def fetch_aim(
    aims: Float32s, size: Lanes, bid: Lanes, won: Lanes, left: int, aim: Float32s
) -> None:
    """Fill `aim[field]` for each lane, from the table that `aims_under` gives."""
    sizes, side, _, _, fields = aims.shape
    size_index = size * (sizes > 1)
    first = (((size_index * side + bid) * side + won) * side + left) * fields
    for field in range(fields):
        set_lanes(aim, field, gather(aims, first + field))


@helper
def expected_points(count: Count, aim: Float32s, spread: float, doubt: float) -> Lanes:
    """Give the aim's points, plus what each trick over or short changes, times its chance."""
    least_width = count.least_variance * abs(spread) + abs(doubt) + _LEAST_WIDTH
    most_width = count.most_variance * abs(spread) + abs(doubt) + _LEAST_WIDTH
    over = count.least - lanes_at(aim, AIM)
    short = lanes_at(aim, AIM) - count.most
    points = lanes_at(aim, POINTS)
    misses = (len(aim) - OVER) // 2
    for miss in range(misses):
        goes_over = _smooth_step(over - (miss + 0.5), least_width)
        falls_short = _smooth_step(short - (miss + 0.5), most_width)
        if miss == FURTHEST_MISS - 1:
            # The last change goes on for every further trick, or a hopeless bid would look cheap.
            goes_over += at_least(over - misses, 0.0)
            falls_short += at_least(short - misses, 0.0)
        if_over = lanes_at(aim, OVER + 2 * miss)
        if_short = lanes_at(aim, SHORT + 2 * miss)
        points += goes_over * if_over + falls_short * if_short
    return points


@helper
def _smooth_step(distance: Lanes, width: Lanes) -> Lanes:
    """Rise from 0 to 1 as `distance` passes 0, like the area under a bell curve."""
    # Every processor rounds a square root alike, which is not so of an exponential.
    return 0.5 + 0.5 * distance / square_root(distance * distance + width)
