"""What each bid and each card is worth by the count, and its features for the correction.

`describe_bids` and `describe_cards` both write rows of `features`, as `correction.py` lays them
out. A feature's small factors only bring it near the range from 0 to 1. The correction is fitted to
the features as they are, so a change to any feature needs a new fit.
"""

from typing import NamedTuple

from ascenseur.batch.bits import (
    SAFE_SUIT,
    above,
    byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import KernelView, is_void, still_needs
from ascenseur.batch.rules import beats, left_of, place_in_bidding
from ascenseur.batch.simd.lanes import (
    Float32s,
    Lanes,
    at_least,
    at_most,
    gather,
    in_lanes,
    lanes_at,
    set_lanes,
)
from ascenseur.search.choices import leads_with

from . import weights as w
from .count import Hand, Outlook, chance_of_none, chances_of, clipped, counted, shifted
from .points import OVER, POINTS, expected_points, fetch_aim

_WIDEST_GAP = 2.0  # the largest difference in tricks that a feature shows
_SAFE_SEAT = 7  # a mask that keeps the −1 for no seat in range


class Knowledge(NamedTuple):
    """What the bot knows under one set of rules."""

    weights: Float32s  # [usual or long hands, weight]
    correction: Float32s  # [kind of decision, sum, weight]
    trust: Float32s  # [hand size]: the points that one unit of correction is worth
    per_point: Float32s  # [hand size]: one over a bid's worth
    aims: Float32s


class DecisionShape(NamedTuple):
    """What the sixteen decisions that are made together have in common."""

    cards: int  # in hand
    options: int  # how many cards are weighed; 0 for a bid
    before: int  # the cards in the trick; −1 for a bid
    has_trumps: bool
    is_long: bool  # whether the round takes the weights for long hands


@helper
def _describe_table(view: KernelView, hand: Hand, outlook: Outlook, features: Float32s) -> int:
    """Write the first of the table's features, which bids and cards share, and give their end."""
    per_trick = outlook.per_trick
    shared = (
        1.0,
        per_trick,
        3.0 / view.players,
        view.rules.must_trump,
        view.rules.must_beat,
        outlook.surplus * per_trick,
        outlook.trumps * per_trick,
        outlook.has_trumps,
        (view.players - 1) * outlook.share_held,
        hand.height * per_trick,
    )
    return set_lanes(features, 0, shared)


@helper
def _gap(tricks: Lanes) -> Lanes:
    """Limit a difference in tricks, so that a large one does not swamp the other features."""
    return at_most(at_least(tricks, -_WIDEST_GAP), _WIDEST_GAP)


# Bids.


@helper
def describe_bids(
    view: KernelView,
    options: Lanes,
    hand: Hand,
    outlook: Outlook,
    weights: Float32s,
    known: Knowledge,
    weighed: Float32s,
    aims: Float32s,
    features: Float32s,
) -> int:
    """Describe every bid, marking those outside `options` as not open, and give their number."""
    size = outlook.tricks
    count = hand.tricks
    per_point = gather(known.per_point, view.hand_size)
    aim = aims[: len(aims) // 2]
    runs, cashes = _tricks_from_the_top(view, outlook, weighed)
    place = place_in_bidding(view.rules, view.dealer, view.seat)
    heard = pick(view.rules.sealed, 0, place)

    at = _describe_table(view, hand, outlook, features)
    about_the_hand = (
        heard / (view.players - 1),
        heard == view.players - 1,
        place == 0,
        count.least_variance,
        count.most_variance,
        count.on_lead,
        outlook.shortness * 0.5,
        0.5 * (count.most - count.least),
        hand.sure * 0.5,
        runs * outlook.per_trick,
    )
    at = set_lanes(features, at, about_the_hand)

    for number in range(size + 1):
        bid = in_lanes(number)
        fetch_aim(known.aims, view.hand_size, bid, 0, size, aim)
        points = _weigh_bid(view, bid, hand, outlook, weights, aim)
        is_open = (options >> bid) & 1 == 1
        at = set_lanes(features, at, (pick(is_open, bid, -1), points))

        if_made = lanes_at(aim, POINTS) * per_point
        leads = leads_with(view, bid)
        overbid = outlook.surplus + bid - size / view.players
        about_the_bid = (
            points * per_point - if_made,
            if_made,
            lanes_at(aim, OVER) * per_point,
            bid == 0,
            bid == 1,
            _gap(runs - bid),
            bid == size,
            bid * outlook.per_trick,
            leads,
            leads * bid * outlook.per_trick,
        )
        at = set_lanes(features, at, about_the_bid)
        beside_the_count = (
            _gap(count.least - bid),
            _gap(bid - count.most),
            0.5 * (count.most - bid),
            _gap(overbid),
            overbid * outlook.per_trick,
            view.bid_sum + bid == size,
            _gap(runs + hand.masters - cashes - bid),
            _gap(1.0 * (outlook.trumps - bid)),
            _gap(cashes - bid),
            bid == hand.sure,
        )
        at = set_lanes(features, at, beside_the_count)
    return size + 1


@helper
def _tricks_from_the_top(
    view: KernelView, outlook: Outlook, weighed: Float32s
) -> tuple[Lanes, Lanes]:
    """Count the tricks from leading each suit from the top, and those of them that are certain."""
    runs = in_lanes(0.0)
    cashes = in_lanes(0.0)
    cards = view.hand
    for index in range(outlook.tricks):
        card = lowest_bit(cards)
        cards = cards & (cards - 1)
        chances = chances_of(weighed, index)
        suit = suit_mask(suit_of(card))
        backers = popcount(cards & suit)  # the higher cards of its suit in hand
        rivals = popcount(view.unseen & suit)
        higher = popcount(view.unseen & suit & above(card))
        # A low card wins once its backers have drawn the longest opponent's cards.
        drawn = clipped(0.5 * (backers - rivals * outlook.share_held) + 0.25) * (backers > 0)
        not_ruffed = 1.0 - pick(suit_of(card) == view.trump, 0.0, chances.ruffed)
        runs += not_ruffed * at_least(chances.master, drawn)
        cashes += pick((higher == 0) | (backers >= rivals), not_ruffed, 0.0)
    return runs, cashes


@helper
def _weigh_bid(
    view: KernelView, bid: Lanes, hand: Hand, outlook: Outlook, weights: Float32s, aim: Float32s
) -> Lanes:
    """Give a bid's expected points, once the count is adjusted for the lead and earlier bids."""
    share = (view.hand_size - 1) / view.players
    ceded = outlook.surplus * weights[w.BID_HUNGER]
    on_lead = pick(leads_with(view, bid), hand.tricks.on_lead, 0.0)
    least = share * weights[w.BID_DUCK] + on_lead * weights[w.LEAD_DUCK] - ceded
    most = share * weights[w.BID_TRY] + on_lead * weights[w.LEAD_TRY] - ceded
    count = shifted(hand.tricks, least, most)
    return expected_points(count, aim, weights[w.BID_SPREAD], weights[w.BID_DOUBT])


# Cards.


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
    """Describe each card in the masks `cards`, and give their number."""
    bid = byte(view.bids, view.seat)
    won = byte(view.won, view.seat)
    needs = bid - won
    left = outlook.tricks  # after this one
    to_play = view.players - 1 - shape.before
    aim_if_lost = aims[: len(aims) // 2]
    aim_if_won = aims[len(aims) // 2 :]
    fetch_aim(known.aims, view.hand_size, bid, won, left, aim_if_lost)
    fetch_aim(known.aims, view.hand_size, bid, won + 1, left, aim_if_won)
    per_point = gather(known.per_point, view.hand_size)
    hoped = at_least(lanes_at(aim_if_lost, POINTS), lanes_at(aim_if_won, POINTS))
    is_alive = (needs >= hand.sure) & (needs <= shape.cards)  # the bid can still be made
    at = _describe_table(view, hand, outlook, features)
    at = _describe_needs(view, shape, is_alive, features, at)

    winners = beats(view.best_card, view.trump) if shape.before else view.hand
    spread = weights[w.PLAY_SPREAD]
    doubt = weights[w.PLAY_DOUBT]
    for index in range(shape.options):
        card = lowest_bit(cards)
        cards = cards & (cards - 1)
        chances = chances_of(weighed, index)
        heads = (winners >> card) & 1 == 1  # it would be the best card so far
        best_card = pick(heads, card, view.best_card)
        stands, safe, spoils = _chances_of_standing(view, best_card, shape.cards, to_play, weights)
        wins = pick(heads, stands, 0.0)

        # A card is worth what the rest of the hand may expect, once this trick is won or lost.
        rest = counted(hand.tricks, chances, -1.0)
        rest_on_lead = shifted(
            rest, rest.on_lead * weights[w.LEAD_DUCK], rest.on_lead * weights[w.LEAD_TRY]
        )
        if_lost = expected_points(rest, aim_if_lost, spread, doubt)
        if_won = expected_points(rest_on_lead, aim_if_won, spread, doubt)
        points = if_lost + wins * (if_won - if_lost)
        shedding = chances.ducking * weights[w.SHED]
        habits = shedding + _habits(view, card, wins, outlook.surplus, weights)
        at = set_lanes(features, at, (card, points + habits))

        suit = suit_of(card)
        is_trump = suit == view.trump
        length = popcount(view.hand & suit_mask(suit))
        sure = at_least(hand.sure - (is_trump & (card >= hand.sure_from)), 0)  # without this card
        stays_alive = pick((sure <= needs) & (needs <= left), 1.0 - wins, 0.0)
        stays_alive += pick((sure < needs) & (needs <= left + 1), wins, 0.0)
        about_this_trick = (
            (points - hoped) * per_point,
            (if_won - if_lost) * per_point,
            stays_alive,
            heads,
            wins,
            pick(heads, safe, 0.0),
            stands - wins,
            spoils,
            is_trump,
            length == 1,
        )
        at = set_lanes(features, at, about_this_trick)
        about_later_tricks = (
            chances.ducking,
            chances.trying,
            chances.master,
            chances.height,
            chances.ruffed,
            rest.on_lead,
            length * outlook.per_trick,
            popcount(view.unseen & suit_mask(suit)) * outlook.share_held * outlook.per_trick,
            pick(is_alive, _gap(rest.least + wins - needs), 0.0),
            pick(is_alive, _gap(needs - wins - rest.most), 0.0),
        )
        at = set_lanes(features, at, about_later_tricks)
    return shape.options


@helper
def _describe_needs(
    view: KernelView, shape: DecisionShape, is_alive: Lanes, features: Float32s, at: int
) -> int:
    """Write the table's features about who wants tricks. A seat that has its bid is full."""
    needs = still_needs(view, view.seat)
    to_play = view.players - 1 - shape.before
    full = in_lanes(0)
    full_to_play = in_lanes(0)
    hungry_to_play = in_lanes(0)
    for steps in range(1, view.players):
        theirs = still_needs(view, left_of(view.seat, steps, view.players))
        full += theirs == 0
        if steps <= to_play:
            hungry_to_play += theirs > 0
            full_to_play += theirs == 0
    winners_need = pick(shape.before > 0, still_needs(view, view.best_seat & _SAFE_SEAT), -1)
    cannot_follow = (view.trick_size > 0) & (view.hand & suit_mask(view.led) == 0)
    about_needs = (
        is_alive & (needs == 0),
        is_alive & (needs == 1),
        ~is_alive,
        pick(is_alive, needs / shape.cards, 0.0),
        winners_need == 0,
        winners_need > 0,
        hungry_to_play * 0.5,
        full_to_play * 0.5,
        full / (view.players - 1),
        cannot_follow,
    )
    return set_lanes(features, at, about_needs)


@helper
def _habits(view: KernelView, card: Lanes, wins: Lanes, surplus: Lanes, weights: Float32s) -> Lanes:
    """Give the points for spoiling bids, cashing early, emptying a suit and drawing trumps."""
    suit = suit_of(card)
    needs_tricks = still_needs(view, view.seat) > 0
    overbid = (surplus + 0.5) / popcount(view.hand) - 1.0 / view.players
    for_winning = overbid * weights[w.SPOIL] + pick(needs_tricks, weights[w.CASH], 0.0)
    empties_suit = (suit != view.trump) & (popcount(view.hand & suit_mask(suit)) == 1)
    to_ruff = pick(view.hand & suit_mask(view.trump) != 0, weights[w.VOID_TO_RUFF], 0.0)
    for_a_void = pick(needs_tricks, to_ruff, weights[w.VOID_TO_DISCARD])
    draws_trumps = needs_tricks & (suit == view.trump) & (view.trick_size == 0)
    return (
        wins * for_winning
        + pick(empties_suit, for_a_void, 0.0)
        + pick(draws_trumps, weights[w.DRAW_TRUMPS], 0.0)
    )


@helper
def _chances_of_standing(
    view: KernelView, card: Lanes, held: int, to_play: int, weights: Float32s
) -> tuple[Lanes, Lanes, Lanes]:
    """Judge whether the best card of the trick so far will stay the best.

    Args:
        view: Sixteen positions.
        card: The best card, once the seat has played.
        held: How many cards each later seat holds.
        to_play: How many later seats there are.
        weights: The count's weights.

    Returns:
        Three chances: that the later seats are unable or unwilling to beat the card, that they are
        unable, and that a seat which already has its bid is forced to beat it.
    """
    led = pick(view.trick_size > 0, view.led, suit_of(card))
    unseen = popcount(view.unseen)
    following = view.unseen & suit_mask(led)
    winners = view.unseen & beats(card, view.trump)
    stands = in_lanes(1.0)
    safe = in_lanes(1.0)
    spared = in_lanes(1.0)
    if to_play:
        lacks_suit = chance_of_none(unseen, held, popcount(following))
        can_go_higher = 1.0 - chance_of_none(unseen, held, popcount(following & winners))
        must_go_higher = chance_of_none(unseen, held, popcount(following & ~winners)) - lacks_suit
        outside_suit = unseen - popcount(following)
        can_ruff = 1.0 - chance_of_none(outside_suit, held, popcount(winners & ~following))
        for steps in range(1, to_play + 1):
            seat = left_of(view.seat, steps, view.players)
            needs = still_needs(view, seat)
            has_shown_out = is_void(view, seat, led)
            will_if_not_hungry = pick(needs == 0, weights[w.RELUCTANT], weights[w.BUSTED])
            will = pick(needs > 0, weights[w.EAGER], will_if_not_hungry)
            may_ruff = pick(is_void(view, seat, view.trump & SAFE_SUIT), 0.0, can_ruff)
            ruffs = may_ruff * will * weights[w.RUFFS]
            goes_higher = will * can_go_higher + (1.0 - will) * weights[w.FORCED] * must_go_higher
            stands *= 1.0 - clipped(pick(has_shown_out, ruffs, goes_higher + lacks_suit * ruffs))
            safe *= 1.0 - pick(has_shown_out, may_ruff, can_go_higher + lacks_suit * may_ruff)
            spared *= pick(has_shown_out | (needs != 0), 1.0, 1.0 - must_go_higher)
    return stands, safe, 1.0 - spared
