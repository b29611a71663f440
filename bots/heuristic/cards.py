"""Each card's expected points by the count, and its notes for the finesse."""

from ascenseur.botkit import (
    Float32s,
    Lanes,
    Spot,
    at_least,
    beats,
    byte,
    helper,
    in_lanes,
    lanes_at,
    left_of,
    looked_up,
    lowest_bit,
    pick,
    popcount,
    set_lanes,
    still_needs,
    suit_mask,
    suit_of,
)

from . import weights as w
from .aims import POINTS
from .chances import Outlook
from .groups import Likeness
from .hand import Hand, Knowledge, chances_of, note_table, squashed
from .totals import counted, expected_points, fetch_aim, shifted
from .trick import chance_of_holding


@helper
def note_cards(
    spot: Spot,
    cards: Lanes,
    like: Likeness,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    known: Knowledge,
    weighed: Float32s,
    aims: Float32s,
    notes: Float32s,
) -> int:
    """A card counts P(win) · points(one more trick, the rest) + P(lose) · points(the rest)."""
    bid, won, left = byte(spot.bids, spot.seat), byte(spot.won, spot.seat), outlook.tricks
    needs, to_play = bid - won, spot.players - 1 - like.before
    lost_aim, won_aim = aims[: len(aims) // 2], aims[len(aims) // 2 :]
    fetch_aim(known.aims, spot.hand_size, bid, won, left, lost_aim)
    fetch_aim(known.aims, spot.hand_size, bid, won + 1, left, won_aim)
    per_point = looked_up(known.per_point, spot.hand_size)
    hoped = at_least(lanes_at(lost_aim, POINTS), lanes_at(won_aim, POINTS))
    is_alive = (needs >= hand.sure) & (needs <= like.cards)
    at = _note_needs(spot, like, is_alive, notes, note_table(spot, hand, outlook, notes))
    winners = beats(spot.best_card, spot.trump) if like.before else spot.hand
    spread, doubt = weights[w.PLAY_SPREAD], weights[w.PLAY_DOUBT]
    for index in range(like.options):
        card, cards = lowest_bit(cards), cards & cards - 1
        chances, heads = chances_of(weighed, index), winners >> card & 1 == 1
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
                pick(is_alive, squashed(rest.least + wins - needs), 0.0),
                pick(is_alive, squashed(needs - wins - rest.most), 0.0),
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
