"""The rules as kernels ask them: the compiled twin of `engine/rules.py`."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..engine.rules import Rules
from .bits import SAFE_CARD, Ints, above, byte, pick, popcount, read_only, suit_mask, suit_of
from .jit import helper
from .simd.lanes import at_least

OneOrMany = TypeVar("OneOrMany", int, Ints)


class KernelRules(NamedTuple):
    """What the helpers below need of `Rules`, as integers. `views.kernel_rules` gives it."""

    players: int
    deck: int  # as a mask
    hook_from: int  # the smallest hand size at which the last bidder is hooked
    dealer_leads: bool
    highest_bidder_leads: bool
    sealed: bool
    blind: bool
    must_trump: bool
    must_beat: bool
    must_break: bool  # a trump may not be led until one has been played
    leads_trumps_last: bool
    shows_dealers_card: bool  # if the whole deck is dealt, a card of the dealer's sets trumps
    steps_to_first_bidder: int  # how many seats to the dealer's left the first bidder sits
    steps_to_first_leader: int  # the same for the first leader, if all bids are equal


@lru_cache(maxsize=1024)
def kernel_rules(rules: Rules) -> KernelRules:
    """Give the rules in the form that kernels take."""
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
    """Give a scoring as a table, which can be passed to a kernel.

    Args:
        rules: The game's rules, such as `views.rules`.

    Returns:
        A read-only array of points, by `[hand size, bid, tricks]`.
    """
    side = rules.largest_scored_hand + 1
    points = np.zeros((side, side, side), np.int64)
    if rules.scores_by_hand_size:
        for size in range(1, side):
            points[size, : size + 1, : size + 1] = rules.points_in_round(size)
    else:
        points[:] = rules.points_table
    return read_only(points)


def points_of(rules: Rules, hand_sizes: Any, bids: NDArray[Any], tricks: NDArray[Any]) -> Ints:
    """Apply `Rules.points` to arrays, which are broadcast together."""
    points = points_array(rules)
    side = len(points)
    size_and_bid = np.asarray(hand_sizes, np.int16) * side + bids.astype(np.int16)
    scored: Ints = points.take(size_and_bid * side + tricks)  # by its index in the flat table
    return scored


@lru_cache(maxsize=256)
def bidding_places(rules: Rules) -> Ints:
    """Give by `[dealer, seat]` where each seat comes in the bidding, from 0."""
    orders = [rules.bidding_order(dealer) for dealer in range(rules.players)]
    return read_only(np.argsort(orders).astype(np.int64))


@helper
def left_of(seat: int, steps: int, players: int) -> int:
    """Count round the table in the order of play.

    Args:
        seat: The seat to count from.
        steps: How many seats to go, from 0 to `players`.
        players: The number of seats.

    Returns:
        The seat that is so far to the left.
    """
    return pick(seat + steps >= players, seat + steps - players, seat + steps)


@helper
def steps_between(start: int, seat: int, players: int) -> int:
    """Say how many steps to the left of `start` a seat is, from 0."""
    return left_of(seat, players - start, players)


@helper
def bidder_at(rules: KernelRules, dealer: int, place: int) -> int:
    """Give the seat that comes at `place` in the bidding, from 0."""
    return left_of(dealer, place + rules.steps_to_first_bidder, rules.players)


@helper
def place_in_bidding(rules: KernelRules, dealer: int, seat: int) -> int:
    """Say where a seat comes in the bidding.

    Args:
        rules: `view.rules`.
        dealer: The dealer's seat.
        seat: Any seat.

    Returns:
        How many seats bid before it.
    """
    return steps_between(bidder_at(rules, dealer, 0), seat, rules.players)


@helper
def bids_last(rules: KernelRules, dealer: int, seat: int) -> bool:
    """Say whether `seat` is the last to bid."""
    return seat == bidder_at(rules, dealer, rules.players - 1)


@helper
def dealer_holds_turned(rules: KernelRules, hand_size: int) -> bool:
    """Say whether a card that is turned in a round of that size is one of the dealer's."""
    return rules.shows_dealers_card & (hand_size * rules.players == popcount(rules.deck))


@helper
def is_blind(rules: KernelRules, hand_size: int) -> bool:
    """Say whether the players see all hands but their own, in a round of that size."""
    return rules.blind & (hand_size == 1)


@helper
def first_bidder_leads(rules: KernelRules) -> bool:
    """Say whether the first bidder leads to the first trick, whatever is bid."""
    is_same_seat = rules.steps_to_first_leader == rules.steps_to_first_bidder
    return is_same_seat and not rules.highest_bidder_leads


@helper
def opening_leader(rules: KernelRules, dealer: int, bids: int) -> int:
    """Say who leads to the first trick.

    Args:
        rules: `view.rules`.
        dealer: The dealer's seat.
        bids: `view.bids`, which matter if the highest bidder leads.

    Returns:
        That seat, as the bids stand.
    """
    leader = left_of(dealer, rules.steps_to_first_leader, rules.players)
    if rules.highest_bidder_leads:
        for place in range(1, rules.players):
            seat = bidder_at(rules, dealer, place)
            highest_bid = at_least(byte(bids, leader), 0)
            leader = pick(byte(bids, seat) > highest_bid, seat, leader)
    return leader


@helper
def has_hook(rules: KernelRules, hand_size: int) -> bool:
    """Say whether a round has the hook.

    Args:
        rules: `view.rules`.
        hand_size: The cards dealt to each seat.

    Returns:
        True if the last bid may not make the bids add up to the tricks.
    """
    return hand_size >= rules.hook_from


@helper
def every_bid(hand_size: OneOrMany) -> OneOrMany:
    """Give the mask of the bids from 0 to `hand_size`, for one hand size or an array of them."""
    return (2 << hand_size) - 1


@helper
def legal_bids(rules: KernelRules, hand_size: int, is_last: bool, bid_sum: int) -> int:
    """Give the mask of the bids that may follow earlier ones that add up to `bid_sum`."""
    barred = hand_size - bid_sum
    hooked = is_last & has_hook(rules, hand_size) & (barred >= 0)
    return every_bid(hand_size) & ~pick(hooked, 1 << (barred & SAFE_CARD), 0)


@helper
def beats(best_card: int, trump: int) -> int:
    """Find the cards that would take a trick.

    Args:
        best_card: The card that is winning the trick, such as `view.best_card`.
        trump: The suit of trumps, or −1.

    Returns:
        The mask of the higher cards of its suit, and of all trumps if it is not a trump.
    """
    suit = suit_of(best_card)
    higher_of_its_suit = suit_mask(suit) & above(best_card)
    return higher_of_its_suit | pick(suit == trump, 0, suit_mask(trump))


@helper
def has_more_duties(rules: KernelRules) -> bool:
    """Say whether the rules ask more of a player than to follow suit."""
    return rules.must_trump | rules.must_break | rules.leads_trumps_last


@helper
def duties(
    rules: KernelRules, led: int, best_card: int, trump: int, played: int
) -> tuple[int, int, int]:
    """Give masks of the cards that must be played if held, most binding first. 0 is no duty."""
    trumps = suit_mask(trump)
    leads = led < 0
    is_unbroken = rules.must_break & (played & trumps == 0)
    bars_trumps = (trumps != 0) & (is_unbroken | rules.leads_trumps_last)
    to_lead = pick(bars_trumps, ~trumps, 0)
    to_trump = pick(rules.must_trump & (not leads), trumps, 0)
    to_beat = pick(rules.must_beat & (not leads), beats(best_card, trump), 0)
    return pick(leads, to_lead, suit_mask(led)), to_trump, to_beat


@helper
def narrowed(cards: int, duty: int) -> int:
    """Give those of `cards` that meet a duty, or all of them if none does."""
    return pick(cards & duty != 0, cards & duty, cards)


@helper
def ruled_out_by(card: int, duties: tuple[int, int, int]) -> int:
    """Give the mask of the cards that a player must lack, if `card` was legal under `duties`."""
    allowed = -1  # the cards that meet the same earlier duties as `card`
    lacking = 0
    for duty in duties:
        is_met = (duty >> (card & SAFE_CARD)) & 1 == 1
        lacking |= pick(is_met, 0, duty & allowed)
        allowed &= pick(is_met, duty, -1)
    return lacking
