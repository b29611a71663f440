"""The network's inputs about the round: its rules, its scoring, and how it stands.

Each function adds its inputs from `at`, and returns where they end. None is ever negative.
"""

from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    Spot,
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
def describe_round(spot: Spot, inputs: Floats, at: int) -> int:
    rules, left, trumps = spot.rules, max(popcount(spot.hand), 1), suit_mask(spot.trump)
    before = left_of(spot.seat, spot.players - spot.leader, spot.players)
    trumps_out = popcount((spot.hand | spot.unseen) & trumps)
    at = _mark(inputs, at, spot.players, 2, 8)
    at = _mark(inputs, at, left, 1, 10)
    at = _mark(inputs, at, spot.players - 1 - before, 0, 3)
    return add_inputs(
        inputs,
        at,
        (
            before / 3,
            before == 0,
            left / 5,
            spot.hand_size / 5,
            2 * left / spot.players / 3,
            2 * (spot.players - 1) * left / max(popcount(spot.unseen), 1),
            spot.trump < 0,
            (FULL_DECK - popcount(rules.deck)) / 16,
            rules.must_trump,
            rules.must_beat,
            rules.must_break & (trumps != 0) & (trumps_out >= popcount(rules.deck & trumps) - 1),
        ),
    )


@helper
def describe_holding(spot: Spot, prospects: Prospects, inputs: Floats, at: int) -> int:
    trumps, voids, singletons = popcount(spot.hand & suit_mask(spot.trump)), 0, 0
    for suit in range(4):
        length = pick(suit == spot.trump, 2, popcount(spot.hand & suit_mask(suit)))
        voids, singletons = voids + (length == 0), singletons + (length == 1)
    leads = spot.leader == spot.seat and not (is_bidding(spot) and spot.rules.highest_bidder_leads)
    return add_inputs(
        inputs,
        at,
        (
            trumps / 3,
            trumps > 0,
            popcount(spot.unseen & suit_mask(spot.trump)) / 6,
            voids / 2,
            singletons / 2,
            fewest_tricks(spot, spot.hand, leads) / 3,
            prospects.wins / 3,
            prospects.safe / 3,
            prospects.stuck / 4,
        ),
    )


@helper
def describe_bidding(spot: Spot, inputs: Floats, at: int) -> int:
    if not is_bidding(spot):
        return at + 19
    rules, size, heard, highest = spot.rules, spot.hand_size, 0, 0
    for seat in range(spot.players):
        heard, highest = heard + (byte(spot.bids, seat) >= 0), max(highest, byte(spot.bids, seat))
    surplus = (spot.bid_sum - heard * size / spot.players) / 2
    at = _mark(inputs, at, size - spot.bid_sum, -1, 5)
    at = _mark(inputs, at, spot.players - 1 - place_in_bidding(rules, spot.dealer, spot.seat), 0, 2)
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
            spot.hand == 0,
            2 * chance_unseen(spot, spot.seat, spot.leader) if spot.hand == 0 else 0.0,
        ),
    )


@helper
def describe_needs(spot: Spot, inputs: Floats, at: int) -> int:
    if is_bidding(spot):
        return at + 22
    needs, left, overbid = still_needs(spot, spot.seat), popcount(spot.hand), -popcount(spot.hand)
    for seat in range(spot.players):
        overbid += max(still_needs(spot, seat), 0)
    at = _mark(inputs, at, needs, -1, 5)
    at = _mark(inputs, at, left - needs, -1, 2)
    at = _mark(inputs, at, overbid, -3, 3)
    return add_inputs(
        inputs,
        at,
        (max(needs, 0) / 3, max(needs, 0) / left, max(overbid, 0) / 3, max(-overbid, 0) / 3),
    )


@helper
def describe_trick(spot: Spot, prospects: Prospects, inputs: Floats, at: int) -> int:
    at = add_inputs(inputs, at, (prospects.least_now * (not is_bidding(spot)), prospects.most_now))
    if not spot.trick_size:
        return at + 11
    winners, hungry, full = beats(spot.best_card, spot.trump), 0, 0
    for steps in range(1, spot.players - spot.trick_size):
        needs = still_needs(spot, left_of(spot.seat, steps, spot.players))
        hungry, full = hungry + (needs > 0), full + (needs == 0)
    higher = popcount(spot.unseen & suit_mask(suit_of(spot.best_card)) & above(spot.best_card))
    at = _mark(inputs, at, still_needs(spot, spot.best_seat), -1, 2)
    return add_inputs(
        inputs,
        at,
        (
            spot.led == spot.trump,
            spot.hand & suit_mask(spot.led) == 0,
            2 / (1 + higher),
            spot.legal & winners == 0,
            spot.legal & ~winners == 0,
            hungry / 2,
            full / 2,
        ),
    )


@helper
def describe_scoring(spot: Spot, points: Floats, per_point: float, inputs: Floats, at: int) -> int:
    """Around the seat's bid, or an ordinary one while it has none. Offsets keep them positive."""
    size, won, bid = spot.hand_size, byte(spot.won, spot.seat), byte(spot.bids, spot.seat)
    bid = pick(is_bidding(spot), min(size // spot.players + 1, size), bid)
    made, now, last = (
        points[bid, bid],
        points[bid, won],
        min(won + max(popcount(spot.hand), 1), size),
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
