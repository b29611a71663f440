"""What the opponents' likely cards mean for each card in hand.

Everything is worked out twice, with the tells and without. The network gets the difference, which
is the part that it cannot find from its other inputs.
"""

import numpy as np

from ascenseur import ViewBatch
from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    Ints,
    KernelRules,
    KernelView,
    beats,
    byte,
    cards_held,
    helper,
    is_bidding,
    kernel,
    left_of,
    lowest_bit,
    read_view,
    still_needs,
    suit_mask,
    suit_of,
)

from .features import CARD_CHOICES, SUIT_SLOTS, Int8s, place_of, scaled, slot_of
from .tells import MAX_CLUES, Tells, believe, list_clues

# A card's fate if played now, as `_fate` gives it, and then as a later lead.
_WINS, _SAFE, _STUCK, _SPOILS, _SAFE_LATER, _STUCK_LATER, _FATES = range(7)

# The summary starts with the first three fates, of the whole hand and of the card that heads the
# trick, and with the extremes among the legal cards.
_HAND, _HEAD, _LEAST_WINS, _MOST_WINS, _MOST_SPOILS, _OVERALL = 0, 3, 6, 7, 8, 9
# Each suit follows, in pairs: safe and stuck for cards in hand, void and height for each opponent.
_LOWEST, _HIGHEST, _WHOLE_SUIT, _OPPONENTS, _SUIT_WIDTH = 0, 2, 4, 6, 18
# Last come each opponent's trumps and the height of its plain cards.
_SEATS_AT = _OVERALL + SUIT_SLOTS * _SUIT_WIDTH
_SUMMARY = _SEATS_AT + 6 * 2

PROSPECTS = _OVERALL + _SUMMARY
TRAITS = 2 * _FATES
_MAGNIFIED = 4  # differences are small beside the other inputs

# An opponent's outlook in a suit: by rank, the chance of no card above, and of none below.
_NONE_ABOVE, _NONE_BELOW, _VOID, _LENGTH, _ONLY_TRUMPS = 0, 13, 26, 27, 28


def prospects(views: ViewBatch, rows: Ints, moves: Int8s, tells: Tells) -> tuple[Int8s, Int8s]:
    """For each of `rows`: `PROSPECTS` more inputs, and `TRAITS` numbers for each card's output."""
    inputs = np.zeros((len(rows), PROSPECTS), np.int8)
    traits = np.zeros((len(rows), CARD_CHOICES, TRAITS), np.int8)
    _fill(views.words, views.kernel_rules, rows, moves, tells, inputs, traits)
    return inputs, traits


@helper
def _survey(
    view: KernelView, steps: int, chances: Floats, outlook: Floats, summary: Floats
) -> None:
    """Fill `outlook[steps, suit]`. Each card ruled out makes the next likelier, as in a draw."""
    held = cards_held(view, left_of(view.seat, steps, view.players)) + 1e-6
    place = place_of(view, steps)
    for suit in range(4):
        none_above = none_below = 1.0
        ruled_above = ruled_below = tilt = 0.0
        for rank in range(13):
            outlook[steps, suit, _NONE_ABOVE + 12 - rank] = none_above
            outlook[steps, suit, _NONE_BELOW + rank] = none_below
            high, low = chances[steps, 13 * suit + 12 - rank], chances[steps, 13 * suit + rank]
            none_above *= max(1 - high * held / max(held - ruled_above, 1e-6), 0.0)
            none_below *= max(1 - low * held / max(held - ruled_below, 1e-6), 0.0)
            ruled_above, ruled_below = ruled_above + high, ruled_below + low
            tilt += low * (rank - 6)
        outlook[steps, suit, _VOID], outlook[steps, suit, _LENGTH] = none_below, ruled_below
        at = _OVERALL + slot_of(view, suit) * _SUIT_WIDTH + _OPPONENTS + 2 * place
        summary[at], summary[at + 1] = none_below, tilt / 12
        if suit == view.trump:
            summary[_SEATS_AT + 2 * place] = ruled_below / 3
        else:
            summary[_SEATS_AT + 2 * place + 1] += tilt / 18
    for suit in range(4):
        only_trumps = 0.0
        if view.trump >= 0 and suit != view.trump:
            others = max(held - outlook[steps, suit, _LENGTH], 1e-6)
            share, only_trumps = min(outlook[steps, view.trump, _LENGTH] / others, 1.0), 1.0
            for _ in range(int(held)):
                only_trumps *= share
        outlook[steps, suit, _ONLY_TRUMPS] = only_trumps


@helper
def _fate(
    view: KernelView, card: int, led: int, to_play: int, outlook: Floats
) -> tuple[float, float, float, float]:
    """The chances, once `card` heads a trick with `to_play` seats to come, that it wins; that
    nobody can beat it; that nobody has to; and that somebody whose bid is full has to."""
    suit, rank = suit_of(card), card % 13
    wins = safe = stuck = spared = 1.0
    for steps in range(1, to_play + 1):
        void, only_trumps = outlook[steps, led, _VOID], outlook[steps, led, _ONLY_TRUMPS]
        can = 1 - outlook[steps, suit, _NONE_ABOVE + rank]
        none_below = outlook[steps, suit, _NONE_BELOW + rank]
        if suit != led:
            can, must = void * can, void * only_trumps * none_below
        else:
            must = max(none_below - void, 0.0) + void * only_trumps
            if view.trump >= 0 and suit != view.trump:
                can += void * (1 - outlook[steps, view.trump, _VOID])
        seat = left_of(view.seat, steps, view.players)
        needs, left = still_needs(view, seat), max(cards_held(view, seat), 1)
        eager = 0.5 if needs < 0 or needs > left else min(0.6 + needs / left, 1.0)
        if needs == 0 and byte(view.bids, seat) >= 0:
            eager, spared = 0.0, spared * (1 - must)
        wins *= 1 - must - eager * (can - must)
        safe, stuck = safe * (1 - can), stuck * (1 - must)
    return wins, safe, stuck, 1 - spared


@helper
def _weigh_hand(view: KernelView, outlook: Floats, summary: Floats, fates: Floats) -> None:
    """Each card as a lead, which also tells its worth for later tricks."""
    for suit in range(4):
        at = _OVERALL + slot_of(view, suit) * _SUIT_WIDTH
        cards = held = view.hand & suit_mask(suit)
        while cards:
            card = lowest_bit(cards)
            wins, safe, stuck, spoils = _fate(view, card, suit, view.players - 1, outlook)
            fates[card, _WINS], fates[card, _SPOILS] = wins, spoils
            fates[card, _SAFE] = fates[card, _SAFE_LATER] = safe
            fates[card, _STUCK] = fates[card, _STUCK_LATER] = stuck
            if cards == held:
                summary[at + _LOWEST], summary[at + _LOWEST + 1] = safe, stuck
            summary[at + _HIGHEST], summary[at + _HIGHEST + 1] = safe, stuck
            summary[at + _WHOLE_SUIT] += safe
            summary[at + _WHOLE_SUIT + 1] += stuck
            for index in (_WINS, _SAFE, _STUCK):
                summary[_HAND + index] += fates[card, index] / 3
            cards &= cards - 1


@helper
def _weigh_trick(view: KernelView, outlook: Floats, summary: Floats, fates: Floats) -> None:
    """Each legal card in the trick in progress. A lead keeps its fate from `_weigh_hand`."""
    to_play, ducking = view.players - 1 - view.trick_size, 0.0
    if view.trick_size:
        stands, safe, stuck, ducking = _fate(view, view.best_card, view.led, to_play, outlook)
        summary[_HEAD + _WINS] = stands
        summary[_HEAD + _SAFE], summary[_HEAD + _STUCK] = safe, stuck
        ducking += stands * (still_needs(view, view.best_seat) == 0)
    cards, summary[_LEAST_WINS] = view.legal, 1.0
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        if view.trick_size:
            fate = 0.0, 0.0, 0.0, ducking
            if beats(view.best_card, view.trump) >> card & 1:
                fate = _fate(view, card, view.led, to_play, outlook)
            fates[card, _WINS], fates[card, _SAFE], fates[card, _STUCK], fates[card, _SPOILS] = fate
        summary[_LEAST_WINS] = min(summary[_LEAST_WINS], fates[card, _WINS])
        summary[_MOST_WINS] = max(summary[_MOST_WINS], fates[card, _WINS])
        summary[_MOST_SPOILS] = max(summary[_MOST_SPOILS], fates[card, _SPOILS])


@kernel
def _fill(
    words: Ints,
    rules: KernelRules,
    rows: Ints,
    moves: Int8s,
    tells: Tells,
    inputs: Int8s,
    traits: Int8s,
) -> None:
    players = rules.players
    clues, chances = np.empty((MAX_CLUES, 3), np.int64), np.empty((players, FULL_DECK))
    outlook = np.empty((players, 4, _ONLY_TRUMPS + 1))
    summaries, fates = np.empty((2, _SUMMARY)), np.empty((2, FULL_DECK, _FATES))
    for n in range(len(rows)):
        view = read_view(words, rows[n], rules)
        count = list_clues(view, words, rows[n], clues)
        summaries[:] = 0.0
        for told in range(2):
            believe(view, clues[: count * told], tells, chances)
            for steps in range(1, players):
                _survey(view, steps, chances, outlook, summaries[told])
            _weigh_hand(view, outlook, summaries[told], fates[told])
            if not is_bidding(view):
                _weigh_trick(view, outlook, summaries[told], fates[told])
        for index in range(_OVERALL):
            inputs[n, _SUMMARY + index] = scaled(2 * summaries[1, index])
        for index in range(_SUMMARY):
            inputs[n, index] = scaled(_MAGNIFIED * (summaries[1, index] - summaries[0, index]))
        for choice in range(CARD_CHOICES):
            card = moves[rows[n], choice]
            if card >= 0:
                for index in range(_FATES):
                    plain, informed = fates[0, card, index], fates[1, card, index]
                    traits[n, choice, index] = scaled(2 * informed)
                    traits[n, choice, _FATES + index] = scaled(_MAGNIFIED * (informed - plain))
