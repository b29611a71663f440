"""Uniform deals where all that is known of the other hands is the suits that they lack.

Seats with a known void are dealt first. A forward pass counts the ways in which the first j of
them can take so many cards of each suit. Each sample then walks those counts backwards to choose
every such seat's split between the suits, and draws the cards themselves at random. The other
seats can hold anything, so they draw from what is left, and the rest is the stock.

A split, or a sum of splits, is a word with a byte a suit.
"""

import math

import numpy as np

from ..batch.bits import Floats, Ints, byte, in_byte, popcount, suit_mask
from ..batch.draws import any_bit, any_cards, draw, fraction
from ..batch.jit import helper, kernel
from ..batch.layout import cards_hidden, hidden_cards, read_view
from ..batch.rules import KernelRules, is_blind

_CHOOSE = np.array([[math.comb(n, k) for k in range(14)] for n in range(14)], np.float64)
_STATES = 14**3  # the fourth suit's count follows from the total
_MAX_SPLITS = 14**2  # a seat with a void holds three suits at most
_SIGNS = 0x80808080


@helper
def _state(taken: int) -> int:
    return (byte(taken, 0) * 14 + byte(taken, 1)) * 14 + byte(taken, 2)


@helper
def _fits(split: int, available: int) -> bool:
    return (available - split) & _SIGNS == 0


@helper
def _ways(split: int, available: int) -> float:
    ways = 1.0
    for suit in range(4):
        ways *= _CHOOSE[byte(available, suit), byte(split, suit)]
    return ways


@helper
def _list_splits(held: int, voids: int, unseen: int, splits: Ints) -> int:
    """Fill `splits` with each way to hold `held` cards outside `voids`; return how many."""
    for suit in range(4):
        unseen &= ~in_byte(-(voids >> suit & 1), suit)
    found = 0
    for clubs in range(min(held, byte(unseen, 0)) + 1):
        for diamonds in range(min(held - clubs, byte(unseen, 1)) + 1):
            for hearts in range(min(held - clubs - diamonds, byte(unseen, 2)) + 1):
                spades = held - clubs - diamonds - hearts
                if spades <= byte(unseen, 3):
                    splits[found] = clubs | diamonds << 8 | hearts << 16 | spades << 24
                    found += 1
    return found


@helper
def _count_ways(unseen: int, splits: Ints, split_counts: Ints, ways: Floats, sums: Ints) -> int:
    """Fill `ways[j, state]`, and `sums[j]` with the states reached; return the last j's count."""
    ways[0, 0] = 1.0
    sums[0, 0] = 0
    reached = 1
    for j in range(len(split_counts)):
        for state in range(_STATES):
            ways[j + 1, state] = 0.0
        earlier = reached
        reached = 0
        for before in sums[j, :earlier]:
            for split in splits[j, : split_counts[j]]:
                if _fits(split, unseen - before):
                    state = _state(before + split)
                    if ways[j + 1, state] == 0.0:
                        sums[j + 1, reached] = before + split
                        reached += 1
                    ways[j + 1, state] += ways[j, _state(before)] * _ways(split, unseen - before)
    return reached


@helper
def _last_split(taken: int, unseen: int, splits: Ints, ways: Floats, j: int, drawn: int) -> int:
    """Seat j's split, given that it and the seats before it have `taken` between them."""
    left = fraction(drawn) * ways[j + 1, _state(taken)]
    chosen = 0
    for split in splits:
        if _fits(split, taken):
            before = taken - split
            weight = ways[j, _state(before)] * _ways(split, unseen - before)
            if weight > 0.0:
                left = left - weight
                chosen = split
                if left < 0.0:
                    break
    return chosen


@helper
def _deal_freely(pools: Ints, keys: Ints, seat: int, held: int, hands: Ints) -> None:
    """Move `held` cards from each sample's pool to the seat, in a loop that vectorises."""
    for sample in range(len(pools)):
        hands[sample, seat] = pools[sample]
    for index in range(held):
        for sample in range(len(pools)):
            pools[sample] ^= 1 << any_bit(pools[sample], draw(draw(keys[sample], 1 + seat), index))
    for sample in range(len(pools)):
        hands[sample, seat] ^= pools[sample]


def sample_by_suits(words: Ints, rules: KernelRules, keys: Ints, hands: Ints) -> bool:
    counts = np.zeros((rules.players, _STATES)), np.empty((rules.players, _STATES), np.int64)
    return _sample(words, rules, keys, hands, *counts, np.empty(_STATES))


@kernel
def _sample(
    words: Ints,
    rules: KernelRules,
    keys: Ints,
    hands: Ints,
    ways: Floats,
    sums: Ints,
    running: Floats,
) -> bool:
    players = rules.players
    splits = np.empty((players, _MAX_SPLITS), np.int64)
    split_counts = np.empty(players, np.int64)
    seats = np.empty(players, np.int64)
    pools = np.empty(hands.shape[1], np.int64)
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        if is_blind(rules, view.hand_size):
            continue
        hidden = hidden_cards(view)
        unseen = 0
        bound = 0
        for suit in range(4):
            unseen |= in_byte(popcount(hidden & suit_mask(suit)), suit)
        for seat in range(players):
            if seat != view.seat and byte(view.voids, seat):
                held = cards_hidden(view, seat)
                voids = byte(view.voids, seat)
                seats[bound] = seat
                split_counts[bound] = _list_splits(held, voids, unseen, splits[bound])
                bound += 1
        reached = _count_ways(unseen, splits, split_counts[:bound], ways, sums)
        if reached == 0:
            return False
        total = 0.0
        for index in range(reached):
            total += ways[bound, _state(sums[bound, index])]
            running[index] = total

        for sample in range(hands.shape[1]):
            key = keys[row, sample]
            pool = hidden
            target = fraction(draw(key, 0)) * total
            low = 0
            high = reached - 1
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if running[middle] <= target else (low, middle)
            taken = sums[bound, low]
            for j in range(bound - 1, -1, -1):
                seat_key = draw(key, 1 + seats[j])
                options = splits[j, : split_counts[j]]
                split = _last_split(taken, unseen, options, ways, j, draw(seat_key, 4))
                taken -= split
                for suit in range(4):
                    cards = any_cards(
                        pool & suit_mask(suit), byte(split, suit), draw(seat_key, suit)
                    )
                    hands[row, sample, seats[j]] |= cards
                    pool ^= cards
            pools[sample] = pool
            hands[row, sample, view.seat] = view.hand
        for seat in range(players):
            if seat != view.seat and not byte(view.voids, seat):
                _deal_freely(pools, keys[row], seat, cards_hidden(view, seat), hands[row])
    return True
