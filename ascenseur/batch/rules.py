"""The rules as kernels ask them: the compiled twin of `engine/rules.py`."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.rules import Rules
from .bits import Ints, above, byte, pick, popcount, read_only, suit_mask, suit_of
from .jit import helper
from .lanes import at_least


class KernelRules(NamedTuple):
    """What the helpers below need of `Rules`, as integers. `views.kernel_rules` is one."""

    players: int
    deck: int  # as a mask
    hook_from: int
    dealer_leads: bool
    highest_bidder_leads: bool
    sealed: bool
    blind: bool
    must_trump: bool
    must_beat: bool
    must_break: bool  # trumps, before they are led
    leads_trumps_last: bool
    shows_dealers_card: bool  # for trumps, if the whole deck is dealt
    steps_to_first_bidder: int  # to the left, from the dealer
    steps_to_first_leader: int  # the same, if all bids are equal


@lru_cache(maxsize=1024)
def kernel_rules(rules: Rules) -> KernelRules:
    return KernelRules(
        players=rules.players,
        deck=rules.deck_mask,
        hook_from=rules.hook_from,
        dealer_leads=rules.first_leader == "dealer",
        highest_bidder_leads=rules.first_leader == "highest-bidder",
        sealed=rules.bidding == "sealed",
        blind=rules.blind,
        must_trump=rules.duty != "follow",
        must_beat=rules.duty == "beat",
        must_break=rules.trump_lead == "broken",
        leads_trumps_last=rules.trump_lead == "last",
        shows_dealers_card=rules.no_stock_trump == "dealer-card",
        steps_to_first_bidder=rules.steps_to_first_bidder,
        steps_to_first_leader=rules.steps_to_first_leader,
    )


@lru_cache(maxsize=256)
def points_array(rules: Rules) -> Ints:
    """Points as `[hand size, bid, tricks]`."""
    side = rules.largest_scored_hand + 1
    points = np.zeros((side, side, side), np.int64)
    if rules.scores_by_hand_size:
        for size in range(1, side):
            points[size, : size + 1, : size + 1] = rules.points_in_round(size)
    else:
        points[:] = rules.points_table
    return read_only(points)


def points_of(rules: Rules, hand_sizes: Any, bids: NDArray[Any], tricks: NDArray[Any]) -> Ints:
    """`Rules.points` over arrays, which are broadcast together."""
    points = points_array(rules)
    rows = np.asarray(hand_sizes, np.int16) * len(points) + bids.astype(np.int16)
    scored: Ints = points.take(rows * len(points) + tricks)
    return scored


@lru_cache(maxsize=256)
def bidding_places(rules: Rules) -> Ints:
    """`[dealer, seat]`: where each seat comes in the bidding, from 0."""
    orders = [rules.bidding_order(dealer) for dealer in range(rules.players)]
    return read_only(np.argsort(orders).astype(np.int64))


@helper
def left_of(seat: int, steps: int, players: int) -> int:
    """The seat up to a full circle to the left."""
    return pick(seat + steps >= players, seat + steps - players, seat + steps)


@helper
def bidder_at(rules: KernelRules, dealer: int, place: int) -> int:
    """The seat that bids in `place`, from 0."""
    return left_of(dealer, place + rules.steps_to_first_bidder, rules.players)


@helper
def place_in_bidding(rules: KernelRules, dealer: int, seat: int) -> int:
    return left_of(seat, rules.players - bidder_at(rules, dealer, 0), rules.players)


@helper
def bids_last(rules: KernelRules, dealer: int, seat: int) -> bool:
    return seat == bidder_at(rules, dealer, rules.players - 1)


@helper
def dealer_holds_turned(rules: KernelRules, hand_size: int) -> bool:
    """Say whether a card that is turned in a round of that size is one of the dealer's."""
    return rules.shows_dealers_card & (hand_size * rules.players == popcount(rules.deck))


@helper
def is_blind(rules: KernelRules, hand_size: int) -> bool:
    return rules.blind & (hand_size == 1)


@helper
def first_bidder_leads(rules: KernelRules) -> bool:
    is_same_seat = rules.steps_to_first_leader == rules.steps_to_first_bidder
    return is_same_seat and not rules.highest_bidder_leads


@helper
def opening_leader(rules: KernelRules, dealer: int, bids: int) -> int:
    """The seat that leads to the first trick, as `bids` (a byte a seat) stand."""
    leader = left_of(dealer, rules.steps_to_first_leader, rules.players)
    if rules.highest_bidder_leads:
        for place in range(1, rules.players):
            seat = bidder_at(rules, dealer, place)
            leader = pick(byte(bids, seat) > at_least(byte(bids, leader), 0), seat, leader)
    return leader


@helper
def has_hook(rules: KernelRules, hand_size: int) -> bool:
    return hand_size >= rules.hook_from


@helper
def legal_bids(rules: KernelRules, hand_size: int, is_last: bool, bid_sum: int) -> int:
    barred = hand_size - bid_sum
    hooked = is_last & has_hook(rules, hand_size) & (barred >= 0)
    return (2 << hand_size) - 1 & ~pick(hooked, 1 << (barred & 63), 0)


@helper
def beats(best_card: int, trump: int) -> int:
    """The cards that would take the trick from `best_card`."""
    suit = suit_of(best_card)
    return suit_mask(suit) & above(best_card) | pick(suit == trump, 0, suit_mask(trump))


@helper
def has_more_duties(rules: KernelRules) -> bool:
    """Whether more is asked than to follow suit."""
    return rules.must_trump | rules.must_break | rules.leads_trumps_last


@helper
def duties(
    rules: KernelRules, led: int, best_card: int, trump: int, played: int
) -> tuple[int, int, int]:
    """Masks of the cards that must be played if they can, the most binding first; 0 for none."""
    trumps, leads = suit_mask(trump), led < 0
    is_unbroken = rules.must_break & (played & trumps == 0)
    bars_trumps = (trumps != 0) & (is_unbroken | rules.leads_trumps_last)
    return (
        pick(leads, pick(bars_trumps, ~trumps, 0), suit_mask(led)),
        pick(rules.must_trump & (not leads), trumps, 0),
        pick(rules.must_beat & (not leads), beats(best_card, trump), 0),
    )


@helper
def narrowed(cards: int, duty: int) -> int:
    return pick(cards & duty != 0, cards & duty, cards)


@helper
def ruled_out_by(card: int, duties: tuple[int, int, int]) -> int:
    """The cards that a player cannot hold who plays `card` under these duties."""
    allowed, lacking = -1, 0
    for duty in duties:
        is_met = duty >> (card & 63) & 1 == 1
        lacking |= pick(is_met, 0, duty & allowed)
        allowed &= pick(is_met, duty, -1)
    return lacking
