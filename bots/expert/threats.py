"""What each opponent's likely cards mean for a card that heads a trick."""

from typing import NamedTuple

import numpy as np

from ascenseur.botkit import (
    LANES,
    Float32s,
    Floats,
    KernelView,
    at_least,
    cards_held,
    helper,
    lanes_at,
    left_of,
    pick,
    products_above,
    products_below,
    set_lanes,
    suit_of,
    sum_of,
    sums_above,
)

from .tells import SUBJECTS

VOID, LENGTH, CAN_RUFF, MUST_RUFF = range(4)
_PAST_THE_ACE = 13


class Outlook(NamedTuple):
    none_above: Float32s  # [4 * steps + suit, rank]: the chance of holding no higher card
    none_below: Float32s
    suits: Floats  # [steps, suit, VOID to MUST_RUFF]


def blank_outlook(players: int) -> Outlook:
    above = np.zeros((4 * players, LANES), np.float32)
    return Outlook(above, above.copy(), np.zeros((players, 4, 4)))


@helper
def survey(view: KernelView, chances: Float32s, outlook: Outlook) -> None:
    """Each card ruled out makes the next likelier, as in a draw."""
    for steps in range(1, view.players):
        held = cards_held(view, left_of(view.seat, steps, view.players))
        for suit in range(4):
            each, at = lanes_at(chances, SUBJECTS * steps + suit), 4 * steps + suit
            higher, length = sums_above(each), sum_of(each)
            from_top = 1.0 - each * held / at_least(held - higher, 1e-4)
            from_bottom = 1.0 - each * held / at_least(higher + each + (held - length), 1e-4)
            set_lanes(outlook.none_above, at, products_above(at_least(from_top, 0.0)))
            set_lanes(outlook.none_below, at, products_below(at_least(from_bottom, 0.0)))
            outlook.suits[steps, suit, LENGTH] = length
            outlook.suits[steps, suit, VOID] = outlook.none_below[at, _PAST_THE_ACE]
        _survey_ruffs(view, steps, held, outlook.suits)


@helper
def _survey_ruffs(view: KernelView, steps: int, held: int, suits: Floats) -> None:
    """A void leaves more room for trumps."""
    trumps = suits[steps, view.trump & 3, LENGTH] * (view.trump >= 0)
    no_trumps = pick(view.trump >= 0, suits[steps, view.trump & 3, VOID], 1.0)
    per_plain_card = held / max(held - trumps, 1e-6)
    for suit in range(4):
        share = min(trumps / max(held - suits[steps, suit, LENGTH], 1e-6), 1.0)
        none, only_trumps, rarer = no_trumps, 1.0, min((1.0 - share) * per_plain_card, 1.0)
        for _ in range(held):
            none, only_trumps = none * rarer, only_trumps * share
        void = suits[steps, suit, VOID] * (suit != view.trump)
        suits[steps, suit, CAN_RUFF] = void * (1.0 - none)
        suits[steps, suit, MUST_RUFF] = void * pick(view.rules.must_trump, 1.0 - none, only_trumps)


@helper
def threat(
    view: KernelView, steps: int, card: int, led: int, outlook: Outlook
) -> tuple[float, float]:
    """The chances that an opponent can beat `card`, and that it has no choice."""
    suit, suits = suit_of(card), outlook.suits
    at, rank = np.uint64(4 * steps + suit), np.uint64(card - 13 * suit)
    seat, own, asked = np.uint64(steps), np.uint64(suit), np.uint64(led)
    can = 1.0 - np.float64(outlook.none_above[at, rank])
    must = max(np.float64(outlook.none_below[at, rank]) - suits[seat, own, VOID], 0.0)
    must = pick(view.rules.must_beat, can, must)
    can_ruff, must_ruff = suits[seat, asked, CAN_RUFF], suits[seat, asked, MUST_RUFF]
    if suit == led:
        return min(can + can_ruff, 1.0), min(must + must_ruff, 1.0)
    given_a_trump = 1.0 / max(1.0 - suits[seat, own, VOID], 1e-3)
    return can_ruff * min(can * given_a_trump, 1.0), must_ruff * min(must * given_a_trump, 1.0)
