"""Sorting a batch into groups of sixteen like decisions, which are then made together."""

from typing import NamedTuple

import numpy as np

from ascenseur import Rules
from ascenseur.botkit import (
    LANES,
    Ints,
    KernelRules,
    distinct_cards,
    helper,
    is_bidding,
    kernel,
    lowest_bit,
    popcount,
    sensible_bids,
    spot_at,
)

from ..blind import blind_bid
from .weights import LONGEST_USUAL_HAND

_LIKENESSES = (Rules.LONGEST_HAND + 1) << 10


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


@helper
def unpacked(likeness: int) -> Likeness:
    before = (likeness >> 2 & 7) - (likeness >> 5 & 31 == 0)
    return Likeness(
        likeness >> 10, likeness >> 5 & 31, before, likeness & 2 != 0, likeness & 1 != 0
    )


@kernel
def grouped(words: Ints, rules: KernelRules, points: Ints) -> Groups:
    count, most = words.shape[1], min(words.shape[1], words.shape[1] // LANES + 4096)
    moves, likenesses = np.empty(count, np.int64), np.empty(most, np.int64)
    rows, options = np.empty(most * LANES, np.int64), np.empty(most * LANES, np.int64)
    next_lanes, groups = np.zeros(_LIKENESSES, np.int32), 0  # by likeness
    for row in range(count):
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
            lane = next_lanes[likeness]
            if lane % LANES == 0:
                lane, likenesses[groups] = groups * LANES, likeness
                for spare in range(lane, lane + LANES):
                    rows[spare], options[spare] = row, choices
                groups += 1
            rows[lane], options[lane], next_lanes[likeness] = row, choices, lane + 1
    shape = groups, LANES
    return Groups(
        moves,
        rows[: groups * LANES].reshape(shape),
        options[: groups * LANES].reshape(shape),
        likenesses[:groups],
    )
