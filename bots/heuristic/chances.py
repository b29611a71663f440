"""Counting cards: how likely each card is to take a later trick."""

from typing import NamedTuple

from ascenseur.botkit import (
    Float32s,
    KernelView,
    Lanes,
    above,
    at_least,
    helper,
    in_byte,
    in_lanes,
    pick,
    popcount,
    suit_mask,
    suit_of,
)

from . import weights as w
from .odds import clipped, misses

_EVERY_SEAT = 0x0101010101010101


class Outlook(NamedTuple):
    """What all of a hand's cards have in common."""

    tricks: int  # that are counted
    ending: float  # one over that
    plain_at: int  # where the weights for plain suits start
    unseen: Lanes
    share_held: Lanes  # of the unseen cards, by one opponent
    has_trumps: Lanes  # the chance that one does
    surplus: Lanes  # how many more tricks the opponents want than is their share
    trumps: Lanes  # in hand
    shortness: Lanes  # two for each void in a plain suit, and one for each singleton


class Chances(NamedTuple):
    """One card's."""

    ducking: Lanes  # of a later trick, even if its holder ducks
    trying: Lanes  # of a later trick, if its holder tries
    leading: Lanes  # how much better it would stand with its holder on lead
    master: Lanes  # that no opponent holds a higher card of its suit
    height: Lanes  # the share of the suit's unseen cards that it beats
    ruffed: Lanes


@helper
def outlook_of(view: KernelView, tricks: int, has_trumps: bool, surplus: Lanes) -> Outlook:
    unseen, trumps, shortness = popcount(view.unseen), suit_mask(view.trump), in_lanes(0)
    for suit in range(4):
        length = popcount(view.hand & suit_mask(suit))
        shortness += pick(view.trump == suit, 0, at_least(2 - length, 0))
    return Outlook(
        tricks,
        1.0 / tricks,
        w.start_of(pick(has_trumps, w.PLAIN, w.NO_TRUMP), 0),
        unseen,
        tricks / unseen,
        1.0 - misses(unseen, tricks, popcount(view.unseen & trumps)),
        surplus,
        popcount(view.hand & trumps),
        shortness,
    )


@helper
def weigh_card(view: KernelView, card: Lanes, outlook: Outlook, weights: Float32s) -> Chances:
    suit, opponents, unseen, ending = (
        suit_of(card),
        view.players - 1,
        outlook.unseen,
        outlook.ending,
    )
    is_trump, own, others = (
        suit == view.trump,
        view.hand & suit_mask(suit),
        view.unseen & suit_mask(suit),
    )
    rivals, higher = popcount(others), popcount(others & above(card))
    guards, held = popcount(own & ~above(card)) - 1, opponents * outlook.tricks

    shown_out = popcount(view.voids >> suit & _EVERY_SEAT & ~in_byte(-1, view.seat))
    voids = shown_out + (opponents - shown_out) * misses(unseen, outlook.tricks, rivals)
    ruffed = voids * outlook.has_trumps / (1.0 + voids * outlook.has_trumps)
    master, height = misses(unseen, held, higher), 1.0 - higher / at_least(rivals, 1)
    guarded = misses(unseen, held, at_least(higher - guards, 0))
    bare, backed = pick(guards == 0, height, 0.0), pick(own & above(card) != 0, 1.0, 0.0)
    support = 0.25 * pick(is_trump, outlook.shortness * (1.0 - ending), outlook.trumps)
    terms = master, guarded, height, bare, backed, (popcount(own) - 1) * ending, support
    ruff = pick(is_trump, 1.0 - opponents * outlook.share_held, ruffed)
    table = ruff, outlook.surplus * ending, 0.25 * rivals * outlook.share_held
    return Chances(
        _chance(0, is_trump, terms, table, 1.0 / view.players, outlook, weights),
        _chance(1, is_trump, terms, table, 1.0 / view.players, outlook, weights),
        pick(is_trump, 0.0, master * (1.0 - ruffed) * ending),
        master,
        height,
        ruffed,
    )


@helper
def _chance(
    intent: int,
    is_trump: Lanes,
    terms: tuple[Lanes, ...],
    table: tuple[Lanes, ...],
    crowd: float,
    outlook: Outlook,
    weights: Float32s,
) -> Lanes:
    """A weighted sum of the card's terms, scaled by one of the table's."""
    trump, plain = (
        weights[w.start_of(w.TRUMP, intent) :],
        weights[outlook.plain_at + w.start_of(0, intent) :],
    )
    base = pick(is_trump, trump[w.BASE], plain[w.BASE]) + crowd * pick(
        is_trump, trump[w.CROWD], plain[w.CROWD]
    )
    for index in range(len(terms)):
        base += terms[index] * pick(is_trump, trump[1 + index], plain[1 + index])
    scale = 1.0 + outlook.ending * pick(is_trump, trump[w.ENDING], plain[w.ENDING])
    for term, at in ((table[0], w.RUFF), (table[1], w.HUNGER), (table[2], w.DEPTH)):
        scale += term * pick(is_trump, trump[at], plain[at])
    return clipped(base * at_least(scale, 0.0))
