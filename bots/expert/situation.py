"""The network's inputs about the round: its rules, its scoring, and how it stands.

Each function adds its inputs from `at`, and gives where they end. No input is ever negative, and
the small factors only bring each near the range from 0 to 1.
"""

from ascenseur.batch.bits import SUIT_COUNT, Floats, above, byte, pick, popcount, suit_mask, suit_of
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import KernelView, is_bidding, still_needs
from ascenseur.batch.rules import beats, has_hook, left_of, place_in_bidding, steps_between
from ascenseur.batch.simd.dense import add_inputs
from ascenseur.engine.cards import FULL_DECK
from ascenseur.search.choices import fewest_tricks

from ..one_card import blind_chance
from .hand import Prospects, one_hot

# The widths of the groups that stay zero where they do not apply.
_BIDDING_INPUTS = 19
_NEEDS_INPUTS = 22
_FOLLOWING_INPUTS = 11


@helper
def describe_round(view: KernelView, inputs: Floats, at: int) -> int:
    """Describe the table, the seat's place at it, and the house rules."""
    rules = view.rules
    left = max(popcount(view.hand), 1)  # a blind bidder sees no card, but has one
    trumps = suit_mask(view.trump)
    before = steps_between(view.leader, view.seat, view.players)
    trumps_out = popcount((view.hand | view.unseen) & trumps)
    trumps_unless_turned = popcount(rules.deck & trumps) - 1
    is_unbroken = rules.must_break & (trumps_out >= trumps_unless_turned)
    at = one_hot(inputs, at, view.players, 2, 8)
    at = one_hot(inputs, at, left, 1, 10)
    at = one_hot(inputs, at, view.players - 1 - before, 0, 3)
    about_the_round = (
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
    )
    return add_inputs(inputs, at, about_the_round)


@helper
def describe_holding(view: KernelView, prospects: Prospects, inputs: Floats, at: int) -> int:
    """Describe the hand as a whole."""
    trumps = popcount(view.hand & suit_mask(view.trump))
    voids = singletons = 0
    for suit in range(SUIT_COUNT):
        is_plain = suit != view.trump
        length = popcount(view.hand & suit_mask(suit))
        voids += is_plain & (length == 0)
        singletons += is_plain & (length == 1)
    lead_is_unsettled = is_bidding(view) and view.rules.highest_bidder_leads
    leads = view.leader == view.seat and not lead_is_unsettled
    about_the_hand = (
        trumps / 3,
        trumps > 0,
        popcount(view.unseen & suit_mask(view.trump)) / 6,
        voids / 2,
        singletons / 2,
        fewest_tricks(view, view.hand, leads) / 3,
        prospects.wins / 3,
        prospects.safe / 3,
        prospects.stuck / 4,
    )
    return add_inputs(inputs, at, about_the_hand)


@helper
def describe_bidding(view: KernelView, inputs: Floats, at: int) -> int:
    """Describe the bids so far, if the move is a bid."""
    if not is_bidding(view):
        return at + _BIDDING_INPUTS
    rules = view.rules
    size = view.hand_size
    heard = highest = 0
    for seat in range(view.players):
        heard += byte(view.bids, seat) >= 0
        highest = max(highest, byte(view.bids, seat))
    surplus = (view.bid_sum - heard * size / view.players) / 2
    later_bidders = view.players - 1 - place_in_bidding(rules, view.dealer, view.seat)
    at = one_hot(inputs, at, size - view.bid_sum, -1, 5)
    at = one_hot(inputs, at, later_bidders, 0, 2)
    about_the_bidding = (
        1.0,
        has_hook(rules, size),
        rules.sealed,
        max(surplus, 0.0),
        max(-surplus, 0.0),
        rules.highest_bidder_leads,
        pick(rules.highest_bidder_leads, highest / 3, 0.0),
        view.hand == 0,
        2 * blind_chance(view, view.seat, view.leader) if view.hand == 0 else 0.0,
    )
    return add_inputs(inputs, at, about_the_bidding)


@helper
def describe_needs(view: KernelView, inputs: Floats, at: int) -> int:
    """Describe the tricks that the seat and the whole table still need, if the move is a card."""
    if is_bidding(view):
        return at + _NEEDS_INPUTS
    needs = still_needs(view, view.seat)
    left = popcount(view.hand)
    wanted = 0
    for seat in range(view.players):
        wanted += max(still_needs(view, seat), 0)
    overbid = wanted - left
    at = one_hot(inputs, at, needs, -1, 5)
    at = one_hot(inputs, at, left - needs, -1, 2)
    at = one_hot(inputs, at, overbid, -3, 3)
    amounts = (max(needs, 0) / 3, max(needs, 0) / left, max(overbid, 0) / 3, max(-overbid, 0) / 3)
    return add_inputs(inputs, at, amounts)


@helper
def describe_trick(view: KernelView, prospects: Prospects, inputs: Floats, at: int) -> int:
    """Describe the trick in progress."""
    least_now = pick(is_bidding(view), 0.0, prospects.least_now)
    at = add_inputs(inputs, at, (least_now, prospects.most_now))
    if not view.trick_size:
        return at + _FOLLOWING_INPUTS
    winners = beats(view.best_card, view.trump)
    hungry_to_play = full_to_play = 0
    for steps in range(1, view.players - view.trick_size):
        needs = still_needs(view, left_of(view.seat, steps, view.players))
        hungry_to_play += needs > 0
        full_to_play += needs == 0
    higher = popcount(view.unseen & suit_mask(suit_of(view.best_card)) & above(view.best_card))
    at = one_hot(inputs, at, still_needs(view, view.best_seat), -1, 2)
    about_the_trick = (
        view.led == view.trump,
        view.hand & suit_mask(view.led) == 0,
        2 / (1 + higher),
        view.legal & winners == 0,
        view.legal & ~winners == 0,
        hungry_to_play / 2,
        full_to_play / 2,
    )
    return add_inputs(inputs, at, about_the_trick)


@helper
def describe_scoring(
    view: KernelView, points: Floats, per_point: float, inputs: Floats, at: int
) -> int:
    """Describe the scoring around the seat's bid, or around an ordinary bid while it has none."""
    size = view.hand_size
    won = byte(view.won, view.seat)
    ordinary_bid = min(size // view.players + 1, size)
    bid = pick(is_bidding(view), ordinary_bid, byte(view.bids, view.seat))
    if_made = points[bid, bid]
    as_it_stands = points[bid, won]
    most_tricks = min(won + max(popcount(view.hand), 1), size)
    one_over = min(bid + 1, size)
    one_short = max(bid - 1, 0)
    higher = min(bid + 2, size)
    second_trick_over_nil = points[0, min(2, size)] - points[0, 1]
    # Each is in made bids, with an offset that keeps it positive.
    about_the_scoring = (
        (if_made - points[bid, one_over]) * per_point + 0.5,
        (if_made - points[bid, one_short]) * per_point + 0.5,
        (points[0, 0] - points[0, 1]) * per_point + 0.5,
        3 * (points[1, 1] - points[0, 0]) * per_point + 1.0,
        3 * (points[higher, higher] - points[higher - 1, higher - 1]) * per_point + 0.5,
        3 * points[0, 1] * per_point + 2.0,
        3 * points[1, 0] * per_point + 2.0,
        3 * second_trick_over_nil * per_point + 2.0,
        (points[bid, min(won + 1, most_tricks)] - as_it_stands) * per_point + 2.0,
        (points[bid, most_tricks] - as_it_stands) * per_point + 2.0,
    )
    return add_inputs(inputs, at, about_the_scoring)
