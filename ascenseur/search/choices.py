"""The legal moves that are worth weighing, and what a hand is certain of.

Two cards of a suit are equivalent if no card that is still in play lies between them, so only one
need be tried. A bid is "sensible" unless two things both hold: the hand cannot make it however the
cards lie, and some bid that the hand can make always pays at least as much.
"""

import numpy as np
from numpy.typing import NDArray

from ..batch.bits import (
    Floats,
    Ints,
    above,
    bit_matrix,
    byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from ..batch.jit import helper, kernel
from ..batch.layout import KernelView, is_bidding, read_view, with_bid
from ..batch.rules import KernelRules, beats, opening_leader, points_array
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK, SUIT_SIZE, Suit

_SUITS = len(Suit)
_TWOS = sum(1 << (SUIT_SIZE * suit) for suit in Suit)
_SAFE_SHIFT = 63  # a mask that keeps a shift in range even where there is no best card


def choices_in(views: ViewBatch) -> Ints:
    """Give each row's mask of the sensible bids, or of the distinct cards."""
    return _choices(views.words, views.kernel_rules, points_array(views.rules))


def sensible_moves(views: ViewBatch) -> Ints:
    """Give the legal moves, without the bids that a hand cannot make however the cards lie.

    Args:
        views: The positions.

    Returns:
        A mask of bids or of cards for each row.
    """
    return np.where(views.is_bidding, choices_in(views), views.legal)


def distinct_moves(views: ViewBatch) -> Ints:
    """Give each row's mask of legal moves, with only the lowest of equivalent cards."""
    return np.where(views.is_bidding, views.legal, choices_in(views))


def are_settled(views: ViewBatch) -> NDArray[np.bool_]:
    """Say whether each seat scores the same however many of the tricks left it takes."""
    own = np.arange(len(views)), views.seat
    points = points_array(views.rules)[views.hand_size, views.bids[own].clip(0)]
    more = np.arange(points.shape[1]) - views.tricks_won[own][:, None]
    is_possible = (more >= 0) & (more <= bit_matrix(views.hand).sum(axis=1, keepdims=True))
    changes = is_possible & (points != points[more == 0][:, None])
    is_settled: NDArray[np.bool_] = ~views.is_bidding & ~changes.any(axis=1)
    return is_settled


def lowest_equivalents(views: ViewBatch) -> Ints:
    """Give by `[row, move]` the one of `distinct_moves` that stands for each legal move."""
    is_distinct = bit_matrix(distinct_moves(views))
    lowest: Ints = np.maximum.accumulate(np.where(is_distinct, np.arange(FULL_DECK), 0), axis=1)
    return lowest


@helper
def distinct_cards(view: KernelView) -> int:
    """Give the legal cards that are worth weighing.

    Args:
        view: The position, from `read_view`.

    Returns:
        Their mask, which has only the lowest of each run of equivalent cards.
    """
    rivals = view.unseen | pick(view.trick_size > 0, 1 << (view.best_card & _SAFE_SHIFT), 0)
    return lowest_of_runs(view.legal, rivals)


@helper
def lowest_of_runs(cards: int, rivals: int) -> int:
    """Keep only the lowest of each run: `cards` of one suit that have no rival between them."""
    gaps = ~(rivals | cards) & ~_TWOS
    # Adding a bit just above each card carries it through the gap, to the next card that counts.
    touched = ((cards << 1) & ~_TWOS) + gaps
    return cards & ~(touched & ~_TWOS)


@kernel
def _choices(words: Ints, rules: KernelRules, points: Ints) -> Ints:
    choices = np.empty(words.shape[1], np.int64)
    bidders = 0
    for row in range(len(choices)):  # a loop of its own, which vectorises
        view = read_view(words, row, rules)
        choices[row] = distinct_cards(view)
        bidders = bidders + is_bidding(view)
    if not bidders:
        return choices
    for row in range(len(choices)):
        view = read_view(words, row, rules)
        if is_bidding(view):
            choices[row] = sensible_bids(view, points[view.hand_size])
    return choices


@helper
def sure_trumps(trumps: int, rivals: int) -> int:
    """Count the tricks that some trumps must take, since each rival beats only one of them.

    Args:
        trumps: The mask of the trumps in a hand.
        rivals: The mask of the trumps that may be in other hands.

    Returns:
        The number of tricks.
    """
    sure = 0
    while trumps:
        sure = max(sure, popcount(trumps) - popcount(rivals & above(lowest_bit(trumps))))
        trumps &= trumps - 1
    return sure


@helper
def fewest_tricks(view: KernelView, hand: int, leads: bool) -> int:
    """Count the tricks that `hand` cannot avoid. `leads` says whether it leads the next trick."""
    if leads:
        # Strike out each suit whose lowest card is still a winner.
        exits = hand
        while exits and view.unseen & beats(lowest_bit(exits), view.trump) == 0:
            exits &= ~suit_mask(suit_of(lowest_bit(exits)))
        if not exits:
            return popcount(hand)  # it can never lose the lead
    trumps = suit_mask(view.trump)
    return sure_trumps(hand & trumps, view.unseen & trumps)


@helper
def _can_take_a_trick(view: KernelView) -> bool:
    """Say whether the hand has a trump, or a card above one that another seat may lead."""
    can_win = view.hand & suit_mask(view.trump) != 0
    for suit in range(_SUITS):
        others = view.unseen & suit_mask(suit)
        their_lowest = others & -others
        from_there_up = -their_lowest
        can_win |= view.hand & suit_mask(suit) & from_there_up != 0
    return can_win


@helper
def leads_with(view: KernelView, bid: int) -> bool:
    """Say whether the seat would lead first after `bid`, as the others' bids stand."""
    return opening_leader(view.rules, view.dealer, with_bid(view.bids, view.seat, bid)) == view.seat


@helper
def _trick_range(view: KernelView, bid: int) -> tuple[int, int]:
    """Give the fewest and the most tricks that can follow `bid`."""
    leads = leads_with(view, bid)
    surely_leads = leads
    if view.rules.highest_bidder_leads:  # then a later bid may take the lead away
        for seat in range(view.players):
            surely_leads &= seat == view.seat or byte(view.bids, seat) >= 0
    most = view.hand_size if leads or _can_take_a_trick(view) else 0
    return fewest_tricks(view, view.hand, surely_leads), most


@helper
def sensible_bids(view: KernelView, points: Ints | Floats) -> int:
    """Give the mask of the sensible bids, under a scoring with these `points[bid, tricks]`."""
    if not view.hand:  # a blind bid
        return view.legal
    least, most = _trick_range(view, 0)
    from_least_to_most = (1 << (most + 1)) - (1 << least)
    possible = view.legal & from_least_to_most
    if view.rules.highest_bidder_leads:  # then the range of tricks depends on the bid
        for bid in range(1, view.hand_size + 1):
            least, most = _trick_range(view, bid)
            possible &= ~(1 << bid)
            if least <= bid <= most:
                possible |= view.legal & (1 << bid)

    # Under some scorings a sure miss pays best, and then that bid stays.
    sensible = view.legal
    hopeless = view.legal & ~possible
    while hopeless:
        bid = lowest_bit(hopeless)
        hopeless &= hopeless - 1
        least, most = _trick_range(view, bid)
        others = possible
        while others:
            if _never_pays_less(points, lowest_bit(others), bid, least, most):
                sensible ^= 1 << bid
                break
            others &= others - 1
    return sensible


@helper
def _never_pays_less(points: Ints | Floats, bid: int, other: int, least: int, most: int) -> bool:
    never = True
    for tricks in range(least, most + 1):
        never &= points[bid, tricks] >= points[other, tricks]
    return never
