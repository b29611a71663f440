"""A batch of views, as the network takes it.

The weights know each input by its place, so a change to any needs a new version of them.
"""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, ViewBatch
from ascenseur.botkit import (
    TILE_ROWS,
    Float32s,
    Floats,
    Ints,
    KernelRules,
    KernelView,
    Signals,
    add_inputs,
    byte,
    chance_of_the_game,
    distinct_cards,
    helper,
    is_bidding,
    kernel,
    left_of,
    lowest_bit,
    popcount,
    read_view,
    sensible_bids,
    standard_scoring,
)

from .hand import CARD_INPUTS, describe_hand
from .opponents import OPPONENT_INPUTS, PLACES, describe_opponent, weigh_rivals
from .situation import (
    describe_bidding,
    describe_holding,
    describe_needs,
    describe_round,
    describe_scoring,
    describe_trick,
)
from .tells import Beliefs, believe, blank_beliefs
from .threats import Outlook, blank_outlook, survey

ONE = 64  # the byte that stands for 1, among inputs and activations
TABLE_INPUTS = 212
CHOICES = Rules.LONGEST_HAND + 1  # a bid, or a card by its place in the hand


class Decisions(NamedTuple):
    """Only the views that offer a choice have inputs."""

    moves: NDArray[np.int8]  # [view, CHOICES]: each choice's move, or −1 if it is not open
    rows: Ints  # [decision]: its view
    is_bid: NDArray[np.bool_]  # [decision]
    tables: Signals  # [decision, TABLE_INPUTS], and spare rows to fill a tile
    first_cards: Ints  # [decision]: where its cards start, and last where they all end
    cards: Signals  # [card, CARD_INPUTS]


def decisions_in(views: ViewBatch, tells: Float32s, spreads: Floats | None) -> Decisions:
    """A row with a spread above 0 plays for the game, and any other for its margin."""
    rules, scoring = views.rules, standard_scoring(views.rules)
    if spreads is None:
        leads, spreads = np.zeros((rows := len(views), rules.players)), np.zeros(rows)
    else:
        units, totals = scoring.units[views.hand_size], views.totals
        leads = np.divide(totals - totals[:, :1], units[:, None], order="C")
        spreads = spreads / units
    return _describe_all(
        views.words,
        views.kernel_rules,
        scoring.points,
        scoring.bid_worth,
        leads,
        spreads,
        tells,
        *_scratch(rules.players, threading.get_ident()),
    )


@lru_cache(maxsize=64)
def _scratch(players: int, thread: int) -> tuple[Beliefs, Outlook]:
    """Each row overwrites it, so a thread's calls can share one."""
    return blank_beliefs(players), blank_outlook(players)


@kernel
def _describe_all(
    words: Ints,
    rules: KernelRules,
    points: Floats,
    by_size: Floats,
    totals: Floats,
    spreads: Floats,
    tells: Float32s,
    beliefs: Beliefs,
    outlook: Outlook,
) -> Decisions:
    views, count = len(spreads), 0
    moves, rows = np.full((views, CHOICES), -1, np.int8), np.empty(views, np.int64)
    is_bid, first_cards = np.empty(views, np.bool_), np.zeros(views + 1, np.int64)
    for row in range(views):
        view = read_view(words, row, rules)
        rows[count], is_bid[count] = row, is_bidding(view)
        if _list_moves(view, points[view.hand_size], moves[row]) > 1:
            first_cards[count + 1] = first_cards[count] + popcount(view.hand)
            count += 1

    tables = np.empty((count + TILE_ROWS, TABLE_INPUTS), np.uint8)
    cards = np.empty(first_cards[count] * CARD_INPUTS, np.uint8)
    table, hand = np.zeros(TABLE_INPUTS), np.zeros(CHOICES * CARD_INPUTS)
    rivalry, wants = np.zeros(rules.players), np.zeros((rules.players, 3))
    for n in range(count):
        row = rows[n]
        view = read_view(words, row, rules)
        believe(view, words, row, tells, beliefs)
        survey(view, beliefs.chances, outlook)
        _describe(
            view,
            points[view.hand_size],
            by_size[view.hand_size],
            totals[row],
            spreads[row],
            beliefs.chances,
            outlook,
            rivalry,
            wants,
            table,
            hand,
        )
        _move_into(tables[n], table)
        _move_into(cards[first_cards[n] * CARD_INPUTS : first_cards[n + 1] * CARD_INPUTS], hand)
    by_card = cards.reshape(-1, CARD_INPUTS)
    return Decisions(moves, rows[:count], is_bid[:count], tables, first_cards[: count + 1], by_card)


@helper
def _list_moves(view: KernelView, points: Floats, moves: NDArray[np.int8]) -> int:
    options = left = sensible_bids(view, points) if is_bidding(view) else distinct_cards(view)
    while left:
        move, left = lowest_bit(left), left & left - 1
        moves[move if is_bidding(view) else popcount(view.hand & (1 << move) - 1)] = move
    return popcount(options)


@helper
def _describe(
    view: KernelView,
    points: Floats,
    a_bid: float,
    totals: Floats,
    spread: float,
    chances: Float32s,
    outlook: Outlook,
    rivalry: Floats,
    wants: Floats,
    table: Floats,
    hand: Floats,
) -> int:
    per_point, margin = 1 / a_bid, _points_so_far(view, view.seat, points)
    weigh_rivals(view, totals, spread, rivalry)
    for steps in range(1, view.players):
        seat = left_of(view.seat, steps, view.players)
        lead = (totals[seat] - totals[view.seat]) / (spread + a_bid / 2) if spread else 0.0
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
    at = add_inputs(table, at, (margin * per_point + 2.0,))
    if spread:
        chance = chance_of_the_game(totals, view.seat, 0.0, spread)
        sharpness = 2 * a_bid / (a_bid + 4 * spread)
        at = add_inputs(table, at, (sharpness, sharpness * chance))
    return at


@helper
def _points_so_far(view: KernelView, seat: int, points: Floats) -> float:
    """What it would score with no more tricks; nothing before the cards are played."""
    bid = max(byte(view.bids, seat), 0)
    return 0.0 if is_bidding(view) else float(points[bid, byte(view.won, seat)])


@helper
def _move_into(signals: Signals, inputs: Floats) -> None:
    """Round `inputs` to bytes, and leave zeros for the next decision."""
    for index in range(len(signals)):
        signals[index] = min(max(np.int32(inputs[index] * ONE + 0.5), np.int32(0)), np.int32(255))
        inputs[index] = 0.0
