"""A batch of views, as the network takes it.

A decision has a row of inputs about the table, and a row for each card in hand. The inputs are
worked out as floats, and then quantised to bytes. The weights know each input by its place, so a
change to any input needs a new version of the weights.
"""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.batch.bits import Floats, Ints, byte, lowest_bit, pick, popcount
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import KernelView, is_bidding, read_view
from ascenseur.batch.rules import KernelRules, left_of
from ascenseur.batch.simd.dense import MAX_SIGNAL, TILE_ROWS, Signals, add_inputs
from ascenseur.batch.simd.lanes import Float32s
from ascenseur.search.choices import distinct_cards, sensible_bids
from ascenseur.search.scale import standard_scoring
from ascenseur.search.winning import chance_of_the_game

from .beliefs import Beliefs, believe, blank_beliefs
from .hand import CARD_INPUTS, describe_hand
from .opponents import (
    OPPONENT_INPUTS,
    PLACES,
    WANTS,
    Outlook,
    blank_outlook,
    describe_opponent,
    survey,
    weigh_rivals,
)
from .situation import (
    describe_bidding,
    describe_holding,
    describe_needs,
    describe_round,
    describe_scoring,
    describe_trick,
)

ONE = 64  # the byte that stands for 1, among inputs and activations
TABLE_INPUTS = 212
CHOICES = Rules.LONGEST_HAND + 1  # a bid, or a card by its place in the hand


class Decisions(NamedTuple):
    """The network's inputs. Only a decision, which is a view that offers a choice, has inputs."""

    moves: NDArray[np.int8]  # [view, CHOICES]: each choice's move, or −1 if it is not open
    rows: Ints  # [decision]: its view
    is_bid: NDArray[np.bool_]  # [decision]
    tables: Signals  # [decision, TABLE_INPUTS], and spare rows to fill a tile
    first_cards: Ints  # [decision]: where its cards start, and last where they all end
    cards: Signals  # [card, CARD_INPUTS]


def decisions_in(views: ViewBatch, belief_weights: Float32s, spreads: Floats | None) -> Decisions:
    """Work out the network's inputs.

    Args:
        views: The positions.
        belief_weights: The network's weights for `believe`.
        spreads: By row, how far the totals may yet move, in points. A row whose spread is above 0
            plays for the game's win, and any other for its margin. None means 0 for every row.

    Returns:
        The inputs, and the moves that the outputs stand for.
    """
    rules = views.rules
    scoring = standard_scoring(rules)
    if spreads is None:
        totals = np.zeros((len(views), rules.players))
        spreads = np.zeros(len(views))
    else:  # both go into standard points, and only the differences between totals matter
        units = scoring.units[views.hand_size]
        totals = np.divide(views.totals - views.totals[:, :1], units[:, None], order="C")
        spreads = spreads / units
    beliefs, outlook = _scratch(rules.players, threading.get_ident())
    return _describe_all(
        views.words,
        views.kernel_rules,
        scoring.points,
        scoring.bid_worth,
        totals,
        spreads,
        belief_weights,
        beliefs,
        outlook,
    )


@lru_cache(maxsize=64)
def _scratch(players: int, thread: int) -> tuple[Beliefs, Outlook]:
    """Allocate scratch arrays. Every row overwrites them, so each `thread` gets its own."""
    return blank_beliefs(players), blank_outlook(players)


@kernel
def _describe_all(
    words: Ints,
    rules: KernelRules,
    points: Floats,
    bid_worths: Floats,
    totals: Floats,
    spreads: Floats,
    belief_weights: Float32s,
    beliefs: Beliefs,
    outlook: Outlook,
) -> Decisions:
    # First find the views that offer a choice.
    views = len(spreads)
    count = 0
    moves = np.full((views, CHOICES), -1, np.int8)
    rows = np.empty(views, np.int64)
    is_bid = np.empty(views, np.bool_)
    first_cards = np.zeros(views + 1, np.int64)
    for row in range(views):
        view = read_view(words, row, rules)
        rows[count] = row
        is_bid[count] = is_bidding(view)
        if _list_moves(view, points[view.hand_size], moves[row]) > 1:
            first_cards[count + 1] = first_cards[count] + popcount(view.hand)
            count += 1

    tables = np.empty((count + TILE_ROWS, TABLE_INPUTS), np.uint8)
    cards = np.empty(first_cards[count] * CARD_INPUTS, np.uint8)
    table = np.zeros(TABLE_INPUTS)
    hand = np.zeros(CHOICES * CARD_INPUTS)
    rivalry = np.zeros(rules.players)
    wants = np.zeros((rules.players, WANTS))
    for decision in range(count):
        row = rows[decision]
        view = read_view(words, row, rules)
        believe(view, words, row, belief_weights, beliefs)
        survey(view, beliefs.chances, outlook)
        _describe(
            view,
            points[view.hand_size],
            bid_worths[view.hand_size],
            totals[row],
            spreads[row],
            beliefs.chances,
            outlook,
            rivalry,
            wants,
            table,
            hand,
        )
        _move_into(tables[decision], table)
        start = first_cards[decision] * CARD_INPUTS
        stop = first_cards[decision + 1] * CARD_INPUTS
        _move_into(cards[start:stop], hand)
    by_card = cards.reshape(-1, CARD_INPUTS)
    return Decisions(moves, rows[:count], is_bid[:count], tables, first_cards[: count + 1], by_card)


@helper
def _list_moves(view: KernelView, points: Floats, moves: NDArray[np.int8]) -> int:
    """Fill in the move of each choice that is worth weighing, and count them."""
    options = sensible_bids(view, points) if is_bidding(view) else distinct_cards(view)
    left = options
    while left:
        move = lowest_bit(left)
        left &= left - 1
        place_in_hand = popcount(view.hand & ((1 << move) - 1))
        moves[pick(is_bidding(view), move, place_in_hand)] = move
    return popcount(options)


@helper
def _describe(
    view: KernelView,
    points: Floats,
    bid_worth: float,
    totals: Floats,
    spread: float,
    chances: Float32s,
    outlook: Outlook,
    rivalry: Floats,
    wants: Floats,
    table: Floats,
    hand: Floats,
) -> None:
    """Add one decision's inputs to `table` and `hand`. `rivalry` and `wants` are scratch."""
    per_point = 1 / bid_worth
    margin = _points_so_far(view, view.seat, points)
    weigh_rivals(view, totals, spread, rivalry)
    for steps in range(1, view.players):
        seat = left_of(view.seat, steps, view.players)
        lead = (totals[seat] - totals[view.seat]) / (spread + bid_worth / 2) if spread else 0.0
        describe_opponent(
            view, steps, points, per_point, rivalry[steps], lead, chances, outlook, wants, table
        )
        margin -= rivalry[steps] * _points_so_far(view, seat, points)
    prospects = describe_hand(view, outlook, wants, hand)
    at = describe_round(view, table, PLACES * OPPONENT_INPUTS)
    at = describe_holding(view, prospects, table, at)
    at = describe_bidding(view, table, at)
    at = describe_needs(view, table, at)
    at = describe_trick(view, prospects, table, at)
    at = describe_scoring(view, points, per_point, table, at)
    at = add_inputs(table, at, (margin * per_point + 2.0,))  # the offset keeps it positive
    if spread:
        chance = chance_of_the_game(totals, view.seat, 0.0, spread)
        sharpness = 2 * bid_worth / (bid_worth + 4 * spread)  # how much one bid decides the game
        add_inputs(table, at, (sharpness, sharpness * chance))


@helper
def _points_so_far(view: KernelView, seat: int, points: Floats) -> float:
    """Give what a seat would score with no more tricks, or 0 during the bidding."""
    bid = max(byte(view.bids, seat), 0)
    return 0.0 if is_bidding(view) else float(points[bid, byte(view.won, seat)])


@helper
def _move_into(signals: Signals, inputs: Floats) -> None:
    """Quantise `inputs` into `signals`, and reset `inputs` to zero for the next decision."""
    for index in range(len(signals)):
        rounded = np.int32(inputs[index] * ONE + 0.5)
        signals[index] = min(max(rounded, np.int32(0)), np.int32(MAX_SIGNAL))
        inputs[index] = 0.0
