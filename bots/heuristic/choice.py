"""Choosing the bid or the card with the most expected points, for sixteen views at a time.

Lanes cannot branch apart, so a batch is first sorted into groups of decisions with the same shape:
as many cards in hand, as many options, and the same place in the trick. Each group is then counted,
described and corrected in one pass. A row with only one choice joins no group.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Ints, lowest_bit, pick, popcount
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import KernelView, is_bidding, read_view, read_views
from ascenseur.batch.rules import KernelRules
from ascenseur.batch.simd.instructions import LANES
from ascenseur.batch.simd.lanes import Float32s, Lanes, gather, in_lanes, lanes_at, set_lanes
from ascenseur.search.choices import choices_in
from ascenseur.search.scale import standard_scoring

from ..one_card import settle_blind_bids
from .correction import (
    COUNTED,
    FIRST_FEATURE,
    MOVE,
    ROWS_PER_MOVE,
    SUMS,
    TABLE_FEATURES,
    correction_for,
    kind_of,
    weigh_table,
)
from .count import ROWS_PER_CARD, count_hand, outlook_of, surplus_wanted
from .moves import DecisionShape, Knowledge, describe_bids, describe_cards
from .weights import LONGEST_USUAL_HAND

FEATURE_ROWS = TABLE_FEATURES + (Rules.LONGEST_HAND + 1) * ROWS_PER_MOVE
_WEIGHED_ROWS = Rules.LONGEST_HAND * ROWS_PER_CARD
_WORSE_THAN_ANY = -1e30

# A `DecisionShape` as a number. From the lowest bit it has `is_long`, `has_trumps`, three bits for
# the cards in the trick, five for the options, and then the cards in hand.
_IS_LONG = 0b01
_HAS_TRUMPS = 0b10
_BEFORE_AT = 2
_BEFORE_MASK = 0b111
_OPTIONS_AT = 5
_OPTIONS_MASK = 0b11111
_CARDS_AT = 10
_SHAPE_NUMBERS = (Rules.LONGEST_HAND + 1) << _CARDS_AT
_MOST_PART_FULL = 5_500  # groups that are not full: at most one for each possible shape
_LANE_BITS = LANES.bit_length() - 1


class Groups(NamedTuple):
    """A batch's rows, in groups of sixteen with the same shape."""

    moves: Ints  # [row]: at first a mask of its choices, and in the end its move
    rows: Ints  # [group, LANES], in which the first row fills any spare lanes
    options: Ints  # [group, LANES]: masks of the moves to weigh
    shapes: Ints  # [group]
    next_lanes: NDArray[np.int32]  # [shape]: where its next row goes, counted through the groups


def unsorted_groups(views: ViewBatch) -> Groups:
    """Find each row's choices, and make room for the groups that `choose` sorts them into."""
    choices = choices_in(views)
    if views.rules.blind:
        points = standard_scoring(views.rules).points
        settle_blind_bids(views.words, views.kernel_rules, points, choices)
    most_groups = min(len(choices), len(choices) // LANES + _MOST_PART_FULL)
    lanes = np.empty((2, most_groups, LANES), np.int64)
    shapes = np.empty(most_groups, np.int64)
    return Groups(choices, lanes[0], lanes[1], shapes, np.zeros(_SHAPE_NUMBERS, np.int32))


@kernel
def choose(
    words: Ints, rules: KernelRules, groups: Groups, known: Knowledge, all_features: Float32s
) -> int:
    """Make every row's decision.

    Args:
        words: The positions.
        rules: Their rules.
        groups: From `unsorted_groups`. They are sorted, and their `moves` are filled in.
        known: The weights, the correction and the aims.
        all_features: An output: the features, by `[group, FEATURE_ROWS, LANES]`. If it has room
            for only one group, every group overwrites that one.

    Returns:
        The number of groups.
    """
    group_count = _sort_into(groups, words, rules, np.empty(len(groups.moves), np.int64))
    aims = np.empty((2 * known.aims.shape[4], LANES), np.float32)  # if a trick is lost, and if won
    weighed = np.empty((_WEIGHED_ROWS, LANES), np.float32)
    sums = np.empty((SUMS, LANES), np.float32)
    chosen = np.empty((1, LANES), np.float32)
    for group in range(group_count):
        shape = shape_of(groups.shapes[group])
        is_bid = shape.before < 0
        features = all_features[min(group, len(all_features) - 1)]
        view = read_views(words, lanes_at(groups.rows, group), rules)
        options = lanes_at(groups.options, group)
        weights = known.weights[int(shape.is_long)]

        tricks = pick(is_bid, shape.cards, shape.cards - 1)
        outlook = outlook_of(view, tricks, shape.has_trumps, surplus_wanted(view, shape.cards))
        weighed_first = pick(is_bid, view.hand, options)
        hand = count_hand(view, shape.cards, weighed_first, outlook, weights, weighed)
        if is_bid:
            moves = describe_bids(
                view, options, hand, outlook, weights, known, weighed, aims, features
            )
        else:
            moves = describe_cards(
                view, options, shape, hand, outlook, weights, known, weighed, aims, features
            )

        kind = kind_of(shape.cards, shape.before, rules.players, shape.has_trumps)
        trust = gather(known.trust, view.hand_size)
        set_lanes(chosen, 0, _best_corrected(features, moves, trust, known.correction[kind], sums))
        for lane in range(LANES):
            groups.moves[groups.rows[group, lane]] = chosen[0, lane]
    return group_count


@helper
def _best_corrected(
    features: Float32s, moves: int, trust: Lanes, correction: Float32s, sums: Float32s
) -> Lanes:
    """Give the open move that has the most points, once they are corrected."""
    weigh_table(features, correction, sums)
    most_points = in_lanes(_WORSE_THAN_ANY)
    best_move = in_lanes(0.0)
    for at in range(TABLE_FEATURES, TABLE_FEATURES + moves * ROWS_PER_MOVE, ROWS_PER_MOVE):
        move = lanes_at(features, at + MOVE)
        points = lanes_at(features, at + COUNTED)
        points += trust * correction_for(features, at + FIRST_FEATURE, correction, sums)
        is_better = (points > most_points) & (move >= 0.0)
        most_points = pick(is_better, points, most_points)
        best_move = pick(is_better, move, best_move)
    return best_move


@helper
def _shape_number(view: KernelView, choices: int) -> int:
    for_a_card = (popcount(choices) << _OPTIONS_AT) | (view.trick_size << _BEFORE_AT)
    return (
        (popcount(view.hand) << _CARDS_AT)
        | pick(is_bidding(view), 0, for_a_card)
        | pick(view.trump >= 0, _HAS_TRUMPS, 0)
        | pick(view.hand_size > LONGEST_USUAL_HAND, _IS_LONG, 0)
    )


@helper
def shape_of(number: int) -> DecisionShape:
    """Unpack one of `Groups.shapes`."""
    options = (number >> _OPTIONS_AT) & _OPTIONS_MASK
    return DecisionShape(
        cards=number >> _CARDS_AT,
        options=options,
        before=pick(options == 0, -1, (number >> _BEFORE_AT) & _BEFORE_MASK),
        has_trumps=number & _HAS_TRUMPS != 0,
        is_long=number & _IS_LONG != 0,
    )


@helper
def _sort_into(groups: Groups, words: Ints, rules: KernelRules, open_rows: Ints) -> int:
    """Sort the rows, and give the number of groups. `open_rows` is scratch space."""
    moves, rows, options, shapes, next_lanes = groups
    open_count = 0
    for index in range(len(moves)):  # with no branch, which would often be mispredicted
        open_rows[open_count] = index
        open_count += popcount(moves[index]) > 1

    group_count = 0
    for index in range(open_count):
        row: Any = np.uint64(open_rows[index])  # unsigned skips the check for −1
        choices = moves[row]
        shape = _shape_number(read_view(words, row, rules), choices)
        group = next_lanes[shape] >> _LANE_BITS
        lane = next_lanes[shape] & (LANES - 1)
        if lane == 0:  # this shape has no group with room, so start one
            group = group_count
            group_count += 1
            shapes[group] = shape
            set_lanes(rows, group, row)
            set_lanes(options, group, choices)
        rows[np.uint64(group), lane] = row
        options[np.uint64(group), lane] = choices
        next_lanes[shape] = group * LANES + lane + 1

    for index in range(len(moves)):  # which settles the rows that have only one choice
        moves[index] = lowest_bit(moves[index])
    return group_count
