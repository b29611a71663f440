"""The network's inputs about each opponent.

Four places serve every table: the left-hand neighbour, the right-hand one, the second on the left,
and the sum of any others.
"""

import numpy as np

from ascenseur.botkit import (
    LANES,
    Float32s,
    Floats,
    KernelView,
    add_inputs,
    byte,
    cards_held,
    has_played,
    helper,
    is_bidding,
    is_void,
    lanes_at,
    left_of,
    odds_behind,
    pick,
    still_needs,
    sum_of,
)

from ..blind import chance_unseen
from .tells import SUBJECTS
from .threats import LENGTH, VOID, Outlook

PLACES, OPPONENT_INPUTS = 4, 26
# What an opponent wants of a trick: how likely it is to take one that it can, and what the seat to
# act gains or loses if it does.
EAGERNESS, SPOILED, FED = range(3)

_HEIGHTS = (np.arange(LANES, dtype=np.float32)[None] / 12) ** 4


@helper
def place_of(steps: int, players: int) -> int:
    return pick(steps == 1, 0, pick(steps == players - 1, 1, pick(steps == 2, 2, 3)))


@helper
def weigh_rivals(view: KernelView, totals: Floats, spread: float, rivalry: Floats) -> None:
    """Fill `rivalry[steps]` with each opponent's share of the danger, which adds up to 1."""
    top, everyone = -np.inf, 0.0
    for steps in range(1, view.players):
        top = max(top, totals[left_of(view.seat, steps, view.players)])
    for steps in range(1, view.players):
        behind = top - totals[left_of(view.seat, steps, view.players)]
        rivalry[steps] = odds_behind(behind, max(spread, 3.0)) if spread else 1.0
        everyone += rivalry[steps]
    for steps in range(1, view.players):
        rivalry[steps] /= everyone


@helper
def describe_opponent(
    view: KernelView,
    steps: int,
    points: Floats,
    per_point: float,
    rivalry: float,
    lead: float,
    chances: Float32s,
    outlook: Outlook,
    wants: Floats,
    inputs: Floats,
) -> None:
    """Also fill `wants[steps]`. `lead` is how far it is ahead, in made bids, if that matters."""
    seat = left_of(view.seat, steps, view.players)
    bid, won, needs = byte(view.bids, seat), byte(view.won, seat), still_needs(view, seat)
    has_bid, is_winning = bid >= 0, seat == view.best_seat
    left = cards_held(view, seat) + has_played(view, seat)
    is_hungry, is_full = has_bid & (needs > 0) & (needs <= left), has_bid & (needs == 0)
    bid = max(bid, 0)
    a_trick = has_bid * (points[bid, won + 1] - points[bid, won]) * per_point
    at_stake = (points[bid, bid] - points[bid, bid + pick(bid > 0, -1, 1)]) * per_point
    urgency = is_hungry * needs / left
    is_lost = not (is_hungry | is_full)
    wants[steps, EAGERNESS] = pick(is_hungry, min(0.6 + urgency, 1.0), 0.5 * is_lost)
    wants[steps, SPOILED], wants[steps, FED] = 3 * rivalry * is_full, 3 * rivalry * urgency

    honours, has_trumps, trump = 0.0, view.trump >= 0, view.trump & 3
    for suit in range(4):
        weighed = lanes_at(chances, SUBJECTS * steps + suit) * lanes_at(_HEIGHTS, 0)
        honours += sum_of(weighed) * (suit != view.trump)
    voids = 0
    for suit in range(4):
        voids += is_void(view, seat, suit) & (suit != view.trump)
    is_blind = view.hand == 0
    at = add_inputs(
        inputs,
        OPPONENT_INPUTS * place_of(steps, view.players),
        (
            not has_bid,
            has_bid & (needs < 0),
            is_full,
            is_hungry & (needs == 1),
            is_hungry & (needs == 2),
            is_hungry & (needs > 2),
            has_bid & (needs > left),
            is_hungry * needs / 2,
            urgency,
            bid / 3,
        ),
    )
    at = add_inputs(
        inputs,
        at,
        (
            (view.trick_size > 0) & (not has_played(view, seat)),
            is_winning,
            is_bidding(view) & (seat == view.leader),
            has_trumps * outlook.suits[steps, trump, LENGTH] / 2,
            has_trumps * outlook.suits[steps, trump, VOID],
            honours,
            voids / 2,
            chance_unseen(view, seat, view.leader) if is_blind else 0.0,
        ),
    )
    add_inputs(
        inputs,
        at,
        (
            2 * rivalry,
            2 * rivalry * is_full,
            2 * rivalry * is_hungry,
            (not is_lost) * max(at_stake, 0.0) / 2,
            is_lost * max(4 * a_trick, 0.0),
            is_lost * max(-4 * a_trick, 0.0),
            max(lead, 0.0),
            max(-lead, 0.0),
        ),
    )
