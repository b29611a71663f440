"""A card that only the others can see."""

import numpy as np

from ascenseur.botkit import (
    Floats,
    Ints,
    KernelRules,
    Spot,
    above,
    beats,
    byte,
    helper,
    kernel,
    opening_leader,
    popcount,
    spot_at,
    suit_mask,
    suit_of,
    with_bid,
)


@helper
def chance_unseen(spot: Spot, holder: int, leader: int) -> float:
    """The chance that `holder` gives its card of taking the trick, by the cards that both it and
    the seat to act can see."""
    winners = spot.unseen
    for seat in range(spot.players):
        if seat != spot.seat and seat != holder:
            card = byte(spot.shown, seat)
            if seat == leader or suit_of(card) == spot.trump:
                winners &= beats(card, spot.trump)
            else:  # it counts only in the suit led, and there one's own must be higher
                winners &= ~suit_mask(suit_of(card)) | above(card)
    return popcount(winners) / popcount(spot.unseen)


@helper
def _blind_bid(spot: Spot, points: Floats) -> int:
    """Each unseen card is as likely to be one's own, and with it the trick is decided."""
    best, most = 0, -np.inf
    for bid in range(2):
        leader = opening_leader(spot.rules, spot.dealer, with_bid(spot.bids, spot.seat, bid))
        wins = chance_unseen(spot, spot.seat, leader)
        expected = wins * points[bid, 1] + (1 - wins) * points[bid, 0]
        if spot.legal >> bid & 1 and expected > most:
            best, most = bid, expected
    return best


@kernel
def settle_blind_bids(words: Ints, rules: KernelRules, points: Floats, choices: Ints) -> None:
    """Leave each bidder who sees no card of its own a single choice."""
    for row in range(len(choices)):
        spot = spot_at(words, row, rules)
        if not spot.hand:
            choices[row] = 1 << _blind_bid(spot, points[spot.hand_size])
