"""What a hand is certain of, however the cards lie and whoever plays them."""

from ..batch.bits import Floats, Ints, above, byte, lowest_bit, popcount, suit_mask, suit_of
from ..batch.jit import helper
from ..batch.layout import KernelView, with_bid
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
def fewest_tricks(view: KernelView, hand: int, leads: bool) -> int:
    """The tricks that `hand` cannot avoid, from the start of a trick that it `leads` or may not."""
    cards = hand if leads else 0
    while cards and view.unseen & beats(lowest_bit(cards), view.trump) == 0:
        cards &= ~suit_mask(suit_of(lowest_bit(cards)))
    if leads and not cards:
        return popcount(hand)  # it can never lose the lead
    trumps = suit_mask(view.trump)
    return sure_trumps(hand & trumps, view.unseen & trumps)


@helper
def _can_take_a_trick(view: KernelView) -> bool:
    """Without the lead, that needs a trump, or a card above one that another seat may lead."""
    can = view.hand & suit_mask(view.trump) != 0
    for suit in range(4):
        others = view.unseen & suit_mask(suit)
        can |= view.hand & suit_mask(suit) & -(others & -others) != 0
    return can


@helper
def leads_with(view: KernelView, bid: int) -> bool:
    """Whether the seat would lead first after this bid, as the others' bids stand."""
    return opening_leader(view.rules, view.dealer, with_bid(view.bids, view.seat, bid)) == view.seat


@helper
def _reach(view: KernelView, bid: int) -> tuple[int, int]:
    """The fewest and the most tricks that can follow this bid."""
    leads = is_sure = leads_with(view, bid)
    for seat in range(view.players if view.rules.highest_bidder_leads else 0):
        is_sure &= seat == view.seat or byte(view.bids, seat) >= 0
    most = view.hand_size if leads or _can_take_a_trick(view) else 0
    return fewest_tricks(view, view.hand, is_sure), most


@helper
def sensible_bids(view: KernelView, points: Ints | Floats) -> int:
    """The legal bids, less each that cannot be made and never outscores one that can.

    `points` is `[bid, tricks]`. Under some scorings a sure miss pays best, and then it stays.
    """
    if not view.hand:  # a blind bid
        return view.legal
    least, most = _reach(view, 0)
    possible = view.legal & (2 << most) - (1 << least)
    for bid in range(1, view.hand_size + 1 if view.rules.highest_bidder_leads else 0):
        least, most = _reach(view, bid)
        possible = possible & ~(1 << bid) | view.legal & (least <= bid <= most) << bid
    kept = view.legal
    hopeless = view.legal & ~possible
    while hopeless:
        bid = lowest_bit(hopeless)
        hopeless = hopeless & hopeless - 1
        least, most = _reach(view, bid)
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
