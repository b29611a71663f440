"""What bids and cards are both judged by: the count of the whole hand."""

from typing import NamedTuple

from ascenseur.botkit import (
    Float32s,
    Ints,
    Lanes,
    Spot,
    above,
    at_least,
    at_most,
    byte,
    helper,
    in_lanes,
    lowest_bit,
    pick,
    popcount,
    set_lanes,
    still_needs,
    suit_mask,
)

from .chances import Outlook, weigh_card
from .totals import Count, counted


class Knowledge(NamedTuple):
    weights: Float32s  # [usual or long hands, weight]
    finesse: Float32s
    trust: Float32s  # [hand size]: the points that a stake of finesse is worth
    per_point: Float32s  # [hand size]: one over the stake
    aims: Float32s
    points: Ints


class Hand(NamedTuple):
    tricks: Count
    sure: Lanes  # the tricks that its trumps must take
    sure_from: Lanes  # the lowest trump that they all need
    masters: Lanes
    height: Lanes


@helper
def surplus_wanted(spot: Spot, cards: int) -> Lanes:
    """How many more tricks the opponents who have bid want than is their share."""
    wanted = bidders = in_lanes(0)
    for seat in range(spot.players):
        counts = (spot.seat != seat) & (byte(spot.bids, seat) >= 0)
        wanted += pick(counts, at_least(still_needs(spot, seat), 0), 0)
        bidders += counts
    return wanted - bidders * (cards / spot.players)


@helper
def count_hand(spot: Spot, size: int, outlook: Outlook, weights: Float32s) -> Hand:
    sure = sure_from = in_lanes(0)
    masters = height = zero = in_lanes(0.0)
    count, cards, trumps = Count(zero, zero, zero, zero, zero), spot.hand, suit_mask(spot.trump)
    for _ in range(size):
        card = lowest_bit(cards)
        chances = weigh_card(spot, card, outlook, weights)
        count, masters, height = (
            counted(count, chances, 1.0),
            masters + chances.master,
            height + chances.height,
        )
        certain = popcount(cards & trumps) - popcount(spot.unseen & trumps & above(card))
        sure_from, sure = pick(certain >= sure, card, sure_from), at_least(sure, certain)
        cards &= cards - 1
    return Hand(count, sure, sure_from, masters, height)


@helper
def note_table(spot: Spot, hand: Hand, outlook: Outlook, notes: Float32s) -> int:
    ending = outlook.ending
    return set_lanes(
        notes,
        0,
        (
            1.0,
            ending,
            3.0 / spot.players,
            spot.rules.must_trump,
            spot.rules.must_beat,
            outlook.surplus * ending,
            outlook.trumps * ending,
            outlook.has_trumps,
            (spot.players - 1) * outlook.share_held,
            hand.height * ending,
        ),
    )


@helper
def squashed(tricks: Lanes) -> Lanes:
    return at_most(at_least(tricks, -2.0), 2.0)
