"""Choosing the bid or the card with the most expected points, for sixteen views at a time."""

from typing import NamedTuple

import numpy as np

from ascenseur.botkit import (
    LANES,
    Float32s,
    Ints,
    KernelRules,
    Lanes,
    Spot,
    above,
    at_least,
    at_most,
    beats,
    byte,
    helper,
    in_lanes,
    kernel,
    lanes_at,
    leads_with,
    left_of,
    looked_up,
    lowest_bit,
    pick,
    place_in_bidding,
    popcount,
    set_lanes,
    spots_at,
    still_needs,
    suit_mask,
    suit_of,
)

from . import weights as w
from .aims import POINTS
from .chances import Outlook, outlook_of, weigh_card
from .finesse import (
    COUNTED,
    MOVE,
    MOVES_ROWS,
    NOTED,
    SUMS,
    TABLE_NOTES,
    correction,
    kind_of,
    weigh_table,
)
from .groups import Groups, Likeness, unpacked
from .odds import clipped
from .totals import Count, counted, expected_points, fetch_aim, shifted
from .trick import chance_of_holding

NOTES_ROWS = TABLE_NOTES + 18 * MOVES_ROWS
_CLOSED = -1e30


class Knowledge(NamedTuple):
    weights: Float32s  # [usual or long hands, weight]
    finesse: Float32s
    trust: Float32s  # [hand size]: the points that a stake of finesse is worth
    per_point: Float32s  # [hand size]: one over the stake
    aims: Float32s


class Hand(NamedTuple):
    tricks: Count
    sure: Lanes  # the tricks that its trumps must take
    sure_from: Lanes  # the lowest trump that they all need
    masters: Lanes
    height: Lanes


@kernel
def choose(
    words: Ints, rules: KernelRules, groups: Groups, known: Knowledge, kept: Float32s
) -> Ints:
    """`kept` is `[group, NOTES_ROWS, LANES]`, or else has one group, which they all write over."""
    aims = np.empty((2, known.aims.shape[4], LANES), np.float32)
    sums, chosen = np.empty((SUMS, LANES), np.float32), np.empty((1, LANES), np.float32)
    for group in range(len(groups.rows)):
        like, notes = unpacked(groups.likenesses[group]), kept[min(group, len(kept) - 1)]
        spot, options = (
            spots_at(words, lanes_at(groups.rows, group), rules),
            lanes_at(groups.options, group),
        )
        weights, tricks = known.weights[int(like.is_long)], like.cards - (like.before >= 0)
        outlook = outlook_of(spot, tricks, like.has_trumps, _surplus(spot, like.cards))
        hand = _count(spot, like.cards, outlook, weights)
        if like.before < 0:
            moves = _note_bids(spot, options, hand, outlook, weights, known, aims[0], notes)
        else:
            moves = _note_cards(spot, options, like, hand, outlook, weights, known, aims, notes)
        finesse = known.finesse[kind_of(like.cards, like.before, rules.players, like.has_trumps)]
        trust = looked_up(known.trust, spot.hand_size)
        set_lanes(chosen, 0, _best_noted(notes, moves, trust, finesse, sums))
        for lane in range(LANES):
            groups.moves[groups.rows[group, lane]] = chosen[0, lane]
    return groups.moves


@helper
def _best_noted(
    notes: Float32s, moves: int, trust: Lanes, finesse: Float32s, sums: Float32s
) -> Lanes:
    weigh_table(notes, finesse, sums)
    best, best_move = in_lanes(_CLOSED), in_lanes(0.0)
    for at in range(TABLE_NOTES, TABLE_NOTES + moves * MOVES_ROWS, MOVES_ROWS):
        points = lanes_at(notes, at + COUNTED) + trust * correction(
            notes, at + NOTED, finesse, sums
        )
        is_better = (points > best) & (lanes_at(notes, at + MOVE) >= 0.0)
        best, best_move = (
            pick(is_better, points, best),
            pick(is_better, lanes_at(notes, at + MOVE), best_move),
        )
    return best_move


@helper
def _surplus(spot: Spot, cards: int) -> Lanes:
    """How many more tricks the opponents who have bid want than is their share."""
    wanted = bidders = in_lanes(0)
    for seat in range(spot.players):
        counts = (spot.seat != seat) & (byte(spot.bids, seat) >= 0)
        wanted, bidders = (
            wanted + pick(counts, at_least(still_needs(spot, seat), 0), 0),
            bidders + counts,
        )
    return wanted - bidders * (cards / spot.players)


@helper
def _count(spot: Spot, size: int, outlook: Outlook, weights: Float32s) -> Hand:
    sure = sure_from = in_lanes(0)
    masters = height = zero = in_lanes(0.0)
    count, cards, trumps = Count(zero, zero, zero, zero, zero), spot.hand, suit_mask(spot.trump)
    for _ in range(size):
        card = lowest_bit(cards)
        chances = weigh_card(spot, card, outlook, weights)
        count, masters, height = (
            counted(count, chances, 1.0),
            masters + chances.master,
            height + chances.height,
        )
        certain = popcount(cards & trumps) - popcount(spot.unseen & trumps & above(card))
        sure_from, sure = pick(certain >= sure, card, sure_from), at_least(sure, certain)
        cards &= cards - 1
    return Hand(count, sure, sure_from, masters, height)


@helper
def _note_table(spot: Spot, hand: Hand, outlook: Outlook, notes: Float32s) -> int:
    ending = outlook.ending
    return set_lanes(
        notes,
        0,
        (
            1.0,
            ending,
            3.0 / spot.players,
            spot.rules.must_trump,
            spot.rules.must_beat,
            outlook.surplus * ending,
            outlook.trumps * ending,
            outlook.has_trumps,
            (spot.players - 1) * outlook.share_held,
            hand.height * ending,
        ),
    )


@helper
def _note_bids(
    spot: Spot,
    options: Lanes,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    known: Knowledge,
    aim: Float32s,
    notes: Float32s,
) -> int:
    size, per_point = outlook.tricks, looked_up(known.per_point, spot.hand_size)
    runs, cashes = _runners(spot, outlook, weights)
    place, count = place_in_bidding(spot.rules, spot.dealer, spot.seat), hand.tricks
    heard = pick(spot.rules.sealed, 0, place)
    at = set_lanes(
        notes,
        _note_table(spot, hand, outlook, notes),
        (
            heard / (spot.players - 1),
            heard == spot.players - 1,
            place == 0,
            count.least_variance,
            count.most_variance,
            count.on_lead,
            outlook.shortness * 0.5,
            0.5 * (count.most - count.least),
            hand.sure * 0.5,
            runs * outlook.ending,
        ),
    )
    for index in range(size + 1):
        bid = in_lanes(index)
        points = _weigh_bid(spot, bid, hand, outlook, weights, known.aims, aim)
        made, leads = lanes_at(aim, POINTS) * per_point, leads_with(spot, bid)
        overbid = outlook.surplus + bid - size / spot.players
        at = set_lanes(notes, at, (pick(options >> bid & 1 == 1, bid, -1), points))
        at = set_lanes(
            notes,
            at,
            (
                points * per_point - made,
                made,
                lanes_at(aim, POINTS + 1) * per_point,
                bid == 0,
                bid == 1,
                _squashed(runs - bid),
                bid == size,
                bid * outlook.ending,
                leads,
                leads * bid * outlook.ending,
            ),
        )
        at = set_lanes(
            notes,
            at,
            (
                _squashed(count.least - bid),
                _squashed(bid - count.most),
                0.5 * (count.most - bid),
                _squashed(overbid),
                overbid * outlook.ending,
                spot.bid_sum + bid == size,
                _squashed(runs + hand.masters - cashes - bid),
                _squashed(1.0 * (outlook.trumps - bid)),
                _squashed(cashes - bid),
                bid == hand.sure,
            ),
        )
    return size + 1


@helper
def _runners(spot: Spot, outlook: Outlook, weights: Float32s) -> tuple[Lanes, Lanes]:
    """The tricks from leading each suit from the top, and those of them that are certain.

    A low card wins once the higher ones in hand have drawn the longest opponent's.
    """
    runs, cashes, cards = in_lanes(0.0), in_lanes(0.0), spot.hand
    for _ in range(outlook.tricks):
        card, cards = lowest_bit(cards), cards & cards - 1
        chances, suit = weigh_card(spot, card, outlook, weights), suit_mask(suit_of(card))
        backers, rivals = popcount(cards & suit), popcount(spot.unseen & suit)
        higher = popcount(spot.unseen & suit & above(card))
        drawn = clipped(0.5 * (backers - rivals * outlook.share_held) + 0.25) * (backers > 0)
        holds = 1.0 - pick(suit_of(card) == spot.trump, 0.0, chances.ruffed)
        runs += holds * at_least(chances.master, drawn)
        cashes += pick((higher == 0) | (backers >= rivals), holds, 0.0)
    return runs, cashes


@helper
def _weigh_bid(
    spot: Spot,
    bid: Lanes,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    aims: Float32s,
    aim: Float32s,
) -> Lanes:
    fetch_aim(aims, spot.hand_size, bid, 0, outlook.tricks, aim)
    share, ceded = (spot.hand_size - 1) / spot.players, outlook.surplus * weights[w.BID_HUNGER]
    on_lead = pick(leads_with(spot, bid), hand.tricks.on_lead, 0.0)
    least = share * weights[w.BID_DUCK] + on_lead * weights[w.LEAD_DUCK] - ceded
    most = share * weights[w.BID_TRY] + on_lead * weights[w.LEAD_TRY] - ceded
    return expected_points(
        shifted(hand.tricks, least, most), aim, weights[w.BID_SPREAD], weights[w.BID_DOUBT]
    )


@helper
def _note_cards(
    spot: Spot,
    cards: Lanes,
    like: Likeness,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    known: Knowledge,
    aims: Float32s,
    notes: Float32s,
) -> int:
    """A card counts P(win) · points(one more trick, the rest) + P(lose) · points(the rest)."""
    bid, won, left = byte(spot.bids, spot.seat), byte(spot.won, spot.seat), outlook.tricks
    needs, to_play, lost_aim, won_aim = bid - won, spot.players - 1 - like.before, aims[0], aims[1]
    fetch_aim(known.aims, spot.hand_size, bid, won, left, lost_aim)
    fetch_aim(known.aims, spot.hand_size, bid, won + 1, left, won_aim)
    per_point = looked_up(known.per_point, spot.hand_size)
    hoped = at_least(lanes_at(lost_aim, POINTS), lanes_at(won_aim, POINTS))
    is_alive = (needs >= hand.sure) & (needs <= like.cards)
    at = _note_needs(spot, like, is_alive, notes, _note_table(spot, hand, outlook, notes))
    winners = beats(spot.best_card, spot.trump) if like.before else spot.hand
    spread, doubt = weights[w.PLAY_SPREAD], weights[w.PLAY_DOUBT]
    for _ in range(like.options):
        card, cards = lowest_bit(cards), cards & cards - 1
        chances, heads = weigh_card(spot, card, outlook, weights), winners >> card & 1 == 1
        best_card = pick(heads, card, spot.best_card)
        stands, safe, spoils = chance_of_holding(spot, best_card, like.cards, to_play, weights)
        rest, wins = counted(hand.tricks, chances, -1.0), pick(heads, stands, 0.0)
        on_lead = shifted(
            rest, rest.on_lead * weights[w.LEAD_DUCK], rest.on_lead * weights[w.LEAD_TRY]
        )
        if_lost = expected_points(rest, lost_aim, spread, doubt)
        if_won = expected_points(on_lead, won_aim, spread, doubt)
        points = if_lost + wins * (if_won - if_lost)
        habits = chances.ducking * weights[w.SHED] + _habits(
            spot, card, wins, outlook.surplus, weights
        )

        suit = suit_of(card)
        is_trump, length = suit == spot.trump, popcount(spot.hand & suit_mask(suit))
        sure = at_least(hand.sure - (is_trump & (card >= hand.sure_from)), 0)
        alive = pick((sure <= needs) & (needs <= left), 1.0 - wins, 0.0)
        alive += pick((sure < needs) & (needs <= left + 1), wins, 0.0)
        at = set_lanes(notes, at, (card, points + habits))
        at = set_lanes(
            notes,
            at,
            (
                (points - hoped) * per_point,
                (if_won - if_lost) * per_point,
                alive,
                heads,
                wins,
                pick(heads, safe, 0.0),
                stands - wins,
                spoils,
                is_trump,
                length == 1,
            ),
        )
        at = set_lanes(
            notes,
            at,
            (
                chances.ducking,
                chances.trying,
                chances.master,
                chances.height,
                chances.ruffed,
                rest.on_lead,
                length * outlook.ending,
                popcount(spot.unseen & suit_mask(suit)) * outlook.share_held * outlook.ending,
                pick(is_alive, _squashed(rest.least + wins - needs), 0.0),
                pick(is_alive, _squashed(needs - wins - rest.most), 0.0),
            ),
        )
    return like.options


@helper
def _note_needs(spot: Spot, like: Likeness, is_alive: Lanes, notes: Float32s, at: int) -> int:
    needs, to_play = still_needs(spot, spot.seat), spot.players - 1 - like.before
    hungry_after = full_after = full = in_lanes(0)
    for steps in range(1, spot.players):
        theirs = still_needs(spot, left_of(spot.seat, steps, spot.players))
        full += theirs == 0
        if steps <= to_play:
            hungry_after, full_after = hungry_after + (theirs > 0), full_after + (theirs == 0)
    winners_need = pick(like.before > 0, still_needs(spot, spot.best_seat & 7), -1)
    return set_lanes(
        notes,
        at,
        (
            is_alive & (needs == 0),
            is_alive & (needs == 1),
            ~is_alive,
            pick(is_alive, needs / like.cards, 0.0),
            winners_need == 0,
            winners_need > 0,
            hungry_after * 0.5,
            full_after * 0.5,
            full / (spot.players - 1),
            (spot.trick_size > 0) & (spot.hand & suit_mask(spot.led) == 0),
        ),
    )


@helper
def _habits(spot: Spot, card: Lanes, wins: Lanes, surplus: Lanes, weights: Float32s) -> Lanes:
    suit, needs = suit_of(card), still_needs(spot, spot.seat) > 0
    overbid = (surplus + 0.5) / popcount(spot.hand) - 1.0 / spot.players
    empties_suit = (suit != spot.trump) & (popcount(spot.hand & suit_mask(suit)) == 1)
    to_ruff = pick(spot.hand & suit_mask(spot.trump) != 0, weights[w.VOID_TO_RUFF], 0.0)
    draws_trumps = needs & (suit == spot.trump) & (spot.trick_size == 0)
    return (
        wins * (overbid * weights[w.SPOIL] + pick(needs, weights[w.CASH], 0.0))
        + pick(empties_suit, pick(needs, to_ruff, weights[w.VOID_TO_DISCARD]), 0.0)
        + pick(draws_trumps, weights[w.DRAW_TRUMPS], 0.0)
    )


@helper
def _squashed(tricks: Lanes) -> Lanes:
    return at_most(at_least(tricks, -2.0), 2.0)
