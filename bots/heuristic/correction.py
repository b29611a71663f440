"""What a count of tricks leaves out: timing, exits, and the opponents' bids.

Each kind of decision has a small fitted correction, in made bids. It is a network with one hidden
layer: a weighted sum of a move's features, plus sixteen ReLU units, which are more such sums that
count only when they are positive. A change to the features, or to their order, needs a new fit.
"""

from pathlib import Path

import numpy as np

from ascenseur.batch.jit import helper
from ascenseur.batch.simd.lanes import Float32s, Lanes, at_least, in_lanes, lanes_at, set_lanes

TABLE_FEATURES = 20
MOVE_FEATURES = 20
SUMS = 16

# A decision's rows start with the table's features. Then each move has `ROWS_PER_MOVE` rows: its
# number, or −1 if it is not open; its points by the count; and its features.
MOVE, COUNTED, FIRST_FEATURE = range(3)
ROWS_PER_MOVE = FIRST_FEATURE + MOVE_FEATURES

# One kind's weights are by `[sum, weight]`. The last sum is the one that always counts. Each sum
# has weights for the table's features and for the move's features, and last its own output weight.
_OWN_WEIGHT = TABLE_FEATURES + MOVE_FEATURES
SHAPE = (SUMS + 1, _OWN_WEIGHT + 1)
SHIPPED = Path(__file__).with_name("correction.npy")

# Hands are classed by their length. The index is the cards in hand, and longer hands take the last.
_BID_CLASS = np.array([0, 0, 1, 2, 3, 3, 4, 4, 5, 5, 5, 6])
_PLAY_CLASS = np.array([0, 0, 0, 1, 2, 3, 3, 4, 4, 4, 4, 5])
_BID_CLASSES = 7
_PLAY_CLASSES = 6
_PLACES = 3  # in a trick: first, in the middle, or last
KINDS = 2 * (_BID_CLASSES + _PLACES * _PLAY_CLASSES)  # without trumps and with them


@helper
def kind_of(cards: int, before: int, players: int, has_trumps: bool) -> int:
    """Say which correction applies. `before` is the cards in the trick, or −1 for a bid."""
    length = min(cards, len(_BID_CLASS) - 1)
    place = (before > 0) + (before == players - 1)
    as_a_card = _BID_CLASSES + _PLACES * _PLAY_CLASS[length] + place
    kind: int = _BID_CLASS[length] if before < 0 else as_a_card
    return 2 * kind + has_trumps


@helper
def weigh_table(features: Float32s, weights: Float32s, sums: Float32s) -> None:
    """Fill `sums` with the table's part of each sum, which is the same for every move."""
    for first in range(0, SUMS, 4):
        set_lanes(sums, first, _four_sums(features, 0, TABLE_FEATURES, weights, first, 0))


@helper
def correction_for(features: Float32s, at: int, weights: Float32s, sums: Float32s) -> Lanes:
    """Give the correction for the move whose features start at `at`, after `weigh_table`."""
    total = in_lanes(0.0)
    for feature in range(MOVE_FEATURES):
        total += lanes_at(features, at + feature) * weights[SUMS, TABLE_FEATURES + feature]
    for first in range(0, SUMS, 4):
        moves_parts = _four_sums(features, at, MOVE_FEATURES, weights, first, TABLE_FEATURES)
        for offset in range(4):
            if_positive = at_least(lanes_at(sums, first + offset) + moves_parts[offset], 0.0)
            total += if_positive * weights[first + offset, _OWN_WEIGHT]
    return total


@helper
def _four_sums(
    features: Float32s, at: int, count: int, weights: Float32s, first_sum: int, first_weight: int
) -> tuple[Lanes, ...]:
    """Weigh `count` features from `at`, for four neighbouring sums."""
    # Four sums at once share each load of a feature, and their additions can run in parallel.
    first = second = third = fourth = in_lanes(0.0)
    for index in range(count):
        feature = lanes_at(features, at + index)
        first += feature * weights[first_sum, first_weight + index]
        second += feature * weights[first_sum + 1, first_weight + index]
        third += feature * weights[first_sum + 2, first_weight + index]
        fourth += feature * weights[first_sum + 3, first_weight + index]
    return first, second, third, fourth
