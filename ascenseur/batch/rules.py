"""The rules as kernels ask them: the compiled twin of `engine/rules.py`."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import mask_of
from ..engine.rules import Rules
from .bits import Ints, above, byte, pick, read_only, suit_mask, suit_of
from .jit import helper


class KernelRules(NamedTuple):
    """What the helpers below need of `Rules`, as integers. `views.kernel_rules` is one."""

    players: int
    deck: int  # as a mask
    hook_from: int
    dealer_leads: bool
    highest_bidder_leads: bool


@lru_cache(maxsize=1024)
def kernel_rules(rules: Rules) -> KernelRules:
    return KernelRules(
        rules.players,
        mask_of(rules.cards),
        rules.hook_from,
        rules.first_leader == "dealer",
        rules.first_leader == "highest-bidder",
    )


@lru_cache(maxsize=256)
def points_array(rules: Rules) -> Ints:
    """Points as `[hand size, bid, tricks]`."""
    side = rules.largest_scored_hand + 1
    return read_only(np.array([rules.points_table] * side, np.int64))


def points_of(rules: Rules, hand_sizes: Any, bids: NDArray[Any], tricks: NDArray[Any]) -> Ints:
    """`Rules.points` over arrays, which are broadcast together."""
    points = points_array(rules)
    side = np.int16(len(points))
    scored: Ints = points.take(bids * side + tricks + np.asarray(hand_sizes, np.int16) * side**2)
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
    return left_of(dealer, place + 1, rules.players)


@helper
def opening_leader(rules: KernelRules, dealer: int, bids: int) -> int:
    """The seat that leads to the first trick, as `bids` (a byte a seat) stand."""
    leader = pick(rules.dealer_leads, dealer, bidder_at(rules, dealer, 0))
    if rules.highest_bidder_leads:
        for place in range(1, rules.players):
            seat = bidder_at(rules, dealer, place)
            leader = pick(byte(bids, seat) > max(byte(bids, leader), 0), seat, leader)
    return leader


@helper
def has_hook(rules: KernelRules, hand_size: int) -> bool:
    return hand_size >= rules.hook_from


@helper
def legal_bids(rules: KernelRules, hand_size: int, is_dealer: bool, bid_sum: int) -> int:
    barred = hand_size - bid_sum
    hooked = is_dealer & has_hook(rules, hand_size) & (barred >= 0)
    return (2 << hand_size) - 1 & ~pick(hooked, 1 << (barred & 63), 0)


@helper
def legal_cards(hand: int, led: int) -> int:
    following = hand & suit_mask(led)
    return pick(following != 0, following, hand)


@helper
def beats(best_card: int, trump: int) -> int:
    """The cards that would take the trick from `best_card`."""
    suit = suit_of(best_card)
    return suit_mask(suit) & above(best_card) | pick(suit == trump, 0, suit_mask(trump))
