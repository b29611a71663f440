"""What a count of tricks leaves out: timing, exits, and the opponents' bids.

Each kind of decision has a small fitted correction, in made bids. It is a weighted sum of a move's
features, plus sixteen more such sums that count only when they are positive. A change to the
features, or to their order, needs a new fit.
"""

from pathlib import Path

import numpy as np

from ascenseur.botkit import Float32s, Lanes, at_least, helper, in_lanes, lanes_at, set_lanes

TABLE_FEATURES, MOVE_FEATURES, SUMS = 20, 20, 16
# A decision's features start with the table's. Each move's follow, after its number and its count's
# points. The number is −1 if it is not open.
MOVE, COUNTED, FIRST_FEATURE, MOVES_ROWS = 0, 1, 2, 2 + MOVE_FEATURES
# `[kind, sum, weight]`: the table's features, the move's, and last the sum's own weight.
SHAPE = SUMS + 1, TABLE_FEATURES + MOVE_FEATURES + 1
SHIPPED = Path(__file__).with_name("correction.npy")

# By the cards in hand, the last for any more.
_BID_KINDS = np.array([0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 6])
_PLAY_KINDS = np.array([0, 0, 0, 1, 2, 3, 3, 4, 4, 4, 4, 5])
KINDS = 2 * (7 + 3 * 6)


@helper
def kind_of(cards: int, before: int, players: int, has_trumps: bool) -> int:
    """`before` is the number of cards in the trick, or −1 for a bid."""
    length, place = min(cards, len(_BID_KINDS) - 1), (before > 0) + (before == players - 1)
    kind: int = _BID_KINDS[length] if before < 0 else 7 + 3 * _PLAY_KINDS[length] + place
    return 2 * kind + has_trumps


@helper
def weigh_table(features: Float32s, weights: Float32s, sums: Float32s) -> None:
    for first in range(0, SUMS, 4):
        set_lanes(sums, first, _four_sums(features, 0, TABLE_FEATURES, weights, first, 0))


@helper
def correction_for(features: Float32s, at: int, weights: Float32s, sums: Float32s) -> Lanes:
    """For the move whose features start at `at`."""
    total = in_lanes(0.0)
    for feature in range(MOVE_FEATURES):
        total += lanes_at(features, at + feature) * weights[SUMS, TABLE_FEATURES + feature]
    for first in range(0, SUMS, 4):
        four = _four_sums(features, at, MOVE_FEATURES, weights, first, TABLE_FEATURES)
        for n in range(4):
            each = at_least(lanes_at(sums, first + n) + four[n], 0.0)
            total += each * weights[first + n, TABLE_FEATURES + MOVE_FEATURES]
    return total


@helper
def _four_sums(
    features: Float32s, at: int, count: int, weights: Float32s, first: int, column: int
) -> tuple[Lanes, ...]:
    """Together they share the reading of each feature, and no addition waits for the last."""
    a = b = c = d = in_lanes(0.0)
    for index in range(count):
        feature, by = lanes_at(features, at + index), column + index
        a, b = a + feature * weights[first, by], b + feature * weights[first + 1, by]
        c, d = c + feature * weights[first + 2, by], d + feature * weights[first + 3, by]
    return a, b, c, d
