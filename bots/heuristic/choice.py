"""Choosing the bid or the card with the most expected points."""

import numpy as np

from ascenseur.botkit import (
    Floats,
    Ints,
    KernelRules,
    Spot,
    byte,
    distinct_cards,
    helper,
    is_bidding,
    kernel,
    lowest_bit,
    opening_leader,
    pick,
    popcount,
    spot_at,
    still_needs,
    suit_mask,
    suit_of,
    with_bid,
)

from . import weights as w
from .chances import NOTES_SHAPE, count_cards, noted
from .odds import one_over
from .totals import counted, expected_points, shifted
from .trick import chance_of_holding, takes_the_lead

_NO_MOVE = -(2**63)


@kernel
def choose(words: Ints, rules: KernelRules, weight_sets: Floats, goals: Floats) -> Ints:
    moves, notes = np.empty(words.shape[1], np.int64), np.empty(NOTES_SHAPE)
    for row in range(len(moves)):
        moves[row] = _best_move(spot_at(words, row, rules), weight_sets, goals, notes)
    return moves


@helper
def _best_move(spot: Spot, weight_sets: Floats, goals: Floats, notes: Floats) -> int:
    options = pick(is_bidding(spot), spot.legal, distinct_cards(spot))
    if options & options - 1 == 0:
        return lowest_bit(options)
    weights = weight_sets[int(spot.hand_size > w.LONGEST_USUAL_HAND)]
    if is_bidding(spot):
        return _best_bid(spot, weights, goals, notes)
    return _best_card(spot, options, weights, goals, notes)


@helper
def _surplus(spot: Spot) -> float:
    """How many more tricks the opponents who have bid want than is their share."""
    wanted = bidders = 0
    for seat in range(spot.players):
        counts = (seat != spot.seat) & (byte(spot.bids, seat) >= 0)
        wanted, bidders = wanted + counts * max(still_needs(spot, seat), 0), bidders + counts
    return wanted - bidders * popcount(spot.hand) * one_over(spot.players)


@helper
def _best_bid(spot: Spot, weights: Floats, goals: Floats, notes: Floats) -> int:
    surplus = _surplus(spot)
    count = count_cards(spot, spot.hand_size, surplus, weights, notes)
    share, ceded = (spot.hand_size - 1) / spot.players, weights[w.BID_HUNGER] * surplus
    leading_bids = _bids_that_lead(spot)
    least, most = weights[w.BID_DUCK] * share, weights[w.BID_TRY] * share
    following = shifted(count, least - ceded, most - ceded)
    least += weights[w.LEAD_DUCK] * count.on_lead
    most += weights[w.LEAD_TRY] * count.on_lead
    leading = shifted(count, least - ceded, most - ceded)

    best = _NO_MOVE
    spread, doubt = weights[w.BID_SPREAD], weights[w.BID_DOUBT]
    for bid in range(spot.hand_size + 1):
        totals = leading if leading_bids >> bid & 1 else following
        points = expected_points(totals, goals[bid, 0, spot.hand_size], spread, doubt)
        best = max(best, pick(spot.legal >> bid & 1 == 1, _ranked(bid, points), _NO_MOVE))
    return _move_of(best)


@helper
def _bids_that_lead(spot: Spot) -> int:
    """As a mask: the bids with which the seat would lead first, as the others' bids stand."""
    if _leads_with(spot, spot.hand_size):  # no lower bid leads where the highest does not
        for bid in range(spot.hand_size + 1):
            if _leads_with(spot, bid):
                return -1 << bid
    return 0


@helper
def _leads_with(spot: Spot, bid: int) -> bool:
    return opening_leader(spot.rules, spot.dealer, with_bid(spot.bids, spot.seat, bid)) == spot.seat


@helper
def _best_card(spot: Spot, cards: int, weights: Floats, goals: Floats, notes: Floats) -> int:
    """Maximise P(win) · points(one more trick, the rest) + P(lose) · points(no more, the rest)."""
    bid, won, left = byte(spot.bids, spot.seat), byte(spot.won, spot.seat), popcount(spot.hand) - 1
    surplus = _surplus(spot)
    count = count_cards(spot, left, surplus, weights, notes)
    if_lost, if_won = goals[bid, won, left], goals[bid, won + 1, left]

    best = _NO_MOVE
    spread, doubt = weights[w.PLAY_SPREAD], weights[w.PLAY_DOUBT]
    while cards:
        card, cards = lowest_bit(cards), cards & cards - 1
        chances = noted(notes, card)
        rest = counted(count, chances, -1.0)
        points, wins = expected_points(rest, if_lost, spread, doubt), 0.0
        if takes_the_lead(spot, card):
            wins, lead = chance_of_holding(spot, card, weights), rest.on_lead
            rest = shifted(rest, weights[w.LEAD_DUCK] * lead, weights[w.LEAD_TRY] * lead)
            points += wins * (expected_points(rest, if_won, spread, doubt) - points)
        points += weights[w.SHED] * chances.ducking + _habits(spot, card, wins, surplus, weights)
        best = max(best, _ranked(card, points))
    return _move_of(best)


@helper
def _ranked(move: int, points: float) -> int:
    """One integer for both, so that keeping the best is a maximum and not a branch to predict."""
    return int(points * 2**24) << 6 | 63 - move


@helper
def _move_of(ranked: int) -> int:
    return 63 - (ranked & 63)


@helper
def _habits(spot: Spot, card: int, wins: float, surplus: float, weights: Floats) -> float:
    """Points for what a count of tricks leaves out."""
    suit, left, needs = suit_of(card), popcount(spot.hand), still_needs(spot, spot.seat) > 0
    overbid = (surplus + 0.5) * one_over(left) - one_over(spot.players)
    empties_suit = (suit != spot.trump) & (popcount(spot.hand & suit_mask(suit)) == 1)
    to_ruff = pick(spot.hand & suit_mask(spot.trump) != 0, weights[w.VOID_TO_RUFF], 0.0)
    draws_trumps = needs & (suit == spot.trump) & (spot.trick_size == 0)
    points: float = (
        wins * (weights[w.SPOIL] * overbid + needs * weights[w.CASH])
        + empties_suit * pick(needs, to_ruff, weights[w.VOID_TO_DISCARD])
        + draws_trumps * weights[w.DRAW_TRUMPS]
    )
    return points
