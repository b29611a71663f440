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
from ascenseur.batch.bits import (
    ONE_SUIT,
    SUIT_COUNT,
    Floats,
    Ints,
    above,
    byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import (
    KernelView,
    has_played,
    is_bidding,
    is_void,
    read_view,
    still_needs,
)
from ascenseur.batch.rules import KernelRules, beats, has_hook, left_of
from ascenseur.engine.cards import SUIT_SIZE
from ascenseur.search.scale import standard_scoring

Int8s = NDArray[np.int8]

ONE = 32
SUIT_SLOTS = 5  # trumps, then up to four plain suits
FEWEST_PLAYERS = 3
MOST_PLAYERS = 7
OPPONENTS = MOST_PLAYERS - 1
_BID_CHOICES = 18
_LARGEST_INPUT = 127


def _starts(*widths: int) -> list[int]:
    """List where each group of inputs starts, and last where they end."""
    return list(accumulate(widths, initial=0))


# A suit's inputs: the cards in hand by how many beat them and by how few they beat, then the rest.
(
    _BY_HIGHER, _BY_LOWER, _LENGTH, _UNSEEN, _SCARCITY, _HEADS_TRICK, _VOIDS, SUIT_WIDTH
) = _starts(13, 4, 4, 1, 1, 1, OPPONENTS)  # fmt: skip
# An opponent's inputs. A name that ends in IS is a one-hot group, with an input for each value.
(
    _YET_TO_BID, _THEIR_NEED_IS, _THEIR_NEED, _THEIR_BID, _YET_TO_PLAY, _IS_WINNING, _IS_HOPELESS,
    SEAT_WIDTH,
) = _starts(1, 5, 1, 1, 1, 1, 1)  # fmt: skip
# The round's inputs. The four lines of widths are for any move, a bid, a card, and a card that is
# not a lead.
(
    _PLAYERS_IS, _CARDS_LEFT_IS, _CARDS_LEFT, _HAND_SIZE, _SHARE_DEALT, _NO_TRUMPS, _NIL_STAKE,
    _TRICK_BONUS, _POINTS_OVER, _POINTS_SHORT, _SEATS_AFTER_IS, _SEATS_BEFORE, _IS_FIRST,
    _IS_BIDDING, _HAS_HOOK, _SURPLUS_BID, _UNCLAIMED_IS,
    _NEED_IS, _NEED, _BID, _NEED_PER_CARD, _OVERBID_IS, _POINTS_FOR_MORE,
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
CARD_CHOICES = SUIT_SLOTS * SUIT_SIZE
CHOICES = CARD_CHOICES + _BID_CHOICES


def features(views: ViewBatch) -> tuple[Int8s, Int8s]:
    """Give `inputs[row, FEATURES]`, and each output's move by `[row, choice]`, or −1 if illegal."""
    rules = views.rules
    inputs = np.zeros((len(views), FEATURES), np.int8)
    moves = np.full((len(views), CHOICES), -1, np.int8)
    points = standard_scoring(rules).points
    _fill(views.words, views.kernel_rules, points, small_bid_worth(rules), inputs, moves)
    return inputs, moves


@cache
def small_bid_worth(rules: Rules) -> float:
    """Say what making a small bid is worth, in standard points."""
    points = standard_scoring(rules).points[1]
    made = points[0, 0] + points[1, 1]
    missed = points[0, 1] + points[1, 0]
    return max(float(abs(made - missed)) / 2, 1.0)


@helper
def scaled(value: float) -> int:
    """Quantise a real number to an int8 input."""
    return int(min(max(value * ONE, -_LARGEST_INPUT), _LARGEST_INPUT))


@helper
def _flag(is_so: bool) -> int:
    return pick(is_so, ONE, 0)


@helper
def _set_one_hot(inputs: Int8s, at: int, value: int, lowest: int, highest: int) -> None:
    """Set the input for `value`, clipped to its range, in the one-hot group that starts at `at`."""
    inputs[at + min(max(value, lowest), highest) - lowest] = ONE


@helper
def slot_of(view: KernelView, suit: int) -> int:
    """Give a suit's place in the canonical order."""
    if suit == view.trump:
        return 0
    slot = 1
    for other in range(SUIT_COUNT):
        slot += (other != view.trump) & (_precedence(view, other) > _precedence(view, suit))
    return slot


@helper
def _precedence(view: KernelView, suit: int) -> int:
    """Give a number that is larger for a plain suit that comes earlier in that order."""
    held = (view.hand >> (SUIT_SIZE * suit)) & ONE_SUIT
    unseen = popcount(view.unseen & suit_mask(suit))
    # Each of these takes the bits below the last, so that it only breaks the ties that are left.
    return ((suit == view.led) << 24) | (popcount(held) << 20) | (held << 6) | (unseen << 2) | suit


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
        inputs[at + _BY_HIGHER + higher] = min(
            inputs[at + _BY_HIGHER + higher] + ONE, _LARGEST_INPUT
        )
        if lower < 4:
            inputs[at + _BY_LOWER + lower] = min(
                inputs[at + _BY_LOWER + lower] + ONE, _LARGEST_INPUT
            )
        playable = not is_bidding(view) and (view.legal >> card) & 1
        if playable and moves[SUIT_SIZE * slot + higher] < 0:
            moves[SUIT_SIZE * slot + higher] = card
    inputs[at + _UNSEEN] = scaled(popcount(unseen) / 6)
    inputs[at + _SCARCITY] = scaled(2 / (1 + popcount(unseen)))
    inputs[at + _HEADS_TRICK] = _flag(holds_best)
    for steps in range(1, view.players):
        seat = left_of(view.seat, steps, view.players)
        inputs[at + _VOIDS + place_of(view, steps)] = _flag(is_void(view, seat, suit))


@helper
def place_of(view: KernelView, steps: int) -> int:
    """Give an opponent's place among six. The right-hand neighbour always takes the last."""
    return OPPONENTS - 1 if steps == view.players - 1 else steps - 1


@helper
def _describe_opponent(view: KernelView, steps: int, inputs: Int8s) -> None:
    seat = left_of(view.seat, steps, view.players)
    at = SEATS_AT + SEAT_WIDTH * place_of(view, steps)
    if byte(view.bids, seat) < 0:
        inputs[at + _YET_TO_BID] = ONE
        return
    needs = still_needs(view, seat)
    _set_one_hot(inputs, at + _THEIR_NEED_IS, needs, -1, 3)
    inputs[at + _THEIR_NEED] = scaled(max(needs, 0) / 2)
    inputs[at + _THEIR_BID] = scaled(byte(view.bids, seat) / 2)
    inputs[at + _YET_TO_PLAY] = _flag(view.trick_size > 0 and not has_played(view, seat))
    inputs[at + _IS_WINNING] = _flag(seat == view.best_seat)
    inputs[at + _IS_HOPELESS] = _flag(needs > popcount(view.hand))


@helper
def _describe_round(view: KernelView, points: Floats, unit: float, inputs: Int8s) -> None:
    at = ROUND_AT
    left = popcount(view.hand)
    bidding = is_bidding(view)
    wanted = 0
    for seat in range(view.players):
        wanted += max(still_needs(view, seat), 0)
    inputs[at + _PLAYERS_IS + view.players - FEWEST_PLAYERS] = ONE
    inputs[at + _CARDS_LEFT_IS + min(left, 10) - 1] = ONE
    inputs[at + _CARDS_LEFT] = scaled(left / 5)
    inputs[at + _HAND_SIZE] = scaled(view.hand_size / 5)
    inputs[at + _SHARE_DEALT] = scaled(
        2 * (view.players - 1) * left / max(popcount(view.unseen), 1)
    )
    inputs[at + _NO_TRUMPS] = _flag(view.trump < 0)
    inputs[at + _NIL_STAKE] = scaled((points[0, 0] - points[0, 1]) / unit)
    inputs[at + _TRICK_BONUS] = scaled(3 * (points[1, 1] - points[0, 0]) / unit)
    inputs[at + _POINTS_OVER] = scaled(5 * points[0, 1] / unit)
    inputs[at + _POINTS_SHORT] = scaled(5 * points[1, 0] / unit)
    before = view.step if bidding else view.trick_size
    inputs[at + _SEATS_AFTER_IS + min(view.players - 1 - before, 3)] = ONE
    inputs[at + _SEATS_BEFORE] = scaled(before / 3)
    inputs[at + _IS_FIRST] = _flag(before == 0)
    if bidding:
        inputs[at + _IS_BIDDING] = ONE
        inputs[at + _HAS_HOOK] = _flag(has_hook(view.rules, view.hand_size))
        inputs[at + _SURPLUS_BID] = scaled((wanted - before * left / view.players) / 2)
        _set_one_hot(inputs, at + _UNCLAIMED_IS, left - wanted, -1, 5)
        return
    _describe_needs(view, points, unit, wanted, inputs)
    if view.trick_size:
        _describe_trick(view, inputs)


@helper
def _describe_needs(
    view: KernelView, points: Floats, unit: float, wanted: int, inputs: Int8s
) -> None:
    """Describe the tricks that the seat needs, beside those `wanted` by the whole table."""
    at = ROUND_AT
    left = popcount(view.hand)
    bid = byte(view.bids, view.seat)
    won = byte(view.won, view.seat)
    _set_one_hot(inputs, at + _NEED_IS, bid - won, -1, 5)
    inputs[at + _NEED] = scaled((bid - won) / 2)
    inputs[at + _BID] = scaled(bid / 2)
    inputs[at + _NEED_PER_CARD] = scaled((bid - won) / left)
    _set_one_hot(inputs, at + _OVERBID_IS, wanted - left, -3, 3)
    for more in range(1, min(left, 3) + 1):
        inputs[at + _POINTS_FOR_MORE - 1 + more] = scaled(
            (points[bid, won + more] - points[bid, won]) / unit
        )


@helper
def _describe_trick(view: KernelView, inputs: Int8s) -> None:
    at = ROUND_AT
    winners = beats(view.best_card, view.trump)
    best_needs = still_needs(view, view.best_seat)
    suit = view.unseen & suit_mask(suit_of(view.best_card))
    higher = popcount(suit & above(view.best_card))
    inputs[at + _TRUMP_LED] = _flag(view.led == view.trump)
    inputs[at + _CANNOT_FOLLOW] = _flag(view.hand & suit_mask(view.led) == 0)
    _set_one_hot(inputs, at + _WINNERS_NEED_IS, best_needs, -1, 2)
    inputs[at + _HIGHER_UNSEEN] = scaled(higher / 4)
    inputs[at + _BEST_IS_SAFE] = scaled(2 / (1 + higher))
    inputs[at + _WINNING_CARDS] = scaled(popcount(view.legal & winners) / 2)
    inputs[at + _CANNOT_WIN] = _flag(view.legal & winners == 0)
    inputs[at + _MUST_WIN] = _flag(view.legal & ~winners == 0)
    for steps in range(1, view.players - view.trick_size):
        needs = still_needs(view, left_of(view.seat, steps, view.players))
        inputs[at + _HUNGRY_AFTER] += pick(needs > 0, ONE // 2, 0)
        inputs[at + _BUSTED_AFTER] += pick(needs < 0, ONE // 2, 0)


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
        view = read_view(words, row, rules)
        row_inputs = inputs[row]
        row_moves = moves[row]
        for suit in range(SUIT_COUNT):
            _describe_suit(view, suit, row_inputs, row_moves)
        for steps in range(1, view.players):
            _describe_opponent(view, steps, row_inputs)
        _describe_round(view, points[view.hand_size], unit, row_inputs)
        if is_bidding(view):
            for bid in range(view.hand_size + 1):
                row_moves[CARD_CHOICES + bid] = bid if (view.legal >> bid) & 1 else -1
