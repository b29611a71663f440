"""Sorting a batch into groups of sixteen like decisions, which are then made together."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import (
    LANES,
    Ints,
    KernelRules,
    choices_in,
    helper,
    is_bidding,
    lowest_bit,
    pick,
    popcount,
    read_view,
    set_lanes,
    standard_scoring,
)

from ..blind import settle_blind_bids
from .weights import LONGEST_USUAL_HAND

_SHAPES = (Rules.LONGEST_HAND + 1) << 10
_MOST_PART_FULL = 5_500  # groups: one for each shape that the rules allow


class DecisionShape(NamedTuple):
    """What a group's rows share. As a number, its fields have 5, 5, 3, 1 and 1 bits."""

    cards: int  # in hand
    options: int  # among the cards; 0 for a bid
    before: int  # the cards in the trick; −1 for a bid
    has_trumps: bool
    is_long: bool


class Groups(NamedTuple):
    moves: Ints  # [row]: a mask of its choices, and once sorted the lowest of them
    rows: Ints  # [group, LANES], in which the first row fills any spare lanes
    options: Ints  # [group, LANES]: masks of the moves to weigh
    shapes: Ints  # [group]
    next_lanes: NDArray[np.int32]  # [shape]: where its next row goes, counted through the groups


@helper
def unpacked(shape: int) -> DecisionShape:
    before = (shape >> 2 & 7) - (shape >> 5 & 31 == 0)
    return DecisionShape(shape >> 10, shape >> 5 & 31, before, shape & 2 != 0, shape & 1 != 0)


def groups_for(views: ViewBatch) -> Groups:
    """Yet to be sorted."""
    choices = choices_in(views)
    if views.rules.blind:
        points = standard_scoring(views.rules).points
        settle_blind_bids(views.words, views.kernel_rules, points, choices)
    most = min(len(choices), len(choices) // LANES + _MOST_PART_FULL)
    lanes, shapes = np.empty((2, most, LANES), np.int64), np.empty(most, np.int64)
    return Groups(choices, lanes[0], lanes[1], shapes, np.zeros(_SHAPES, np.int32))


@helper
def sort_into(groups: Groups, words: Ints, rules: KernelRules, open_rows: Ints) -> int:
    """Returns the number of groups. `open_rows` is scratch, as long as the batch."""
    moves, rows, options, shapes, next_lanes = groups
    count = used = 0
    for index in range(len(moves)):  # with no branch, which would often be mispredicted
        open_rows[count] = index
        count += popcount(moves[index]) > 1
    for index in range(count):
        row: Any = np.uint64(open_rows[index])  # unsigned skips the check for −1
        view, choices = read_view(words, row, rules), moves[row]
        shape = pick(is_bidding(view), 0, popcount(choices) << 5 | view.trick_size << 2)
        shape |= popcount(view.hand) << 10 | (view.trump >= 0) << 1
        shape |= view.hand_size > LONGEST_USUAL_HAND
        group, lane = next_lanes[shape] >> 4, next_lanes[shape] & LANES - 1
        if lane == 0:
            group, shapes[used], used = used, shape, used + 1
            set_lanes(rows, group, row)
            set_lanes(options, group, choices)
        rows[np.uint64(group), lane], options[np.uint64(group), lane] = row, choices
        next_lanes[shape] = group * LANES + lane + 1
    for index in range(len(moves)):
        moves[index] = lowest_bit(moves[index])
    return used
