"""Scorings made comparable.

Multiplying every score by a positive number, or adding a number to all of them, leaves the same
game. So a bot that has constants in points reads the **standard** form of the scoring, which is
the same for all such rescalings.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, read_only
from ..batch.rules import points_array
from ..engine.rules import Rules
from ..engine.scoring import SCORINGS

_LEAST_SHARE = 1 / 8  # a bid is taken to be worth at least this share of a round's range of points
_SMALL_BID = 3


class StandardScoring(NamedTuple):
    """The scoring at the scale and the offset of the named scoring that it is most like."""

    points: Floats  # [hand size, bid, tricks]
    bid_worth: Floats  # [hand size], in standard points
    units: Floats  # [hand size]: how many of the rules' own points make one standard point


@lru_cache(maxsize=256)
def bid_worth(rules: Rules) -> Floats:
    """Give by hand size what making an ordinary bid is worth, which makes scorings comparable."""
    by_size = [_worth(table, size, rules.players) for size, table in enumerate(points_array(rules))]
    return read_only(np.array(by_size))


@lru_cache(maxsize=256)
def standard_scoring(rules: Rules) -> StandardScoring:
    """Give the standard form of the scoring in `rules`. A named scoring is already standard."""
    own = points_array(rules)
    points = np.zeros(own.shape)
    units = np.ones(len(own))
    for size in range(1, len(own)):
        # A scoring that ignores the hand size must get one standard form for all sizes. The
        # game's largest hand shows the most of its table, so that is where it is matched.
        judged_at = size if rules.scores_by_hand_size else max(rules.hand_sizes)
        named = _most_like(own[size], judged_at, rules.players)
        ours, theirs = (_worth(table, judged_at, rules.players) for table in (own[size], named))
        # The score at [0, 1], for a bid of 0 that took a trick, is the origin of each scale.
        # The product is exact and the quotient rounds once, so every scale gives the same bits.
        points[size] = (own[size] - own[size, 0, 1]) * theirs / ours + named[0, 1]
        units[size] = ours / theirs
    by_size = np.array([_worth(table, size, rules.players) for size, table in enumerate(points)])
    return StandardScoring(*map(read_only, (points, by_size, units)))


def in_standard_points(rules: Rules, hand_sizes: Ints, scores: Ints) -> Floats:
    """Convert `scores[row, sample, seat]`, to the same bits at every scale."""
    standard = standard_scoring(rules)
    sizes = hand_sizes[:, None, None]
    in_bids = (scores - points_array(rules)[sizes, 0, 1]) / bid_worth(rules)[sizes]
    points: Floats = in_bids * standard.bid_worth[sizes] + standard.points[sizes, 0, 1]
    return points


def _worth(points: NDArray[Any], size: int, players: int) -> float:
    """Measure how much more an average bid pays made than missed, from `points[bid, tricks]`."""
    if not size:
        return 1.0
    bid = min(size // players, size - 1)
    made = points[bid, bid] + points[bid + 1, bid + 1]
    missed = points[bid, bid + 1] + points[bid + 1, bid]
    # Some scorings hardly care whether that bid is made, so their whole range counts too.
    least = np.ptp(points[: size + 1, : size + 1]) * _LEAST_SHARE
    return float(max(abs(made - missed) / 2, least)) or 1.0


def _most_like(points: Ints, size: int, players: int) -> Ints:
    """Find the named scoring whose shape is nearest, for the small bids most often made."""
    side = min(size, _SMALL_BID) + 1

    def shape(table: Ints) -> Floats:
        in_bids: Floats = (table[:side, :side] - table[0, 1]) / _worth(table, size, players)
        return in_bids

    wanted = shape(points)
    return min(_named_tables(), key=lambda table: np.abs(shape(table) - wanted).cumsum()[-1])


@lru_cache(maxsize=1)
def _named_tables() -> list[Ints]:
    return [points_array(Rules(scoring=name))[-1] for name in SCORINGS]
