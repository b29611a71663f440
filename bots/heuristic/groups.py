"""Sorting a batch into groups of sixteen like decisions, which are then made together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules
from ascenseur.botkit import (
    LANES,
    Ints,
    KernelRules,
    distinct_cards,
    helper,
    is_bidding,
    lowest_bit,
    popcount,
    sensible_bids,
    set_lanes,
    spot_at,
)

from ..blind import blind_bid
from .weights import LONGEST_USUAL_HAND

_LIKENESSES = (Rules.LONGEST_HAND + 1) << 10
_MOST_PART_FULL = 5_500  # groups: one for each likeness that the rules allow


class Likeness(NamedTuple):
    """What a group's rows share. As a number, its fields have 5, 5, 3, 1 and 1 bits."""

    cards: int  # in hand
    options: int  # among the cards; 0 for a bid
    before: int  # the cards in the trick; −1 for a bid
    has_trumps: bool
    is_long: bool


class Groups(NamedTuple):
    moves: Ints  # [row]: already made where there is nothing to weigh
    rows: Ints  # [group, LANES], in which the first row fills any spare lanes
    options: Ints  # [group, LANES]: masks of the moves to weigh
    likenesses: Ints  # [group]
    next_lanes: NDArray[np.int32]  # [likeness]: where its next row goes, counted through the groups


@helper
def unpacked(likeness: int) -> Likeness:
    before = (likeness >> 2 & 7) - (likeness >> 5 & 31 == 0)
    return Likeness(
        likeness >> 10, likeness >> 5 & 31, before, likeness & 2 != 0, likeness & 1 != 0
    )


def blank_groups(count: int) -> Groups:
    """With room for any `count` views."""
    most = min(count, count // LANES + _MOST_PART_FULL)
    rows, options = np.empty((2, most, LANES), np.int64)
    moves, likenesses = np.empty(count, np.int64), np.empty(most, np.int64)
    return Groups(moves, rows, options, likenesses, np.zeros(_LIKENESSES, np.int32))


@helper
def sort_into(groups: Groups, words: Ints, rules: KernelRules, points: Ints) -> int:
    """Returns the number of groups."""
    moves, rows, options, likenesses, next_lanes = groups
    used = 0
    for row in range(len(moves)):
        spot = spot_at(words, row, rules)
        choices = distinct_cards(spot)
        likeness = popcount(choices) << 5 | spot.trick_size << 2
        if is_bidding(spot):
            scoring, likeness = points[spot.hand_size], 0
            choices = sensible_bids(spot, scoring) if spot.hand else 1 << blind_bid(spot, scoring)
        moves[row] = lowest_bit(choices)
        if choices & choices - 1:
            likeness |= popcount(spot.hand) << 10 | (spot.trump >= 0) << 1
            likeness |= spot.hand_size > LONGEST_USUAL_HAND
            group, lane = divmod(next_lanes[likeness], LANES)
            if lane == 0:
                group, likenesses[used], used = used, likeness, used + 1
                set_lanes(rows, group, row)
                set_lanes(options, group, choices)
            rows[group, lane], options[group, lane] = row, choices
            next_lanes[likeness] = group * LANES + lane + 1
    return used
