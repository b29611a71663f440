"""What bids and cards are both judged by: the count of the whole hand."""

from typing import NamedTuple

from ascenseur.botkit import (
    Float32s,
    KernelView,
    Lanes,
    at_least,
    at_most,
    byte,
    helper,
    in_lanes,
    lanes_at,
    lowest_bit,
    pick,
    popcount,
    set_lanes,
    still_needs,
    suit_mask,
)

from .chances import Chances, Outlook, weigh_card
from .totals import Count, counted


class Knowledge(NamedTuple):
    weights: Float32s  # [usual or long hands, weight]
    correction: Float32s
    trust: Float32s  # [hand size]: the points that one unit of correction is worth
    per_point: Float32s  # [hand size]: one over a bid's worth
    aims: Float32s


class Hand(NamedTuple):
    tricks: Count
    sure: Lanes  # the tricks that its trumps must take
    sure_from: Lanes  # the lowest trump that they all need
    masters: Lanes
    height: Lanes


@helper
def surplus_wanted(view: KernelView, cards: int) -> Lanes:
    """How many more tricks the opponents who have bid want than is their share."""
    wanted = bidders = in_lanes(0)
    for seat in range(view.players):
        counts = (view.seat != seat) & (byte(view.bids, seat) >= 0)
        wanted += pick(counts, at_least(still_needs(view, seat), 0), 0)
        bidders += counts
    return wanted - bidders * (cards / view.players)


@helper
def count_hand(
    view: KernelView,
    size: int,
    first: Lanes,
    outlook: Outlook,
    weights: Float32s,
    weighed: Float32s,
) -> Hand:
    """The `first` cards go into `weighed` before the others, from the lowest."""
    masters = height = zero = in_lanes(0.0)
    count, cards, trumps = Count(zero, zero, zero, zero, zero), first, suit_mask(view.trump)
    surest, at = in_lanes(0), 0
    for _ in range(size):
        cards = pick(cards == 0, view.hand ^ first, cards)
        card, cards = lowest_bit(cards), cards & cards - 1
        chances = weigh_card(view, card, outlook, weights)
        at, count = set_lanes(weighed, at, chances), counted(count, chances, 1.0)
        masters, height = masters + chances.master, height + chances.height
        from_here = trumps & -1 << card
        sure = popcount(view.hand & from_here) - popcount(view.unseen & from_here)
        surest = at_least(surest, sure << 6 | card)
    return Hand(count, surest >> 6, surest & 63, masters, height)


@helper
def chances_of(weighed: Float32s, index: int) -> Chances:
    """Of the card that was weighed in that place."""
    at = 6 * index
    return Chances(
        lanes_at(weighed, at),
        lanes_at(weighed, at + 1),
        lanes_at(weighed, at + 2),
        lanes_at(weighed, at + 3),
        lanes_at(weighed, at + 4),
        lanes_at(weighed, at + 5),
    )


@helper
def describe_table(view: KernelView, hand: Hand, outlook: Outlook, features: Float32s) -> int:
    ending = outlook.ending
    return set_lanes(
        features,
        0,
        (
            1.0,
            ending,
            3.0 / view.players,
            view.rules.must_trump,
            view.rules.must_beat,
            outlook.surplus * ending,
            outlook.trumps * ending,
            outlook.has_trumps,
            (view.players - 1) * outlook.share_held,
            hand.height * ending,
        ),
    )


@helper
def squashed(tricks: Lanes) -> Lanes:
    return at_most(at_least(tricks, -2.0), 2.0)
