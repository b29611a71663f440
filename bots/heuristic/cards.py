"""Each card's expected points by the count, and its features for the correction."""

from ascenseur.botkit import (
    Float32s,
    KernelView,
    Lanes,
    at_least,
    beats,
    byte,
    helper,
    in_lanes,
    lanes_at,
    left_of,
    gather,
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
from .groups import DecisionShape
from .hand import Hand, Knowledge, chances_of, describe_table, squashed
from .totals import counted, expected_points, fetch_aim, shifted
from .trick import chance_of_holding


@helper
def describe_cards(
    view: KernelView,
    cards: Lanes,
    shape: DecisionShape,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    known: Knowledge,
    weighed: Float32s,
    aims: Float32s,
    features: Float32s,
) -> int:
    """A card counts P(win) · points(one more trick, the rest) + P(lose) · points(the rest)."""
    bid, won, left = byte(view.bids, view.seat), byte(view.won, view.seat), outlook.tricks
    needs, to_play = bid - won, view.players - 1 - shape.before
    lost_aim, won_aim = aims[: len(aims) // 2], aims[len(aims) // 2 :]
    fetch_aim(known.aims, view.hand_size, bid, won, left, lost_aim)
    fetch_aim(known.aims, view.hand_size, bid, won + 1, left, won_aim)
    per_point = gather(known.per_point, view.hand_size)
    hoped = at_least(lanes_at(lost_aim, POINTS), lanes_at(won_aim, POINTS))
    is_alive = (needs >= hand.sure) & (needs <= shape.cards)
    at = _describe_needs(
        view, shape, is_alive, features, describe_table(view, hand, outlook, features)
    )
    winners = beats(view.best_card, view.trump) if shape.before else view.hand
    spread, doubt = weights[w.PLAY_SPREAD], weights[w.PLAY_DOUBT]
    for index in range(shape.options):
        card, cards = lowest_bit(cards), cards & cards - 1
        chances, heads = chances_of(weighed, index), winners >> card & 1 == 1
        best_card = pick(heads, card, view.best_card)
        stands, safe, spoils = chance_of_holding(view, best_card, shape.cards, to_play, weights)
        rest, wins = counted(hand.tricks, chances, -1.0), pick(heads, stands, 0.0)
        on_lead = shifted(
            rest, rest.on_lead * weights[w.LEAD_DUCK], rest.on_lead * weights[w.LEAD_TRY]
        )
        if_lost = expected_points(rest, lost_aim, spread, doubt)
        if_won = expected_points(on_lead, won_aim, spread, doubt)
        points = if_lost + wins * (if_won - if_lost)
        habits = chances.ducking * weights[w.SHED] + _habits(
            view, card, wins, outlook.surplus, weights
        )

        suit = suit_of(card)
        is_trump, length = suit == view.trump, popcount(view.hand & suit_mask(suit))
        sure = at_least(hand.sure - (is_trump & (card >= hand.sure_from)), 0)
        alive = pick((sure <= needs) & (needs <= left), 1.0 - wins, 0.0)
        alive += pick((sure < needs) & (needs <= left + 1), wins, 0.0)
        at = set_lanes(features, at, (card, points + habits))
        at = set_lanes(
            features,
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
            features,
            at,
            (
                chances.ducking,
                chances.trying,
                chances.master,
                chances.height,
                chances.ruffed,
                rest.on_lead,
                length * outlook.ending,
                popcount(view.unseen & suit_mask(suit)) * outlook.share_held * outlook.ending,
                pick(is_alive, squashed(rest.least + wins - needs), 0.0),
                pick(is_alive, squashed(needs - wins - rest.most), 0.0),
            ),
        )
    return shape.options


@helper
def _describe_needs(
    view: KernelView, shape: DecisionShape, is_alive: Lanes, features: Float32s, at: int
) -> int:
    needs, to_play = still_needs(view, view.seat), view.players - 1 - shape.before
    hungry_after = full_after = full = in_lanes(0)
    for steps in range(1, view.players):
        theirs = still_needs(view, left_of(view.seat, steps, view.players))
        full += theirs == 0
        if steps <= to_play:
            hungry_after, full_after = hungry_after + (theirs > 0), full_after + (theirs == 0)
    winners_need = pick(shape.before > 0, still_needs(view, view.best_seat & 7), -1)
    return set_lanes(
        features,
        at,
        (
            is_alive & (needs == 0),
            is_alive & (needs == 1),
            ~is_alive,
            pick(is_alive, needs / shape.cards, 0.0),
            winners_need == 0,
            winners_need > 0,
            hungry_after * 0.5,
            full_after * 0.5,
            full / (view.players - 1),
            (view.trick_size > 0) & (view.hand & suit_mask(view.led) == 0),
        ),
    )


@helper
def _habits(view: KernelView, card: Lanes, wins: Lanes, surplus: Lanes, weights: Float32s) -> Lanes:
    suit, needs = suit_of(card), still_needs(view, view.seat) > 0
    overbid = (surplus + 0.5) / popcount(view.hand) - 1.0 / view.players
    empties_suit = (suit != view.trump) & (popcount(view.hand & suit_mask(suit)) == 1)
    to_ruff = pick(view.hand & suit_mask(view.trump) != 0, weights[w.VOID_TO_RUFF], 0.0)
    draws_trumps = needs & (suit == view.trump) & (view.trick_size == 0)
    return (
        wins * (overbid * weights[w.SPOIL] + pick(needs, weights[w.CASH], 0.0))
        + pick(empties_suit, pick(needs, to_ruff, weights[w.VOID_TO_DISCARD]), 0.0)
        + pick(draws_trumps, weights[w.DRAW_TRUMPS], 0.0)
    )
