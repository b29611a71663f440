"""What the network sees, and what its outputs stand for.

Suits are put in a canonical order: trumps, then the suit led, then the rest by what is held in
them. A card is known by how many cards still in play beat it in its suit, so touching cards share
one output. Seats are counted from the one to act. Every input is an int8 in which `ONE` means 1.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import (
    ONE_SUIT,
    Ints,
    above,
    byte,
    lowest_bit,
    popcount,
    suit_mask,
    suit_of,
)
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import Spot, beats, has_played, is_void, left_of, spot_at, still_needs
from ascenseur.batch.views import points_array

Int8s = NDArray[np.int8]

ONE = 32
SUIT_SLOTS = 5  # trumps, then up to four plain suits
SUIT_WIDTH, SEAT_WIDTH, TABLE_WIDTH = 30, 11, 72
SEATS_AT = SUIT_SLOTS * SUIT_WIDTH
TABLE_AT = SEATS_AT + 6 * SEAT_WIDTH
FEATURES = TABLE_AT + TABLE_WIDTH
CARD_CHOICES = SUIT_SLOTS * 13
CHOICES = CARD_CHOICES + 18


def features(views: ViewBatch) -> tuple[Int8s, Int8s]:
    """`inputs[row, FEATURES]`, and `moves[row, CHOICES]`: each output's move, or −1 if illegal."""
    rules = views.rules
    inputs = np.zeros((len(views), FEATURES), np.int8)
    moves = np.full((len(views), CHOICES), -1, np.int8)
    points = points_array(rules)
    _fill(views.words, rules.players, rules.hook_from, points, stake(rules), inputs, moves)
    return inputs, moves


@cache
def stake(rules: Rules) -> float:
    """What making a small bid is worth, as the unit that makes scorings comparable."""
    made, missed = rules.points(0, 0) + rules.points(1, 1), rules.points(0, 1) + rules.points(1, 0)
    return max(abs(made - missed) / 2, 1.0)


@helper
def scaled(value: float) -> int:
    return int(min(max(value * ONE, -127.0), 127.0))


@helper
def slot_of(spot: Spot, suit: int) -> int:
    if suit == spot.trump:
        return 0
    slot = 1
    for other in range(4):
        slot += (other != spot.trump) & (_precedence(spot, other) > _precedence(spot, suit))
    return slot


@helper
def _precedence(spot: Spot, suit: int) -> int:
    held = spot.hand >> 13 * suit & ONE_SUIT
    unseen = popcount(spot.unseen & suit_mask(suit))
    return (suit == spot.led) << 24 | popcount(held) << 20 | held << 6 | unseen << 2 | suit


@helper
def _describe_suit(spot: Spot, suit: int, inputs: Int8s, moves: Int8s) -> None:
    slot = slot_of(spot, suit)
    at = slot * SUIT_WIDTH
    cards = spot.hand & suit_mask(suit)
    unseen = spot.unseen & suit_mask(suit)
    holds_best = spot.trick_size > 0 and suit_of(spot.best_card) == suit
    rivals = unseen | (1 << spot.best_card if holds_best else 0)
    for count in range(min(popcount(cards), 4)):
        inputs[at + 17 + count] = ONE
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        higher = popcount(rivals & above(card))
        lower = popcount(rivals) - higher
        inputs[at + higher] = min(inputs[at + higher] + ONE, 127)
        if lower < 4:
            inputs[at + 13 + lower] = min(inputs[at + 13 + lower] + ONE, 127)
        playable = spot.step >= spot.players and spot.legal >> card & 1
        if playable and moves[13 * slot + higher] < 0:
            moves[13 * slot + higher] = card
    inputs[at + 21] = scaled(popcount(unseen) / 6)
    inputs[at + 22] = scaled(2 / (1 + popcount(unseen)))
    inputs[at + 23] = ONE * holds_best
    for steps in range(1, spot.players):
        seat = left_of(spot.seat, steps, spot.players)
        inputs[at + 24 + place_of(spot, steps)] = ONE * is_void(spot, seat, suit)


@helper
def place_of(spot: Spot, steps: int) -> int:
    """Of six places for opponents, the right-hand neighbour takes the last at every table size."""
    return 5 if steps == spot.players - 1 else steps - 1


@helper
def _describe_opponent(spot: Spot, steps: int, inputs: Int8s) -> None:
    seat = left_of(spot.seat, steps, spot.players)
    at = SEATS_AT + SEAT_WIDTH * place_of(spot, steps)
    if byte(spot.bids, seat) < 0:
        inputs[at] = ONE
        return
    needs = still_needs(spot, seat)
    inputs[at + 2 + min(max(needs, -1), 3)] = ONE
    inputs[at + 6] = scaled(max(needs, 0) / 2)
    inputs[at + 7] = scaled(byte(spot.bids, seat) / 2)
    inputs[at + 8] = ONE * (spot.trick_size > 0 and not has_played(spot, seat))
    inputs[at + 9] = ONE * (seat == spot.best_seat)
    inputs[at + 10] = ONE * (needs > popcount(spot.hand))


@helper
def _describe_table(spot: Spot, hook_from: int, points: Ints, unit: float, inputs: Int8s) -> None:
    at, left, bidding = TABLE_AT, popcount(spot.hand), spot.step < spot.players
    wanted = 0
    for seat in range(spot.players):
        wanted += max(still_needs(spot, seat), 0)
    inputs[at + spot.players - 3] = ONE
    inputs[at + 5 + min(left, 10) - 1] = ONE
    inputs[at + 15] = scaled(left / 5)
    inputs[at + 16] = scaled(spot.hand_size / 5)
    inputs[at + 17] = scaled(2 * (spot.players - 1) * left / max(popcount(spot.unseen), 1))
    inputs[at + 18] = ONE * (spot.trump < 0)
    inputs[at + 19] = scaled((points[0, 0] - points[0, 1]) / unit)
    inputs[at + 20] = scaled(3 * (points[1, 1] - points[0, 0]) / unit)
    inputs[at + 21] = scaled(5 * points[0, 1] / unit)
    inputs[at + 22] = scaled(5 * points[1, 0] / unit)
    before = spot.step if bidding else spot.trick_size
    inputs[at + 23 + min(spot.players - 1 - before, 3)] = ONE
    inputs[at + 27] = scaled(before / 3)
    inputs[at + 28] = ONE * (before == 0)
    if bidding:
        inputs[at + 29] = ONE
        inputs[at + 30] = ONE * (spot.hand_size >= hook_from)
        inputs[at + 31] = scaled((wanted - before * left / spot.players) / 2)
        inputs[at + 32 + min(max(left - wanted, -1), 5) + 1] = ONE
        return
    bid, won = byte(spot.bids, spot.seat), byte(spot.won, spot.seat)
    inputs[at + 39 + min(max(bid - won, -1), 5) + 1] = ONE
    inputs[at + 46] = scaled((bid - won) / 2)
    inputs[at + 47] = scaled(bid / 2)
    inputs[at + 48] = scaled((bid - won) / left)
    inputs[at + 49 + min(max(wanted - left, -3), 3) + 3] = ONE
    for more in range(1, min(left, 3) + 1):
        inputs[at + 55 + more] = scaled((points[bid, won + more] - points[bid, won]) / unit)
    if spot.trick_size:
        winners = beats(spot.best_card, spot.trump)
        best_needs = still_needs(spot, spot.best_seat)
        suit = spot.unseen & suit_mask(suit_of(spot.best_card))
        higher = popcount(suit & above(spot.best_card))
        inputs[at + 59] = ONE * (spot.led == spot.trump)
        inputs[at + 60] = ONE * (spot.hand & suit_mask(spot.led) == 0)
        inputs[at + 61 + min(max(best_needs, -1), 2) + 1] = ONE
        inputs[at + 65] = scaled(higher / 4)
        inputs[at + 66] = scaled(2 / (1 + higher))
        inputs[at + 67] = scaled(popcount(spot.legal & winners) / 2)
        inputs[at + 68] = ONE * (spot.legal & winners == 0)
        inputs[at + 69] = ONE * (spot.legal & ~winners == 0)
        for steps in range(1, spot.players - spot.trick_size):
            needs = still_needs(spot, left_of(spot.seat, steps, spot.players))
            inputs[at + 70] += ONE // 2 * (needs > 0)
            inputs[at + 71] += ONE // 2 * (needs < 0)


@kernel
def _fill(
    words: Ints,
    players: int,
    hook_from: int,
    points: Ints,
    unit: float,
    inputs: Int8s,
    moves: Int8s,
) -> None:
    for row in range(len(inputs)):
        spot, row_inputs, row_moves = spot_at(words, row, players), inputs[row], moves[row]
        for suit in range(4):
            _describe_suit(spot, suit, row_inputs, row_moves)
        for steps in range(1, players):
            _describe_opponent(spot, steps, row_inputs)
        _describe_table(spot, hook_from, points, unit, row_inputs)
        if spot.step < players:
            for bid in range(spot.hand_size + 1):
                row_moves[CARD_CHOICES + bid] = bid if spot.legal >> bid & 1 else -1
