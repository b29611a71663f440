"""What the network sees, and what its outputs stand for.

Suits are put in a canonical order: trumps, then the suit led, then the rest by what is held in
them. A card is known by how many cards still in play beat it in its suit, so touching cards share
one output. Seats are counted from the one to act. Every input is an int8 in which `ONE` means 1.
"""

from functools import cache
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import (
    ONE_SUIT,
    Floats,
    Ints,
    KernelRules,
    KernelView,
    above,
    beats,
    byte,
    has_hook,
    has_played,
    helper,
    is_bidding,
    is_void,
    kernel,
    left_of,
    lowest_bit,
    popcount,
    read_view,
    standard_scoring,
    still_needs,
    suit_mask,
    suit_of,
)

Int8s = NDArray[np.int8]

ONE = 32
SUIT_SLOTS = 5  # trumps, then up to four plain suits
OPPONENTS = 6


def _starts(*widths: int) -> list[int]:
    """Where each group of inputs starts, and last where they end."""
    return list(accumulate(widths, initial=0))


# A suit's inputs: the cards in hand by how many beat them and by how few they beat, then the rest.
(
    _BY_HIGHER, _BY_LOWER, _LENGTH, _UNSEEN, _SCARCITY, _HEADS_TRICK, _VOIDS, SUIT_WIDTH
) = _starts(13, 4, 4, 1, 1, 1, OPPONENTS)  # fmt: skip
# An opponent's. A name that ends in IS stands for a group with one input for each value.
(
    _YET_TO_BID, _THEIR_NEED_IS, _THEIR_NEED, _THEIR_BID, _YET_TO_PLAY, _IS_WINNING, _IS_HOPELESS,
    SEAT_WIDTH,
) = _starts(1, 5, 1, 1, 1, 1, 1)  # fmt: skip
# The round's, a line each for any move, a bid, a card, and a card that follows others.
(
    _PLAYERS_IS, _CARDS_LEFT_IS, _CARDS_LEFT, _HAND_SIZE, _SHARE_DEALT, _NO_TRUMPS, _NIL_STAKE,
    _TRICK_BONUS, _POINTS_OVER, _POINTS_SHORT, _SEATS_AFTER_IS, _SEATS_BEFORE, _IS_FIRST,
    _IS_BIDDING, _HAS_HOOK, _SURPLUS_BID, _UNCLAIMED_IS,
    _NEED_IS, _NEED, _BID, _NEED_A_CARD, _OVERBID_IS, _POINTS_FOR_MORE,
    _TRUMP_LED, _CANNOT_FOLLOW, _WINNERS_NEED_IS, _HIGHER_UNSEEN, _BEST_IS_SAFE, _WINNING_CARDS,
    _CANNOT_WIN, _MUST_WIN, _HUNGRY_AFTER, _BUSTED_AFTER,
    ROUND_WIDTH,
) = _starts(
    5, 10, 1, 1, 1, 1, 1, 1, 1, 1, 4, 1, 1,
    1, 1, 1, 7,
    7, 1, 1, 1, 7, 3,
    1, 1, 4, 1, 1, 1, 1, 1, 1, 1,
)  # fmt: skip
SEATS_AT = SUIT_SLOTS * SUIT_WIDTH
ROUND_AT = SEATS_AT + OPPONENTS * SEAT_WIDTH
FEATURES = ROUND_AT + ROUND_WIDTH
CARD_CHOICES = SUIT_SLOTS * 13
CHOICES = CARD_CHOICES + 18


def features(views: ViewBatch) -> tuple[Int8s, Int8s]:
    """`inputs[row, FEATURES]`, and `moves[row, CHOICES]`: each output's move, or −1 if illegal."""
    rules = views.rules
    inputs = np.zeros((len(views), FEATURES), np.int8)
    moves = np.full((len(views), CHOICES), -1, np.int8)
    points = standard_scoring(rules).points
    _fill(views.words, views.kernel_rules, points, small_bid_worth(rules), inputs, moves)
    return inputs, moves


@cache
def small_bid_worth(rules: Rules) -> float:
    """What making a small bid is worth, in standard points."""
    points = standard_scoring(rules).points[1]
    made, missed = points[0, 0] + points[1, 1], points[0, 1] + points[1, 0]
    return max(float(abs(made - missed)) / 2, 1.0)


@helper
def scaled(value: float) -> int:
    return int(min(max(value * ONE, -127.0), 127.0))


@helper
def slot_of(view: KernelView, suit: int) -> int:
    if suit == view.trump:
        return 0
    slot = 1
    for other in range(4):
        slot += (other != view.trump) & (_precedence(view, other) > _precedence(view, suit))
    return slot


@helper
def _precedence(view: KernelView, suit: int) -> int:
    held = view.hand >> 13 * suit & ONE_SUIT
    unseen = popcount(view.unseen & suit_mask(suit))
    return (suit == view.led) << 24 | popcount(held) << 20 | held << 6 | unseen << 2 | suit


@helper
def _describe_suit(view: KernelView, suit: int, inputs: Int8s, moves: Int8s) -> None:
    slot = slot_of(view, suit)
    at = slot * SUIT_WIDTH
    cards = view.hand & suit_mask(suit)
    unseen = view.unseen & suit_mask(suit)
    holds_best = view.trick_size > 0 and suit_of(view.best_card) == suit
    rivals = unseen | (1 << view.best_card if holds_best else 0)
    for count in range(min(popcount(cards), 4)):
        inputs[at + _LENGTH + count] = ONE
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        higher = popcount(rivals & above(card))
        lower = popcount(rivals) - higher
        inputs[at + _BY_HIGHER + higher] = min(inputs[at + _BY_HIGHER + higher] + ONE, 127)
        if lower < 4:
            inputs[at + _BY_LOWER + lower] = min(inputs[at + _BY_LOWER + lower] + ONE, 127)
        playable = not is_bidding(view) and view.legal >> card & 1
        if playable and moves[13 * slot + higher] < 0:
            moves[13 * slot + higher] = card
    inputs[at + _UNSEEN] = scaled(popcount(unseen) / 6)
    inputs[at + _SCARCITY] = scaled(2 / (1 + popcount(unseen)))
    inputs[at + _HEADS_TRICK] = ONE * holds_best
    for steps in range(1, view.players):
        seat = left_of(view.seat, steps, view.players)
        inputs[at + _VOIDS + place_of(view, steps)] = ONE * is_void(view, seat, suit)


@helper
def place_of(view: KernelView, steps: int) -> int:
    """Of six places for opponents, the right-hand neighbour takes the last at every table size."""
    return 5 if steps == view.players - 1 else steps - 1


@helper
def _describe_opponent(view: KernelView, steps: int, inputs: Int8s) -> None:
    seat = left_of(view.seat, steps, view.players)
    at = SEATS_AT + SEAT_WIDTH * place_of(view, steps)
    if byte(view.bids, seat) < 0:
        inputs[at + _YET_TO_BID] = ONE
        return
    needs = still_needs(view, seat)
    inputs[at + _THEIR_NEED_IS + 1 + min(max(needs, -1), 3)] = ONE
    inputs[at + _THEIR_NEED] = scaled(max(needs, 0) / 2)
    inputs[at + _THEIR_BID] = scaled(byte(view.bids, seat) / 2)
    inputs[at + _YET_TO_PLAY] = ONE * (view.trick_size > 0 and not has_played(view, seat))
    inputs[at + _IS_WINNING] = ONE * (seat == view.best_seat)
    inputs[at + _IS_HOPELESS] = ONE * (needs > popcount(view.hand))


@helper
def _describe_round(view: KernelView, points: Floats, unit: float, inputs: Int8s) -> None:
    at, left, bidding = ROUND_AT, popcount(view.hand), is_bidding(view)
    wanted = 0
    for seat in range(view.players):
        wanted += max(still_needs(view, seat), 0)
    inputs[at + _PLAYERS_IS + view.players - 3] = ONE
    inputs[at + _CARDS_LEFT_IS + min(left, 10) - 1] = ONE
    inputs[at + _CARDS_LEFT] = scaled(left / 5)
    inputs[at + _HAND_SIZE] = scaled(view.hand_size / 5)
    inputs[at + _SHARE_DEALT] = scaled(
        2 * (view.players - 1) * left / max(popcount(view.unseen), 1)
    )
    inputs[at + _NO_TRUMPS] = ONE * (view.trump < 0)
    inputs[at + _NIL_STAKE] = scaled((points[0, 0] - points[0, 1]) / unit)
    inputs[at + _TRICK_BONUS] = scaled(3 * (points[1, 1] - points[0, 0]) / unit)
    inputs[at + _POINTS_OVER] = scaled(5 * points[0, 1] / unit)
    inputs[at + _POINTS_SHORT] = scaled(5 * points[1, 0] / unit)
    before = view.step if bidding else view.trick_size
    inputs[at + _SEATS_AFTER_IS + min(view.players - 1 - before, 3)] = ONE
    inputs[at + _SEATS_BEFORE] = scaled(before / 3)
    inputs[at + _IS_FIRST] = ONE * (before == 0)
    if bidding:
        inputs[at + _IS_BIDDING] = ONE
        inputs[at + _HAS_HOOK] = ONE * (has_hook(view.rules, view.hand_size))
        inputs[at + _SURPLUS_BID] = scaled((wanted - before * left / view.players) / 2)
        inputs[at + _UNCLAIMED_IS + min(max(left - wanted, -1), 5) + 1] = ONE
        return
    bid, won = byte(view.bids, view.seat), byte(view.won, view.seat)
    inputs[at + _NEED_IS + min(max(bid - won, -1), 5) + 1] = ONE
    inputs[at + _NEED] = scaled((bid - won) / 2)
    inputs[at + _BID] = scaled(bid / 2)
    inputs[at + _NEED_A_CARD] = scaled((bid - won) / left)
    inputs[at + _OVERBID_IS + min(max(wanted - left, -3), 3) + 3] = ONE
    for more in range(1, min(left, 3) + 1):
        inputs[at + _POINTS_FOR_MORE - 1 + more] = scaled(
            (points[bid, won + more] - points[bid, won]) / unit
        )
    if view.trick_size:
        winners = beats(view.best_card, view.trump)
        best_needs = still_needs(view, view.best_seat)
        suit = view.unseen & suit_mask(suit_of(view.best_card))
        higher = popcount(suit & above(view.best_card))
        inputs[at + _TRUMP_LED] = ONE * (view.led == view.trump)
        inputs[at + _CANNOT_FOLLOW] = ONE * (view.hand & suit_mask(view.led) == 0)
        inputs[at + _WINNERS_NEED_IS + min(max(best_needs, -1), 2) + 1] = ONE
        inputs[at + _HIGHER_UNSEEN] = scaled(higher / 4)
        inputs[at + _BEST_IS_SAFE] = scaled(2 / (1 + higher))
        inputs[at + _WINNING_CARDS] = scaled(popcount(view.legal & winners) / 2)
        inputs[at + _CANNOT_WIN] = ONE * (view.legal & winners == 0)
        inputs[at + _MUST_WIN] = ONE * (view.legal & ~winners == 0)
        for steps in range(1, view.players - view.trick_size):
            needs = still_needs(view, left_of(view.seat, steps, view.players))
            inputs[at + _HUNGRY_AFTER] += ONE // 2 * (needs > 0)
            inputs[at + _BUSTED_AFTER] += ONE // 2 * (needs < 0)


@kernel
def _fill(
    words: Ints,
    rules: KernelRules,
    points: Floats,
    unit: float,
    inputs: Int8s,
    moves: Int8s,
) -> None:
    for row in range(len(inputs)):
        view, row_inputs, row_moves = read_view(words, row, rules), inputs[row], moves[row]
        for suit in range(4):
            _describe_suit(view, suit, row_inputs, row_moves)
        for steps in range(1, view.players):
            _describe_opponent(view, steps, row_inputs)
        _describe_round(view, points[view.hand_size], unit, row_inputs)
        if is_bidding(view):
            for bid in range(view.hand_size + 1):
                row_moves[CARD_CHOICES + bid] = bid if view.legal >> bid & 1 else -1
