"""What a hand is certain of, however the cards lie and whoever plays them."""

from ..batch.bits import Floats, Ints, above, byte, lowest_bit, popcount, suit_mask, suit_of
from ..batch.jit import helper
from ..batch.layout import Spot, with_bid
from ..batch.rules import beats, opening_leader


@helper
def sure_trumps(trumps: int, rivals: int) -> int:
    """The tricks that these `trumps` must take, since each of their `rivals` can beat only one."""
    sure = 0
    while trumps:
        sure = max(sure, popcount(trumps) - popcount(rivals & above(lowest_bit(trumps))))
        trumps &= trumps - 1
    return sure


@helper
def fewest_tricks(spot: Spot, hand: int, leads: bool) -> int:
    """The tricks that `hand` cannot avoid, from the start of a trick that it `leads` or may not."""
    cards = hand if leads else 0
    while cards and spot.unseen & beats(lowest_bit(cards), spot.trump) == 0:
        cards &= ~suit_mask(suit_of(lowest_bit(cards)))
    if leads and not cards:
        return popcount(hand)  # it can never lose the lead
    trumps = suit_mask(spot.trump)
    return sure_trumps(hand & trumps, spot.unseen & trumps)


@helper
def _can_take_a_trick(spot: Spot) -> bool:
    """Without the lead, that needs a trump, or a card above one that another seat may lead."""
    can = spot.hand & suit_mask(spot.trump) != 0
    for suit in range(4):
        others = spot.unseen & suit_mask(suit)
        can |= spot.hand & suit_mask(suit) & -(others & -others) != 0
    return can


@helper
def leads_with(spot: Spot, bid: int) -> bool:
    """Whether the seat would lead first after this bid, as the others' bids stand."""
    return opening_leader(spot.rules, spot.dealer, with_bid(spot.bids, spot.seat, bid)) == spot.seat


@helper
def _reach(spot: Spot, bid: int) -> tuple[int, int]:
    """The fewest and the most tricks that can follow this bid."""
    leads = is_sure = leads_with(spot, bid)
    for seat in range(spot.players if spot.rules.highest_bidder_leads else 0):
        is_sure &= seat == spot.seat or byte(spot.bids, seat) >= 0
    most = spot.hand_size if leads or _can_take_a_trick(spot) else 0
    return fewest_tricks(spot, spot.hand, is_sure), most


@helper
def sensible_bids(spot: Spot, points: Ints | Floats) -> int:
    """The legal bids, less each that cannot be made and never outscores one that can.

    `points` is `[bid, tricks]`. Under some scorings a sure miss pays best, and then it stays.
    """
    if not spot.hand:  # a blind bid
        return spot.legal
    least, most = _reach(spot, 0)
    possible = spot.legal & (2 << most) - (1 << least)
    for bid in range(1, spot.hand_size + 1 if spot.rules.highest_bidder_leads else 0):
        least, most = _reach(spot, bid)
        possible = possible & ~(1 << bid) | spot.legal & (least <= bid <= most) << bid
    kept, hopeless = spot.legal, spot.legal & ~possible
    while hopeless:
        bid, hopeless = lowest_bit(hopeless), hopeless & hopeless - 1
        least, most = _reach(spot, bid)
        others = possible
        while others and kept >> bid & 1:
            if _never_pays_less(points, lowest_bit(others), bid, least, most):
                kept ^= 1 << bid
            others &= others - 1
    return kept


@helper
def _never_pays_less(points: Ints | Floats, bid: int, other: int, least: int, most: int) -> bool:
    never = True
    for tricks in range(least, most + 1):
        never &= points[bid, tricks] >= points[other, tricks]
    return never
