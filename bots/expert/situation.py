"""The network's inputs about the round: its rules, its scoring, and how it stands.

Each function adds its inputs from `at`, and returns where they end. None is ever negative.
"""

from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    KernelView,
    above,
    add_inputs,
    beats,
    byte,
    fewest_tricks,
    has_hook,
    helper,
    is_bidding,
    left_of,
    pick,
    place_in_bidding,
    popcount,
    still_needs,
    suit_mask,
    suit_of,
)

from ..blind import chance_unseen
from .hand import Prospects


@helper
def _mark(inputs: Floats, at: int, value: int, lowest: int, highest: int) -> int:
    """An input for each value from `lowest` to `highest`, of which the nearest is 1."""
    inputs[at + min(max(value, lowest), highest) - lowest] = 1.0
    return at + highest - lowest + 1


@helper
def describe_round(view: KernelView, inputs: Floats, at: int) -> int:
    rules, left, trumps = view.rules, max(popcount(view.hand), 1), suit_mask(view.trump)
    before = left_of(view.seat, view.players - view.leader, view.players)
    trumps_out = popcount((view.hand | view.unseen) & trumps)
    is_unbroken = rules.must_break & (trumps_out >= popcount(rules.deck & trumps) - 1)
    at = _mark(inputs, at, view.players, 2, 8)
    at = _mark(inputs, at, left, 1, 10)
    at = _mark(inputs, at, view.players - 1 - before, 0, 3)
    return add_inputs(
        inputs,
        at,
        (
            before / 3,
            before == 0,
            left / 5,
            view.hand_size / 5,
            2 * left / view.players / 3,
            2 * (view.players - 1) * left / max(popcount(view.unseen), 1),
            view.trump < 0,
            (FULL_DECK - popcount(rules.deck)) / 16,
            rules.must_trump,
            rules.must_beat,
            (trumps != 0) & (is_unbroken | rules.leads_trumps_last),
        ),
    )


@helper
def describe_holding(view: KernelView, prospects: Prospects, inputs: Floats, at: int) -> int:
    trumps, voids, singletons = popcount(view.hand & suit_mask(view.trump)), 0, 0
    for suit in range(4):
        length = pick(suit == view.trump, 2, popcount(view.hand & suit_mask(suit)))
        voids, singletons = voids + (length == 0), singletons + (length == 1)
    leads = view.leader == view.seat and not (is_bidding(view) and view.rules.highest_bidder_leads)
    return add_inputs(
        inputs,
        at,
        (
            trumps / 3,
            trumps > 0,
            popcount(view.unseen & suit_mask(view.trump)) / 6,
            voids / 2,
            singletons / 2,
            fewest_tricks(view, view.hand, leads) / 3,
            prospects.wins / 3,
            prospects.safe / 3,
            prospects.stuck / 4,
        ),
    )


@helper
def describe_bidding(view: KernelView, inputs: Floats, at: int) -> int:
    if not is_bidding(view):
        return at + 19
    rules, size, heard, highest = view.rules, view.hand_size, 0, 0
    for seat in range(view.players):
        heard, highest = heard + (byte(view.bids, seat) >= 0), max(highest, byte(view.bids, seat))
    surplus = (view.bid_sum - heard * size / view.players) / 2
    at = _mark(inputs, at, size - view.bid_sum, -1, 5)
    at = _mark(inputs, at, view.players - 1 - place_in_bidding(rules, view.dealer, view.seat), 0, 2)
    return add_inputs(
        inputs,
        at,
        (
            1.0,
            has_hook(rules, size),
            rules.sealed,
            max(surplus, 0.0),
            max(-surplus, 0.0),
            rules.highest_bidder_leads,
            rules.highest_bidder_leads * highest / 3,
            view.hand == 0,
            2 * chance_unseen(view, view.seat, view.leader) if view.hand == 0 else 0.0,
        ),
    )


@helper
def describe_needs(view: KernelView, inputs: Floats, at: int) -> int:
    if is_bidding(view):
        return at + 22
    needs, left, overbid = still_needs(view, view.seat), popcount(view.hand), -popcount(view.hand)
    for seat in range(view.players):
        overbid += max(still_needs(view, seat), 0)
    at = _mark(inputs, at, needs, -1, 5)
    at = _mark(inputs, at, left - needs, -1, 2)
    at = _mark(inputs, at, overbid, -3, 3)
    return add_inputs(
        inputs,
        at,
        (max(needs, 0) / 3, max(needs, 0) / left, max(overbid, 0) / 3, max(-overbid, 0) / 3),
    )


@helper
def describe_trick(view: KernelView, prospects: Prospects, inputs: Floats, at: int) -> int:
    at = add_inputs(inputs, at, (prospects.least_now * (not is_bidding(view)), prospects.most_now))
    if not view.trick_size:
        return at + 11
    winners, hungry, full = beats(view.best_card, view.trump), 0, 0
    for steps in range(1, view.players - view.trick_size):
        needs = still_needs(view, left_of(view.seat, steps, view.players))
        hungry, full = hungry + (needs > 0), full + (needs == 0)
    higher = popcount(view.unseen & suit_mask(suit_of(view.best_card)) & above(view.best_card))
    at = _mark(inputs, at, still_needs(view, view.best_seat), -1, 2)
    return add_inputs(
        inputs,
        at,
        (
            view.led == view.trump,
            view.hand & suit_mask(view.led) == 0,
            2 / (1 + higher),
            view.legal & winners == 0,
            view.legal & ~winners == 0,
            hungry / 2,
            full / 2,
        ),
    )


@helper
def describe_scoring(
    view: KernelView, points: Floats, per_point: float, inputs: Floats, at: int
) -> int:
    """Around the seat's bid, or an ordinary one while it has none. Offsets keep them positive."""
    size, won, bid = view.hand_size, byte(view.won, view.seat), byte(view.bids, view.seat)
    bid = pick(is_bidding(view), min(size // view.players + 1, size), bid)
    made, now, last = (
        points[bid, bid],
        points[bid, won],
        min(won + max(popcount(view.hand), 1), size),
    )
    over, under, higher = min(bid + 1, size), max(bid - 1, 0), min(bid + 2, size)
    far_over = points[0, min(2, size)] - points[0, 1]
    return add_inputs(
        inputs,
        at,
        (
            (made - points[bid, over]) * per_point + 0.5,
            (made - points[bid, under]) * per_point + 0.5,
            (points[0, 0] - points[0, 1]) * per_point + 0.5,
            3 * (points[1, 1] - points[0, 0]) * per_point + 1.0,
            3 * (points[higher, higher] - points[higher - 1, higher - 1]) * per_point + 0.5,
            3 * points[0, 1] * per_point + 2.0,
            3 * points[1, 0] * per_point + 2.0,
            3 * far_over * per_point + 2.0,
            (points[bid, min(won + 1, last)] - now) * per_point + 2.0,
            (points[bid, last] - now) * per_point + 2.0,
        ),
    )
