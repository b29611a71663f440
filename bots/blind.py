"""A card that only the others can see."""

import numpy as np

from ascenseur.botkit import (
    Floats,
    Ints,
    KernelRules,
    KernelView,
    above,
    beats,
    byte,
    helper,
    kernel,
    opening_leader,
    popcount,
    read_view,
    suit_mask,
    suit_of,
    with_bid,
)


@helper
def chance_unseen(view: KernelView, holder: int, leader: int) -> float:
    """The chance that `holder` gives its card of taking the trick, by the cards that both it and
    the seat to act can see."""
    winners = view.unseen
    for seat in range(view.players):
        if seat != view.seat and seat != holder:
            card = byte(view.shown, seat)
            if seat == leader or suit_of(card) == view.trump:
                winners &= beats(card, view.trump)
            else:  # it counts only in the suit led, and there one's own must be higher
                winners &= ~suit_mask(suit_of(card)) | above(card)
    return popcount(winners) / popcount(view.unseen)


@helper
def _blind_bid(view: KernelView, points: Floats) -> int:
    """Each unseen card is as likely to be one's own, and with it the trick is decided."""
    best, most = 0, -np.inf
    for bid in range(2):
        leader = opening_leader(view.rules, view.dealer, with_bid(view.bids, view.seat, bid))
        wins = chance_unseen(view, view.seat, leader)
        expected = wins * points[bid, 1] + (1 - wins) * points[bid, 0]
        if view.legal >> bid & 1 and expected > most:
            best, most = bid, expected
    return best


@kernel
def settle_blind_bids(words: Ints, rules: KernelRules, points: Floats, choices: Ints) -> None:
    """Leave each bidder who sees no card of its own a single choice."""
    for row in range(len(choices)):
        view = read_view(words, row, rules)
        if not view.hand:
            choices[row] = 1 << _blind_bid(view, points[view.hand_size])
