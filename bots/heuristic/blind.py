"""Bidding on a card that only the others can see."""

import numpy as np

from ascenseur.botkit import (
    Ints,
    KernelRules,
    Spot,
    above,
    beats,
    byte,
    helper,
    kernel,
    lowest_bit,
    opening_leader,
    popcount,
    spot_at,
    suit_mask,
    suit_of,
    with_bid,
)


@kernel
def choose_blind(words: Ints, rules: KernelRules, points: Ints) -> Ints:
    """Each unseen card is as likely to be one's own, and with it the trick is decided."""
    moves = np.empty(words.shape[1], np.int64)
    for row in range(len(moves)):
        spot = spot_at(words, row, rules)
        moves[row] = lowest_bit(spot.legal)
        if popcount(spot.legal) > 1:
            moves[row] = _expected_points(spot, 1, points) > _expected_points(spot, 0, points)
    return moves


@helper
def _expected_points(spot: Spot, bid: int, points: Ints) -> float:
    leader = opening_leader(spot.rules, spot.dealer, with_bid(spot.bids, spot.seat, bid))
    winners = spot.unseen
    for seat in range(spot.players):
        if seat != spot.seat:
            card = byte(spot.shown, seat)
            if seat == leader or suit_of(card) == spot.trump:
                winners &= beats(card, spot.trump)
            else:  # it counts only in the suit led, and there one's own must be higher
                winners &= ~suit_mask(suit_of(card)) | above(card)
    wins = popcount(winners) / popcount(spot.unseen)
    return float(wins * points[bid, 1] + (1 - wins) * points[bid, 0])
