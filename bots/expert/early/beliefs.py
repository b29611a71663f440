"""Who is likely to hold each unseen card, as the early network believed it.

The method is that of `../beliefs.py`, and bids are read in the same four ways. But a clue here is
about a mask of cards and not about a suit, plays are classed differently, and all is in plain
numbers and not in lanes.
"""

import math

import numpy as np

from ascenseur.batch.bits import (
    SUIT_COUNT,
    Floats,
    Ints,
    above,
    byte,
    in_byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import KernelView, cards_held, is_void, move_at, still_needs
from ascenseur.batch.rules import beats, bidder_at, left_of, opening_leader, steps_between
from ascenseur.engine.cards import FULL_DECK, SUIT_SIZE

from ..beliefs import (
    AIMS,
    BIDS_ALONE,
    CLUES_PER_BID,
    DISCARD,
    FEATURES_PER_READING,
    FOLLOW,
    FOLLOW_A_RUFF,
    FOLLOW_TRUMPS,
    HAND_SIZES,
    LEAD,
    LEAD_OF_TRUMPS,
    LOWEST_HONOUR,
    MANNERS,
    NEED_READINGS,
    PRESSURE_READINGS,
    RUFF,
    SHOWN_READINGS,
    aim_of,
    reading_alone,
    reading_by_need,
    reading_by_pressure,
    reading_by_shown,
)
from .features import FEWEST_PLAYERS, MOST_PLAYERS, OPPONENTS, Int8s

BeliefWeights = Int8s  # [feature, rank], in units of 1 / STEPS of the log-odds

STEPS = 24
STEPS_LEFT, CARDS, FEATURE = range(3)  # a clue's columns

# A play's feature is its manner, its aim, its place, its card's height and the cards concerned.
_HEIGHTS = 4
_CARD_GROUPS = 6
_PLAY_FEATURES = MANNERS * AIMS * 2 * _HEIGHTS * _CARD_GROUPS
_FIRST_PRESSURE = (MOST_PLAYERS - FEWEST_PLAYERS + 1) * HAND_SIZES * BIDS_ALONE
_FIRST_SHOWN = _FIRST_PRESSURE + PRESSURE_READINGS
_FIRST_NEED = _FIRST_SHOWN + SHOWN_READINGS
SHAPE = (_PLAY_FEATURES + FEATURES_PER_READING * (_FIRST_NEED + NEED_READINGS), SUIT_SIZE)
MAX_CLUES = _CARD_GROUPS * FULL_DECK + CLUES_PER_BID * OPPONENTS

_WIDEST = 5 * STEPS
# From a table, since exponentials round differently between processors.
_ODDS = np.array([round(math.exp(step / STEPS), 6) for step in range(-_WIDEST, _WIDEST + 1)])
_SCALINGS = 3


@helper
def list_clues(view: KernelView, words: Ints, row: int, clues: Ints) -> int:
    """Replay the round to fill in `clues`, and count them."""
    players = view.players
    trumps = suit_mask(view.trump)
    count = 0
    won = trumps_shown = honours_shown = 0  # words with a byte for each seat
    led = best = best_seat = 0
    leader = opening_leader(view.rules, view.dealer, view.bids)
    unplayed = view.rules.deck
    for index in range(view.step - players):
        card = move_at(words, row, players, players + index)
        place = index % players
        seat = left_of(leader, place, players)
        if place == 0:
            led = suit_of(card)
            best = card
            best_seat = seat
        if seat != view.seat:
            tricks_left = view.hand_size - index // players
            aim = aim_of(byte(view.bids, seat) - byte(won, seat), tricks_left)
            higher = popcount(unplayed & suit_mask(suit_of(card)) & above(card))
            height = (higher > 0) + (higher > 2) + (higher > 6)
            kind = AIMS * _manner(view, card, led, best) + aim
            kind = 2 * kind + (place == players - 1 or index == 0)
            kind = _HEIGHTS * kind + height
            count = _add_play(view, seat, card, best, _CARD_GROUPS * kind, clues, count)
        if (beats(best, view.trump) >> card) & 1:
            best = card
            best_seat = seat
        unplayed &= ~(1 << card)
        if (trumps >> card) & 1:
            trumps_shown += in_byte(1, seat)
        elif card % SUIT_SIZE >= LOWEST_HONOUR:
            honours_shown += in_byte(1, seat)
        if place == players - 1:
            leader = best_seat
            won += in_byte(1, best_seat)
    return _add_bids(view, trumps_shown, honours_shown, clues, count)


@helper
def _manner(view: KernelView, card: int, led: int, best: int) -> int:
    """Say in which of the `MANNERS` a card was played. A lead is its own `best`."""
    if card == best:
        return LEAD_OF_TRUMPS if led == view.trump else LEAD
    wins = (beats(best, view.trump) >> card) & 1
    is_ruffed = suit_of(best) != led
    if suit_of(card) != led:
        return RUFF + wins if suit_of(card) == view.trump else DISCARD + is_ruffed
    if is_ruffed:
        return FOLLOW_A_RUFF
    return (FOLLOW_TRUMPS if led == view.trump else FOLLOW) + wins


@helper
def _add(view: KernelView, seat: int, cards: int, feature: int, clues: Ints, count: int) -> int:
    clues[count, STEPS_LEFT] = steps_between(view.seat, seat, view.players)
    clues[count, CARDS] = cards & view.unseen
    clues[count, FEATURE] = feature
    return count + 1


@helper
def _add_play(
    view: KernelView, seat: int, card: int, best: int, first_feature: int, clues: Ints, count: int
) -> int:
    """Add a play's clue about each group of cards, and give the new count."""
    suit = suit_mask(suit_of(card))
    winners = beats(best, view.trump)
    met = best if (suit >> best) & 1 else card  # the card of its own suit that it was up against
    over_one = suit & above(min(card, met))
    over_both = suit & above(max(card, met))
    trumps = suit_mask(view.trump) & ~suit
    groups = (
        suit & ~over_one,
        over_one & ~over_both,
        over_both,
        trumps & winners,
        trumps & ~winners,
        ~(suit | trumps),
    )
    for group in range(_CARD_GROUPS):
        count = _add(view, seat, groups[group], first_feature + group, clues, count)
    return count


@helper
def _add_bids(
    view: KernelView, trumps_shown: int, honours_shown: int, clues: Ints, count: int
) -> int:
    """Add the clues of each opponent's bid, and give the new count."""
    players = view.players
    size = view.hand_size
    trumps = suit_mask(view.trump)
    bid_sum = 0
    for place in range(min(view.step, players)):
        seat = bidder_at(view.rules, view.dealer, place)
        bid = byte(view.bids, seat)
        left = cards_held(view, seat)
        # This is bid_sum - place * size / players, rounded to the nearest.
        over_their_share = (2 * (bid_sum * players - place * size) + players) // (2 * players)
        excess = min(max(over_their_share, -2), 2) + 2
        barred_above = size - bid_sum - bid if place == players - 1 else 0
        bid_sum += bid
        if seat == view.seat:
            continue
        its_trumps = byte(trumps_shown, seat)
        its_honours = byte(honours_shown, seat)
        readings = (
            reading_alone(players - FEWEST_PLAYERS, size, bid),
            _FIRST_PRESSURE + reading_by_pressure(excess, barred_above, place, bid),
            _FIRST_SHOWN + reading_by_shown(its_trumps, its_honours, size - left, bid),
            _FIRST_NEED + reading_by_need(still_needs(view, seat), left, bid),
        )
        for reading in readings:
            about_trumps = _PLAY_FEATURES + FEATURES_PER_READING * reading
            about_plain_suits = about_trumps + (1 if trumps else 2)
            count = _add(view, seat, trumps, about_trumps, clues, count)
            count = _add(view, seat, ~trumps, about_plain_suits, clues, count)
    return count


@helper
def believe(view: KernelView, clues: Ints, weights: BeliefWeights, chances: Floats) -> None:
    """Fill `chances[steps to the left, card]`. Step 0 stands for the stock, not the viewer."""
    players = view.players
    for steps in range(players):
        for card in range(FULL_DECK):
            chances[steps, card] = 0.0
    for clue in range(len(clues)):
        steps = clues[clue, STEPS_LEFT]
        cards = clues[clue, CARDS]
        feature = clues[clue, FEATURE]
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            chances[steps, card] += weights[feature, card % SUIT_SIZE]
    for steps in range(players):
        seat = left_of(view.seat, steps, players)
        for suit in range(SUIT_COUNT):
            cards = view.unseen if steps == 0 or not is_void(view, seat, suit) else 0
            for card in range(SUIT_SIZE * suit, SUIT_SIZE * (suit + 1)):
                log_odds = min(max(int(chances[steps, card]), -_WIDEST), _WIDEST)
                chances[steps, card] = pick(
                    (cards >> card) & 1 == 1, _ODDS[log_odds + _WIDEST], 0.0
                )
    for _ in range(_SCALINGS):
        _scale(view, chances)


@helper
def _scale(view: KernelView, chances: Floats) -> None:
    """Make one pass of proportional fitting: to the hands' sizes, then to one place per card."""
    in_stock = popcount(view.unseen)
    for steps in range(view.players - 1, -1, -1):
        held = cards_held(view, left_of(view.seat, steps, view.players)) if steps else in_stock
        in_stock -= held
        total = 1e-9
        for rank in range(SUIT_SIZE):
            red = chances[steps, rank + SUIT_SIZE] + chances[steps, rank + 2 * SUIT_SIZE]
            black = chances[steps, rank] + chances[steps, rank + 3 * SUIT_SIZE]
            total += red + black
        for card in range(FULL_DECK):
            chances[steps, card] *= held / total
    cards = view.unseen
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        total = 1e-9
        for steps in range(view.players):
            total += chances[steps, card]
        share = 1 / total
        for steps in range(view.players):
            chances[steps, card] *= share
