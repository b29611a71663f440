"""Bidding on a card that only the others can see."""

from ascenseur.botkit import (
    Floats,
    Spot,
    above,
    beats,
    byte,
    helper,
    opening_leader,
    popcount,
    suit_mask,
    suit_of,
    with_bid,
)

from .totals import POINTS


@helper
def best_blind_bid(spot: Spot, goals: Floats) -> int:
    """Each unseen card is as likely to be one's own, and with it the trick is decided."""
    nil, one = _expected_points(spot, 0, goals), _expected_points(spot, 1, goals)
    return int(one > nil)


@helper
def _expected_points(spot: Spot, bid: int, goals: Floats) -> float:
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
    return float(wins * goals[bid, 1, 0, POINTS] + (1 - wins) * goals[bid, 0, 0, POINTS])
