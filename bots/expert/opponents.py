"""The opponents: which cards each can beat, what each wants, and the network's inputs about them.

`survey` turns the beliefs about an opponent's cards into an outlook, from which `threat` reads its
chance of beating any card. Opponents are counted in steps to the left.

Four places among the inputs serve every table: the left-hand neighbour, the right-hand one, the
second on the left, and the sum of any others.
"""

from typing import NamedTuple

import numpy as np

from ascenseur.batch.bits import SAFE_SUIT, SUIT_COUNT, Floats, byte, pick, suit_of
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import (
    KernelView,
    cards_held,
    has_played,
    is_bidding,
    is_void,
    still_needs,
)
from ascenseur.batch.rules import left_of
from ascenseur.batch.simd.dense import add_inputs
from ascenseur.batch.simd.instructions import LANES
from ascenseur.batch.simd.lanes import (
    Float32s,
    at_least,
    lanes_at,
    products_above,
    products_below,
    set_lanes,
    sum_of,
    sums_above,
)
from ascenseur.engine.cards import SUIT_SIZE
from ascenseur.search.winning import odds_behind

from ..one_card import blind_chance
from .beliefs import SUBJECTS

LEFT_HAND, RIGHT_HAND, SECOND_LEFT, THE_OTHERS = range(4)
PLACES = 4
OPPONENT_INPUTS = 26

# An opponent's outlook in a suit: its chance of a void, its expected length, and the chances that
# it can ruff a lead of that suit and that it must.
VOID, LENGTH, CAN_RUFF, MUST_RUFF = range(4)

# What an opponent wants of a trick. EAGERNESS is its chance of taking a trick that it can take. If
# it does, the viewer gains SPOILED (its bid is ruined) or loses FED (its bid is helped).
# An opponent is "hungry" while it needs tricks, "full" with exactly its bid, and otherwise "lost".
EAGERNESS, SPOILED, FED = range(3)
WANTS = 3

_PAST_THE_ACE = SUIT_SIZE  # a lane below which the whole suit lies
# By rank: how much of an honour a card is. An ace is 1.
_HONOUR_BY_RANK = (np.arange(LANES, dtype=np.float32)[None] / (SUIT_SIZE - 1)) ** 4
_LEAST_SPREAD = 3.0  # in standard points
_EAGERNESS_IF_HUNGRY = 0.6  # before its urgency is added
_EAGERNESS_IF_LOST = 0.5


class Outlook(NamedTuple):
    """What the opponents' likely cards mean for a card that heads a trick."""

    none_above: Float32s  # [SUIT_COUNT * steps + suit, rank]: the chance of holding no higher card
    none_below: Float32s
    suits: Floats  # [steps, suit, VOID to MUST_RUFF]


def blank_outlook(players: int) -> Outlook:
    """Allocate the arrays that `survey` fills in."""
    by_rank = np.zeros((SUIT_COUNT * players, LANES), np.float32)
    return Outlook(by_rank, by_rank.copy(), np.zeros((players, SUIT_COUNT, MUST_RUFF + 1)))


@helper
def survey(view: KernelView, chances: Float32s, outlook: Outlook) -> None:
    """Fill in the outlook, from the `chances` that each opponent holds each card."""
    for steps in range(1, view.players):
        held = cards_held(view, left_of(view.seat, steps, view.players))
        for suit in range(SUIT_COUNT):
            chance = lanes_at(chances, SUBJECTS * steps + suit)
            higher = sums_above(chance)
            length = sum_of(chance)
            # These are the chances of lacking a card, given that all those above it are lacking,
            # or all those below. Each card ruled out makes the next likelier, as in a draw.
            from_top = 1.0 - chance * held / at_least(held - higher, 1e-4)
            from_bottom = 1.0 - chance * held / at_least(higher + chance + (held - length), 1e-4)
            at = SUIT_COUNT * steps + suit
            set_lanes(outlook.none_above, at, products_above(at_least(from_top, 0.0)))
            set_lanes(outlook.none_below, at, products_below(at_least(from_bottom, 0.0)))
            outlook.suits[steps, suit, LENGTH] = length
            outlook.suits[steps, suit, VOID] = outlook.none_below[at, _PAST_THE_ACE]
        _survey_ruffs(view, steps, held, outlook.suits)


@helper
def _survey_ruffs(view: KernelView, steps: int, held: int, suits: Floats) -> None:
    """Fill in one opponent's chances of ruffing each suit. A void leaves more room for trumps."""
    trump = view.trump & SAFE_SUIT
    trumps = pick(view.trump >= 0, suits[steps, trump, LENGTH], 0.0)
    no_trumps = pick(view.trump >= 0, suits[steps, trump, VOID], 1.0)
    per_plain_card = held / max(held - trumps, 1e-6)
    for suit in range(SUIT_COUNT):
        # Given a void in this suit, each of its cards is a trump with the chance `is_trump`. The
        # chance that a card is plain shrinks by the factor `plain_is_rarer`.
        is_trump = min(trumps / max(held - suits[steps, suit, LENGTH], 1e-6), 1.0)
        plain_is_rarer = min((1.0 - is_trump) * per_plain_card, 1.0)
        none = no_trumps
        only_trumps = 1.0
        for _ in range(held):
            none *= plain_is_rarer
            only_trumps *= is_trump
        void = pick(suit != view.trump, suits[steps, suit, VOID], 0.0)
        suits[steps, suit, CAN_RUFF] = void * (1.0 - none)
        suits[steps, suit, MUST_RUFF] = void * pick(view.rules.must_trump, 1.0 - none, only_trumps)


@helper
def threat(
    view: KernelView, steps: int, card: int, led: int, outlook: Outlook
) -> tuple[float, float]:
    """Give the chances that an opponent can beat `card`, and that it has no choice but to."""
    suit = suit_of(card)
    # Unsigned indexes skip the check for −1.
    at = np.uint64(SUIT_COUNT * steps + suit)
    rank = np.uint64(card - SUIT_SIZE * suit)
    opponent = np.uint64(steps)
    void = outlook.suits[opponent, np.uint64(suit), VOID]
    can_ruff = outlook.suits[opponent, np.uint64(led), CAN_RUFF]
    must_ruff = outlook.suits[opponent, np.uint64(led), MUST_RUFF]

    can = 1.0 - np.float64(outlook.none_above[at, rank])
    must = max(np.float64(outlook.none_below[at, rank]) - void, 0.0)
    must = pick(view.rules.must_beat, can, must)
    if suit == led:
        return min(can + can_ruff, 1.0), min(must + must_ruff, 1.0)
    # The card is a ruff, so only a higher ruff beats it.
    given_a_trump = 1.0 / max(1.0 - void, 1e-3)
    return can_ruff * min(can * given_a_trump, 1.0), must_ruff * min(must * given_a_trump, 1.0)


@helper
def place_of(steps: int, players: int) -> int:
    """Say which of the `PLACES` an opponent takes."""
    if_not_a_neighbour = pick(steps == 2, SECOND_LEFT, THE_OTHERS)
    return pick(steps == 1, LEFT_HAND, pick(steps == players - 1, RIGHT_HAND, if_not_a_neighbour))


@helper
def weigh_rivals(view: KernelView, totals: Floats, spread: float, rivalry: Floats) -> None:
    """Fill `rivalry[steps]` with each opponent's share of the danger, which adds up to 1."""
    top = -np.inf
    for steps in range(1, view.players):
        top = max(top, totals[left_of(view.seat, steps, view.players)])
    everyone = 0.0
    for steps in range(1, view.players):
        behind = top - totals[left_of(view.seat, steps, view.players)]
        rivalry[steps] = odds_behind(behind, max(spread, _LEAST_SPREAD)) if spread else 1.0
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
    """Add one opponent's inputs to those of its place.

    Args:
        view: The position.
        steps: How far to the left the opponent is.
        points: The round's scoring, by `[bid, tricks]`.
        per_point: One over what a made bid is worth.
        rivalry: The opponent's share of the danger, from `weigh_rivals`.
        lead: How far the opponent is ahead in the game, or 0 unless the seat plays to win.
        chances: The beliefs' chances.
        outlook: From `survey`.
        wants: An output, by `[steps, EAGERNESS to FED]`. The opponent's row is filled in.
        inputs: The table's inputs.
    """
    seat = left_of(view.seat, steps, view.players)
    has_bid = byte(view.bids, seat) >= 0
    bid = max(byte(view.bids, seat), 0)
    won = byte(view.won, seat)
    needs = still_needs(view, seat)
    left = cards_held(view, seat) + has_played(view, seat)  # tricks left, counting this trick
    is_hungry = has_bid & (needs > 0) & (needs <= left)
    is_full = has_bid & (needs == 0)
    is_lost = not (is_hungry | is_full)
    live_needs = pick(is_hungry, needs, 0)
    urgency = live_needs / left
    trick_gain = pick(has_bid, (points[bid, won + 1] - points[bid, won]) * per_point, 0.0)
    nearest_miss = bid + pick(bid > 0, -1, 1)
    at_stake = (points[bid, bid] - points[bid, nearest_miss]) * per_point

    if_not_hungry = pick(is_lost, _EAGERNESS_IF_LOST, 0.0)
    wants[steps, EAGERNESS] = pick(
        is_hungry, min(_EAGERNESS_IF_HUNGRY + urgency, 1.0), if_not_hungry
    )
    wants[steps, SPOILED] = pick(is_full, 3 * rivalry, 0.0)
    wants[steps, FED] = 3 * rivalry * urgency

    honours = 0.0
    for suit in range(SUIT_COUNT):
        by_rank = lanes_at(chances, SUBJECTS * steps + suit) * lanes_at(_HONOUR_BY_RANK, 0)
        honours += pick(suit != view.trump, sum_of(by_rank), 0.0)
    voids = 0
    for suit in range(SUIT_COUNT):
        voids += is_void(view, seat, suit) & (suit != view.trump)
    has_trumps = view.trump >= 0
    trump = view.trump & SAFE_SUIT

    about_its_bid = (
        not has_bid,
        has_bid & (needs < 0),
        is_full,
        is_hungry & (needs == 1),
        is_hungry & (needs == 2),
        is_hungry & (needs > 2),
        has_bid & (needs > left),
        live_needs / 2,
        urgency,
        bid / 3,
    )
    at = add_inputs(inputs, OPPONENT_INPUTS * place_of(steps, view.players), about_its_bid)
    about_its_cards = (
        (view.trick_size > 0) & (not has_played(view, seat)),
        seat == view.best_seat,
        is_bidding(view) & (seat == view.leader),
        pick(has_trumps, outlook.suits[steps, trump, LENGTH] / 2, 0.0),
        pick(has_trumps, outlook.suits[steps, trump, VOID], 0.0),
        honours,
        voids / 2,
        blind_chance(view, seat, view.leader) if view.hand == 0 else 0.0,
    )
    at = add_inputs(inputs, at, about_its_cards)
    about_its_points = (
        2 * rivalry,
        pick(is_full, 2 * rivalry, 0.0),
        pick(is_hungry, 2 * rivalry, 0.0),
        pick(is_lost, 0.0, max(at_stake, 0.0) / 2),
        pick(is_lost, max(4 * trick_gain, 0.0), 0.0),
        pick(is_lost, max(-4 * trick_gain, 0.0), 0.0),
        max(lead, 0.0),
        max(-lead, 0.0),
    )
    add_inputs(inputs, at, about_its_points)
