"""Uniform deals where a seat may be known to lack any set of cards, as under the duty to beat.

The unseen cards are taken one by one. A forward pass counts the ways in which the first i of them
can give each restricted seat so many cards, and each sample walks those counts backwards. The other
seats can hold anything, so they draw from what is left. A state is a number with a digit for each
restricted seat, which makes 6**7 states at the most.
"""

import numpy as np

from ..batch.bits import Floats, Ints, nth_bit, pick, popcount
from ..batch.draws import any_cards, draw, fraction
from ..batch.jit import helper, kernel
from ..batch.kernels import rule_out
from ..batch.layout import cards_hidden, hidden_cards, read_view
from ..batch.rules import KernelRules, is_blind


@helper
def _count_ways(cards: Ints, lacking: Ints, strides: Ints, ways: Floats) -> None:
    """Fill `ways[i, state]`. Seat j's digit is worth `strides[j]`, and ends at `strides[j + 1]`."""
    ways[0, 0] = 1.0
    for i in range(len(cards)):
        for state in range(ways.shape[1]):
            ways[i + 1, state] = ways[i, state]
        for j in range(len(lacking)):
            if not lacking[j] >> cards[i] & 1:
                for first in range(0, ways.shape[1], strides[j + 1]):
                    for state in range(first + strides[j], first + strides[j + 1]):
                        ways[i + 1, state] += ways[i, state - strides[j]]


@helper
def _deal_restricted(
    cards: Ints, lacking: Ints, strides: Ints, ways: Floats, key: int, seats: Ints, hands: Ints
) -> None:
    state = ways.shape[1] - 1
    for i in range(len(cards) - 1, -1, -1):
        left = fraction(draw(key, i)) * ways[i + 1, state] - ways[i, state]
        taker = -1
        for j in range(len(lacking)):
            has_room = state % strides[j + 1] >= strides[j]
            if left >= 0.0 and has_room and not lacking[j] >> cards[i] & 1:
                weight = ways[i, state - strides[j]]
                left = left - weight
                taker = pick(weight > 0.0, j, taker)
        if taker >= 0:
            hands[seats[taker]] |= 1 << cards[i]
            state -= strides[taker]


@kernel
def sample_by_cards(words: Ints, rules: KernelRules, keys: Ints, hands: Ints) -> bool:
    players = rules.players
    by_seat = np.zeros(players, np.int64)
    lacking = np.zeros(players, np.int64)
    seats = np.zeros(players, np.int64)
    strides = np.ones(players + 1, np.int64)
    for row in range(len(hands)):
        view = read_view(words, row, rules)
        bound = 0
        if is_blind(rules, view.hand_size):
            continue
        rule_out(words, row, rules, by_seat)
        hidden = hidden_cards(view)
        for seat in range(players):
            if seat != view.seat and by_seat[seat] & hidden:
                seats[bound] = seat
                lacking[bound] = by_seat[seat]
                strides[bound + 1] = strides[bound] * (cards_hidden(view, seat) + 1)
                bound += 1
        cards = np.empty(popcount(hidden), np.int64)
        for index in range(len(cards)):
            cards[index] = nth_bit(hidden, index)
        ways = np.zeros((len(cards) + 1, strides[bound]))
        _count_ways(cards, lacking[:bound], strides, ways)
        if ways[-1, -1] == 0.0:
            return False

        for sample in range(hands.shape[1]):
            key = keys[row, sample]
            deal = hands[row, sample]
            pool = hidden
            _deal_restricted(cards, lacking[:bound], strides, ways, draw(key, 0), seats, deal)
            for seat in range(players):
                pool &= ~deal[seat]
            for seat in range(players):
                if seat != view.seat and not deal[seat]:
                    deal[seat] = any_cards(pool, cards_hidden(view, seat), draw(key, 1 + seat))
                    pool ^= deal[seat]
            deal[view.seat] = view.hand
    return True
