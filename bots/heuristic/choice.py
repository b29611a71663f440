"""Choosing the bid or the card with the most expected points, for sixteen views at a time."""

import numpy as np

from ascenseur import Rules
from ascenseur.botkit import (
    LANES,
    Float32s,
    Ints,
    KernelRules,
    Lanes,
    helper,
    in_lanes,
    kernel,
    lanes_at,
    gather,
    pick,
    read_views,
    set_lanes,
)

from .bids import describe_bids
from .cards import describe_cards
from .chances import Chances, outlook_of
from .correction import (
    COUNTED,
    FIRST_FEATURE,
    MOVE,
    MOVES_ROWS,
    SUMS,
    TABLE_FEATURES,
    correction_for,
    kind_of,
    weigh_table,
)
from .groups import Groups, sort_into, unpacked
from .hand import Knowledge, count_hand, surplus_wanted

FEATURES_ROWS = TABLE_FEATURES + (Rules.LONGEST_HAND + 1) * MOVES_ROWS
_WEIGHED_ROWS = Rules.LONGEST_HAND * len(Chances._fields)
_CLOSED = -1e30


@kernel
def choose(
    words: Ints, rules: KernelRules, groups: Groups, known: Knowledge, kept: Float32s
) -> int:
    """Fill in `groups.moves`, and return the number of groups.

    `kept` is `[group, FEATURES_ROWS, LANES]`, or else has one group, which they all write over.
    """
    count = sort_into(groups, words, rules, np.empty(len(groups.moves), np.int64))
    aims = np.empty((2 * known.aims.shape[4], LANES), np.float32)
    weighed = np.empty((_WEIGHED_ROWS, LANES), np.float32)
    sums, chosen = np.empty((SUMS, LANES), np.float32), np.empty((1, LANES), np.float32)
    for group in range(count):
        shape, features = unpacked(groups.shapes[group]), kept[min(group, len(kept) - 1)]
        view = read_views(words, lanes_at(groups.rows, group), rules)
        options = lanes_at(groups.options, group)
        weights, tricks = known.weights[int(shape.is_long)], shape.cards - (shape.before >= 0)
        outlook = outlook_of(view, tricks, shape.has_trumps, surplus_wanted(view, shape.cards))
        first = pick(shape.before < 0, view.hand, options)
        hand = count_hand(view, shape.cards, first, outlook, weights, weighed)
        if shape.before < 0:
            moves = describe_bids(
                view, options, hand, outlook, weights, known, weighed, aims, features
            )
        else:
            moves = describe_cards(
                view, options, shape, hand, outlook, weights, known, weighed, aims, features
            )
        correction = known.correction[
            kind_of(shape.cards, shape.before, rules.players, shape.has_trumps)
        ]
        trust = gather(known.trust, view.hand_size)
        set_lanes(chosen, 0, _best_corrected(features, moves, trust, correction, sums))
        for lane in range(LANES):
            groups.moves[groups.rows[group, lane]] = chosen[0, lane]
    return count


@helper
def _best_corrected(
    features: Float32s, moves: int, trust: Lanes, correction: Float32s, sums: Float32s
) -> Lanes:
    weigh_table(features, correction, sums)
    best, best_move = in_lanes(_CLOSED), in_lanes(0.0)
    for at in range(TABLE_FEATURES, TABLE_FEATURES + moves * MOVES_ROWS, MOVES_ROWS):
        move, points = lanes_at(features, at + MOVE), lanes_at(features, at + COUNTED)
        points += trust * correction_for(features, at + FIRST_FEATURE, correction, sums)
        is_better = (points > best) & (move >= 0.0)
        best, best_move = pick(is_better, points, best), pick(is_better, move, best_move)
    return best_move
