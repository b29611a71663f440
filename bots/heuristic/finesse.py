"""What a count of tricks leaves out: timing, exits, and the opponents' bids.

Each kind of decision has a small fitted correction, in stakes. It is a weighted sum of a move's
notes, plus sixteen more such sums that count only when they are positive. A change to the
notes, or to their order, needs a new fit.
"""

from pathlib import Path

import numpy as np

from ascenseur.botkit import Float32s, Lanes, at_least, helper, lanes_at, set_lanes

TABLE_NOTES, MOVE_NOTES, SUMS = 20, 20, 16
# A decision's notes start with the table's. Each move's follow, after its number and its count's
# points. The number is −1 if it is not open.
MOVE, COUNTED, NOTED, MOVES_ROWS = 0, 1, 2, 2 + MOVE_NOTES
# `[kind, sum, weight]`: the table's notes, the move's, and last the sum's own weight.
SHAPE = SUMS + 1, TABLE_NOTES + MOVE_NOTES + 1
SHIPPED = Path(__file__).with_name("finesse.npy")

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
def weigh_table(notes: Float32s, weights: Float32s, sums: Float32s) -> None:
    for index in range(SUMS):
        set_lanes(sums, index, _weighed(notes, 0, TABLE_NOTES, weights[index]))


@helper
def correction(notes: Float32s, at: int, weights: Float32s, sums: Float32s) -> Lanes:
    """For the move whose notes start at `at`."""
    total = _weighed(notes, at, MOVE_NOTES, weights[SUMS, TABLE_NOTES:])
    for index in range(SUMS):
        each = lanes_at(sums, index) + _weighed(notes, at, MOVE_NOTES, weights[index, TABLE_NOTES:])
        total += at_least(each, 0.0) * weights[index, TABLE_NOTES + MOVE_NOTES]
    return total


@helper
def _weighed(notes: Float32s, at: int, count: int, weights: Float32s) -> Lanes:
    """In two halves, so that each addition need not wait for the last."""
    even, odd = lanes_at(notes, at) * weights[0], lanes_at(notes, at + 1) * weights[1]
    for index in range(2, count, 2):
        even += lanes_at(notes, at + index) * weights[index]
        odd += lanes_at(notes, at + index + 1) * weights[index + 1]
    return even + odd
