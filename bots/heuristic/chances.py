"""Counting cards: how likely each card is to take a later trick."""

import numpy as np

from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    Spot,
    above,
    helper,
    in_byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)

from . import weights as w
from .odds import clipped, misses, one_over
from .totals import Chances, Count, counted

_EVERY_SEAT = 0x0101010101010101

# `notes` has a row of `Chances` for each card, and after them a row for each suit with what its
# cards have in common. The base and the scale come once for ducking and once for trying.
NOTES_SHAPE = FULL_DECK + 4, 5
_BASE, _SCALE, _UNRUFFED = 0, 2, 4


@helper
def count_cards(spot: Spot, tricks: int, surplus: float, weights: Floats, notes: Floats) -> Count:
    """Note each card's chances of one of `tricks` tricks, and add them up.

    The opponents want `surplus` more of those tricks than is their share.
    """
    cards = spot.hand
    while cards:
        suit = suit_of(lowest_bit(cards))
        _weigh_suit(spot, suit, tricks, surplus, weights, notes)
        cards &= ~suit_mask(suit)
    count, cards = Count(0.0, 0.0, 0.0, 0.0, 0.0), spot.hand
    while cards:
        card, cards = lowest_bit(cards), cards & cards - 1
        chances = _weigh_card(spot, card, tricks, weights, notes)
        notes[card, 0], notes[card, 1], notes[card, 2] = chances
        count = counted(count, chances, 1.0)
    return count


@helper
def noted(notes: Floats, card: int) -> Chances:
    row = np.uint64(card)
    return Chances(notes[row, 0], notes[row, 1], notes[row, 2])


@helper
def _kind_of(spot: Spot, suit: int) -> int:
    return pick(suit == spot.trump, 1, pick(spot.trump < 0, 2, 0))


@helper
def _weigh_suit(
    spot: Spot, suit: int, tricks: int, surplus: float, weights: Floats, notes: Floats
) -> None:
    is_trump, trumps, opponents = suit == spot.trump, suit_mask(spot.trump), spot.players - 1
    unseen, rivals = popcount(spot.unseen), popcount(spot.unseen & suit_mask(suit))
    ending, share_held = one_over(tricks), tricks * one_over(unseen)
    shown_out = popcount(spot.voids >> suit & _EVERY_SEAT & ~in_byte(-1, spot.seat))
    voids = shown_out + (opponents - shown_out) * misses(unseen, tricks, rivals)
    ruffers = voids * (1.0 - misses(unseen, tricks, popcount(spot.unseen & trumps)))
    ruffed = ruffers / (1.0 + ruffers)

    long = (popcount(spot.hand & suit_mask(suit)) - 1) * ending
    support = pick(is_trump, _shortness(spot) * (1.0 - ending), 1.0 * popcount(spot.hand & trumps))
    suit_terms = long, 0.25 * support, one_over(spot.players)
    ruff = pick(is_trump, 1.0 - opponents * share_held, ruffed)
    table_terms = ruff, surplus * ending, ending, 0.25 * rivals * share_held
    for intent in range(2):
        at = w.start_of(_kind_of(spot, suit), intent)
        base = _weighed((1.0,), weights, at) + _weighed(suit_terms, weights, at + w.SUIT_TERMS_AT)
        scale = 1.0 + _weighed(table_terms, weights, at + w.TABLE_TERMS_AT)
        notes[FULL_DECK + suit, _BASE + intent] = base
        notes[FULL_DECK + suit, _SCALE + intent] = max(scale, 0.0)
    notes[FULL_DECK + suit, _UNRUFFED] = pick(is_trump, 0.0, (1.0 - ruffed) * ending)


@helper
def _weigh_card(spot: Spot, card: int, tricks: int, weights: Floats, notes: Floats) -> Chances:
    suit = suit_of(card)
    own, rivals = spot.hand & suit_mask(suit), spot.unseen & suit_mask(suit)
    unseen, held = popcount(spot.unseen), (spot.players - 1) * tricks
    higher, guards = popcount(rivals & above(card)), popcount(own & ~above(card)) - 1
    master, height = misses(unseen, held, higher), 1.0 - higher * one_over(popcount(rivals))
    guarded = misses(unseen, held, max(higher - guards, 0))
    terms = master, guarded, height, height * (guards == 0), 1.0 * (own & above(card) != 0)

    kind, row = _kind_of(spot, suit), np.uint64(FULL_DECK + suit)
    ducking = notes[row, _BASE] + _weighed(terms, weights, w.start_of(kind, 0) + 1)
    trying = notes[row, _BASE + 1] + _weighed(terms, weights, w.start_of(kind, 1) + 1)
    return Chances(
        clipped(ducking * notes[row, _SCALE]),
        clipped(trying * notes[row, _SCALE + 1]),
        master * notes[row, _UNRUFFED],
    )


@helper
def _shortness(spot: Spot) -> int:
    """Two for each void in a plain suit, and one for each singleton."""
    shortness = 0
    for suit in range(4):
        shortness += pick(suit == spot.trump, 0, max(2 - popcount(spot.hand & suit_mask(suit)), 0))
    return shortness


@helper
def _weighed(terms: tuple[float, ...], weights: Floats, first: int) -> float:
    total: float = terms[0] * weights[np.uint64(first)]
    for index in range(1, len(terms)):
        total += terms[index] * weights[np.uint64(first + index)]
    return total
