"""Choosing the bid or the card with the most expected points.

Rows that offer a choice are copied to a small tile. Every step is then a short loop over the
tile's rows, with the loops over cards and seats outside it, which lets the steps vectorise.
"""

from typing import NamedTuple

import numpy as np

from ascenseur.batch.bits import Floats, Ints, byte, lowest_bit, pick, popcount, suit_mask, suit_of
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import TOTALS, Spot, left_of, spot_at, still_needs
from ascenseur.batch.search import distinct_cards

from . import weights as w
from .chances import Chances, Threats, later_chances, overtakes, takes_the_lead, threats_to
from .totals import AIM, OVER, POINTS, SHORT, Count, chances_of_missing, counted, shifted

_TILE = 136  # not a power of two, so that the arrays do not compete for the same cache lines
_LOST, _WON = range(2)


class Tile(NamedTuple):
    """Working arrays, each with a row of the tile as its last index."""

    players: int
    words: Ints  # [field]
    cards: Ints  # [place in hand]: −1 past the end of a hand
    chances: Floats  # [place in hand, field of Chances]
    sums: Floats  # [field of Count]: for the whole hand
    goal: Floats  # [_LOST or _WON, field of a goal]
    threats: Floats  # [field of Threats]
    surplus: Floats  # how many more tricks the opponents want than is their share
    wins: Floats  # the candidate card's chance of this trick
    value: Floats  # the candidate's
    best_value: Floats
    best: Ints


@kernel
def choose(words: Ints, players: int, weights: Floats, goals: Floats) -> Ints:
    moves, rows = np.empty(words.shape[1], np.int64), np.empty(_TILE, np.int64)
    tile = Tile(
        players,
        np.empty((TOTALS, _TILE), np.int64),
        np.empty((len(goals), _TILE), np.int64),
        np.empty((len(goals), 3, _TILE)),
        np.empty((5, _TILE)),
        np.empty((2, goals.shape[3], _TILE)),
        np.empty((4, _TILE)),
        np.empty(_TILE),
        np.empty(_TILE),
        np.empty(_TILE),
        np.empty(_TILE),
        np.empty(_TILE, np.int64),
    )
    options = np.empty(len(moves), np.int64)  # negative for bids
    for row in range(len(moves)):
        spot = spot_at(words, row, players)
        options[row] = pick(spot.step < players, -1, distinct_cards(spot))
        moves[row] = lowest_bit(options[row])
    for is_bidding in (True, False):
        start = 0
        while start < len(moves):
            size = 0
            while start < len(moves) and size < _TILE:
                rows[size], has_choice = start, options[start] & options[start] - 1 != 0
                size, start = size + (has_choice & ((options[start] < 0) == is_bidding)), start + 1
            for field in range(TOTALS):
                for row in range(size):
                    tile.words[field, row] = words[field, np.uint64(rows[row])]
            cards = _count_cards(tile, size, is_bidding, weights)
            if is_bidding:
                _choose_bids(tile, size, cards, weights, goals)
            else:
                _choose_cards(tile, size, cards, weights, goals)
            for row in range(size):
                moves[rows[row]] = tile.best[row]
    return moves


@helper
def _count_cards(tile: Tile, size: int, is_bidding: bool, weights: Floats) -> int:
    """Fill in every card's chances, and their sums. Returns the size of the largest hand."""
    largest = 0
    for row in range(size):
        largest = max(largest, popcount(_spot(tile, row).hand))
        tile.best[row] = _spot(tile, row).hand
        tile.best_value[row] = -np.inf
        tile.surplus[row] = 0.0
        _set_count(tile, row, Count(0.0, 0.0, 0.0, 0.0, 0.0))
    for seat in range(tile.players):
        for row in range(size):
            spot = _spot(tile, row)
            over_share = max(still_needs(spot, seat), 0) - popcount(spot.hand) / tile.players
            tile.surplus[row] += pick(
                (seat != spot.seat) & (byte(spot.bids, seat) >= 0), over_share, 0.0
            )
    for place in range(largest):
        for row in range(size):  # until a choice is made, `best` holds the cards not yet counted
            uncounted = tile.best[row]
            tile.cards[place, row] = pick(uncounted != 0, lowest_bit(uncounted), -1)
            tile.best[row] = uncounted & uncounted - 1
        for row in range(size):
            spot = _spot(tile, row)
            tricks = popcount(spot.hand) - (not is_bidding)
            card = later_chances(
                spot, max(tile.cards[place, row], 0), tricks, tile.surplus[row], weights
            )
            for field in range(3):
                tile.chances[place, field, row] = card[field]
        for row in range(size):
            times = pick(tile.cards[place, row] >= 0, 1.0, 0.0)
            _set_count(tile, row, counted(_count(tile, row), _chances(tile, place, row), times))
    return largest


@helper
def _choose_bids(tile: Tile, size: int, cards: int, weights: Floats, goals: Floats) -> None:
    for row in range(size):
        spot, count = _spot(tile, row), _count(tile, row)
        leads, share = pick(spot.step == 0, count.on_lead, 0.0), (spot.hand_size - 1) / spot.players
        ceded = weights[w.BID_HUNGER] * tile.surplus[row]
        least = weights[w.LEAD_DUCK] * leads + weights[w.BID_DUCK] * share - ceded
        most = weights[w.LEAD_TRY] * leads + weights[w.BID_TRY] * share - ceded
        _set_count(tile, row, shifted(count, least, most))
    spread, doubt = weights[w.BID_SPREAD], weights[w.BID_DOUBT]
    for bid in range(cards + 1):
        for field in range(goals.shape[3]):
            for row in range(size):
                tile.goal[_LOST, field, row] = goals[
                    bid, 0, np.uint64(_spot(tile, row).hand_size), field
                ]
        for row in range(size):
            tile.value[row] = tile.goal[_LOST, POINTS, row]
        for by in range(1, goals.shape[3] // 2):
            for row in range(size):
                tile.value[row] += _cost_of_missing(
                    tile, row, _LOST, by, _count(tile, row), spread, doubt
                )
        for row in range(size):
            _keep_if_better(tile, row, bid, _spot(tile, row).legal >> bid & 1 == 1)


@helper
def _choose_cards(tile: Tile, size: int, cards: int, weights: Floats, goals: Floats) -> None:
    """Maximise P(win) · points(one more trick, the rest) + P(lose) · points(no more, the rest)."""
    still_to_play = 0
    for row in range(size):
        spot = _spot(tile, row)
        bid = byte(spot.bids, spot.seat)
        won = byte(spot.won, spot.seat)
        left = popcount(spot.hand) - 1
        still_to_play = max(still_to_play, spot.players - 1 - spot.trick_size)
        for field in range(goals.shape[3]):
            tile.goal[_LOST, field, row] = goals[bid, won, left, field]
            tile.goal[_WON, field, row] = goals[bid, won + 1, left, field]
    spread, doubt = weights[w.PLAY_SPREAD], weights[w.PLAY_DOUBT]
    for place in range(cards):
        _chance_of_this_trick(tile, size, place, still_to_play, weights)
        for row in range(size):
            wins = tile.wins[row]
            if_lost = tile.goal[_LOST, POINTS, row]
            if_won = tile.goal[_WON, POINTS, row]
            tile.value[row] = (
                wins * if_won + (1.0 - wins) * if_lost + _habits(tile, place, row, weights)
            )
        for by in range(1, goals.shape[3] // 2):
            for row in range(size):
                rest = counted(_count(tile, row), _chances(tile, place, row), -1.0)
                leading = shifted(
                    rest, weights[w.LEAD_DUCK] * rest.on_lead, weights[w.LEAD_TRY] * rest.on_lead
                )
                if_lost = _cost_of_missing(tile, row, _LOST, by, rest, spread, doubt)
                if_won = _cost_of_missing(tile, row, _WON, by, leading, spread, doubt)
                tile.value[row] += tile.wins[row] * if_won + (1.0 - tile.wins[row]) * if_lost
        for row in range(size):
            card = tile.cards[place, row]
            _keep_if_better(
                tile, row, card, distinct_cards(_spot(tile, row)) >> (card & 63) & 1 == 1
            )


@helper
def _chance_of_this_trick(tile: Tile, size: int, place: int, seats: int, weights: Floats) -> None:
    for row in range(size):
        tile.wins[row] = pick(
            takes_the_lead(_spot(tile, row), max(tile.cards[place, row], 0)), 1.0, 0.0
        )
    for row in range(size if seats else 0):
        threats = threats_to(_spot(tile, row), max(tile.cards[place, row], 0))
        for field in range(4):
            tile.threats[field, row] = threats[field]
    for steps in range(1, seats + 1):
        for row in range(size):
            spot, held = _spot(tile, row), tile.threats
            threats = Threats(held[0, row], held[1, row], held[2, row], held[3, row])
            seat = left_of(spot.seat, steps, spot.players)
            beaten = overtakes(spot, max(tile.cards[place, row], 0), seat, threats, weights)
            tile.wins[row] *= pick(spot.trick_size + steps < spot.players, 1.0 - beaten, 1.0)


@helper
def _habits(tile: Tile, place: int, row: int, weights: Floats) -> float:
    """Points for what a count of tricks leaves out."""
    spot, suit = _spot(tile, row), suit_of(max(tile.cards[place, row], 0))
    left, needs = popcount(spot.hand), still_needs(spot, spot.seat) > 0
    overbid = (tile.surplus[row] - left / spot.players + 0.5) / left
    empties_suit = (suit != spot.trump) & (popcount(spot.hand & suit_mask(suit)) == 1)
    can_ruff = spot.hand & suit_mask(spot.trump) != 0
    to_ruff = pick(can_ruff, weights[w.VOID_TO_RUFF], 0.0)
    points: float = (
        tile.wins[row] * (weights[w.SPOIL] * overbid + pick(needs, weights[w.CASH], 0.0))
        + weights[w.SHED] * _chances(tile, place, row).ducking
        + pick(empties_suit, pick(needs, to_ruff, weights[w.VOID_TO_DISCARD]), 0.0)
        + pick(needs & (suit == spot.trump) & (spot.trick_size == 0), weights[w.DRAW_TRUMPS], 0.0)
    )
    return points


@helper
def _cost_of_missing(
    tile: Tile, row: int, outcome: int, by: int, count: Count, spread: float, doubt: float
) -> float:
    over, short = chances_of_missing(count, tile.goal[outcome, AIM, row], by, spread, doubt)
    at = 2 * (by - 1)
    cost: float = (
        over * tile.goal[outcome, OVER + at, row] + short * tile.goal[outcome, SHORT + at, row]
    )
    return cost


@helper
def _keep_if_better(tile: Tile, row: int, move: int, is_open: bool) -> None:
    better = is_open & (tile.value[row] > tile.best_value[row])
    tile.best[row] = pick(better, move, tile.best[row])
    tile.best_value[row] = pick(better, tile.value[row], tile.best_value[row])


@helper
def _spot(tile: Tile, row: int) -> Spot:
    return spot_at(tile.words, row, tile.players)


@helper
def _chances(tile: Tile, place: int, row: int) -> Chances:
    return Chances(
        tile.chances[place, 0, row], tile.chances[place, 1, row], tile.chances[place, 2, row]
    )


@helper
def _count(tile: Tile, row: int) -> Count:
    sums = tile.sums
    return Count(sums[0, row], sums[1, row], sums[2, row], sums[3, row], sums[4, row])


@helper
def _set_count(tile: Tile, row: int, count: Count) -> None:
    for field in range(5):
        tile.sums[field, row] = count[field]
