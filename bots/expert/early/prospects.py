"""What the opponents' likely cards mean for each card in hand.

Everything is worked out twice, with the clues of bids and plays and without. The network gets the
difference, which is the part that it cannot find from its other inputs.
"""

import numpy as np

from ascenseur import ViewBatch
from ascenseur.batch.bits import SUIT_COUNT, Floats, Ints, byte, lowest_bit, suit_mask, suit_of
from ascenseur.batch.jit import helper, kernel
from ascenseur.batch.layout import KernelView, cards_held, is_bidding, read_view, still_needs
from ascenseur.batch.rules import KernelRules, beats, left_of
from ascenseur.engine.cards import FULL_DECK, SUIT_SIZE

from .beliefs import MAX_CLUES, BeliefWeights, believe, list_clues
from .features import CARD_CHOICES, OPPONENTS, SUIT_SLOTS, Int8s, place_of, scaled, slot_of

# A card's fate if played now, as `_fate` gives it, and then as a later lead.
_WINS, _SAFE, _STUCK, _SPOILS, _SAFE_LATER, _STUCK_LATER, _FATES = range(7)

# The summary starts with the first three fates, of the whole hand and of the card that heads the
# trick, and with the extremes among the legal cards.
_HAND = 0
_HEAD = 3
_LEAST_WINS = 6
_MOST_WINS = 7
_MOST_SPOILS = 8
_OVERALL = 9  # the number of the inputs above
# Each suit follows, in pairs: safe and stuck for cards in hand, void and height for each opponent.
_LOWEST = 0
_HIGHEST = 2
_WHOLE_SUIT = 4
_OPPONENTS = 6
_SUIT_WIDTH = 18
# Last come each opponent's trumps and the height of its plain cards.
_SEATS_AT = _OVERALL + SUIT_SLOTS * _SUIT_WIDTH
_SUMMARY = _SEATS_AT + OPPONENTS * 2

PROSPECTS = _OVERALL + _SUMMARY
TRAITS = 2 * _FATES
_MIDDLE_RANK = 6
_MAGNIFIED = 4  # differences are small beside the other inputs

# An opponent's outlook in a suit: by rank, the chance of no card above, and of none below. Then its
# chance of a void, its expected length, and its chance of holding only trumps if it is void.
_NONE_ABOVE = 0
_NONE_BELOW = 13
_VOID = 26
_LENGTH = 27
_ONLY_TRUMPS = 28


def prospects(
    views: ViewBatch, rows: Ints, moves: Int8s, weights: BeliefWeights
) -> tuple[Int8s, Int8s]:
    """Give for each of `rows` its `PROSPECTS` more inputs, and the `TRAITS` of each card."""
    inputs = np.zeros((len(rows), PROSPECTS), np.int8)
    traits = np.zeros((len(rows), CARD_CHOICES, TRAITS), np.int8)
    _fill(views.words, views.kernel_rules, rows, moves, weights, inputs, traits)
    return inputs, traits


@helper
def _survey(
    view: KernelView, steps: int, chances: Floats, outlook: Floats, summary: Floats
) -> None:
    """Fill `outlook[steps, suit]`. Each card ruled out makes the next likelier, as in a draw."""
    held = cards_held(view, left_of(view.seat, steps, view.players)) + 1e-6
    place = place_of(view, steps)
    for suit in range(SUIT_COUNT):
        none_above = none_below = 1.0
        ruled_above = ruled_below = 0.0
        tilt = 0.0  # how far its likely cards lie above the middle rank
        for rank in range(SUIT_SIZE):
            from_top = SUIT_SIZE - 1 - rank
            outlook[steps, suit, _NONE_ABOVE + from_top] = none_above
            outlook[steps, suit, _NONE_BELOW + rank] = none_below
            high = chances[steps, SUIT_SIZE * suit + from_top]
            low = chances[steps, SUIT_SIZE * suit + rank]
            none_above *= max(1 - high * held / max(held - ruled_above, 1e-6), 0.0)
            none_below *= max(1 - low * held / max(held - ruled_below, 1e-6), 0.0)
            ruled_above += high
            ruled_below += low
            tilt += low * (rank - _MIDDLE_RANK)
        outlook[steps, suit, _VOID] = none_below
        outlook[steps, suit, _LENGTH] = ruled_below
        at = _OVERALL + slot_of(view, suit) * _SUIT_WIDTH + _OPPONENTS + 2 * place
        summary[at] = none_below
        summary[at + 1] = tilt / 12
        if suit == view.trump:
            summary[_SEATS_AT + 2 * place] = ruled_below / 3
        else:
            summary[_SEATS_AT + 2 * place + 1] += tilt / 18
    for suit in range(SUIT_COUNT):
        only_trumps = 0.0
        if view.trump >= 0 and suit != view.trump:
            others = max(held - outlook[steps, suit, _LENGTH], 1e-6)
            share = min(outlook[steps, view.trump, _LENGTH] / others, 1.0)
            only_trumps = 1.0
            for _ in range(int(held)):
                only_trumps *= share
        outlook[steps, suit, _ONLY_TRUMPS] = only_trumps


@helper
def _fate(
    view: KernelView, card: int, led: int, to_play: int, outlook: Floats
) -> tuple[float, float, float, float]:
    """Judge a card that is the best of its trick so far.

    Args:
        view: The position.
        card: The card.
        led: The suit that was led.
        to_play: How many seats are to come.
        outlook: From `_survey`.

    Returns:
        Four chances: that the card wins, that nobody can beat it, that nobody is forced to beat
        it, and that a seat which already has its bid is forced to.
    """
    suit = suit_of(card)
    rank = card % SUIT_SIZE
    wins = safe = stuck = spared = 1.0
    for steps in range(1, to_play + 1):
        void = outlook[steps, led, _VOID]
        only_trumps = outlook[steps, led, _ONLY_TRUMPS]
        can = 1 - outlook[steps, suit, _NONE_ABOVE + rank]
        none_below = outlook[steps, suit, _NONE_BELOW + rank]
        if suit != led:
            can = void * can
            must = void * only_trumps * none_below
        else:
            must = max(none_below - void, 0.0) + void * only_trumps
            if view.trump >= 0 and suit != view.trump:
                can += void * (1 - outlook[steps, view.trump, _VOID])
        seat = left_of(view.seat, steps, view.players)
        needs = still_needs(view, seat)
        left = max(cards_held(view, seat), 1)
        eager = 0.5 if needs < 0 or needs > left else min(0.6 + needs / left, 1.0)
        if needs == 0 and byte(view.bids, seat) >= 0:
            eager = 0.0
            spared *= 1 - must
        wins *= 1 - must - eager * (can - must)
        safe *= 1 - can
        stuck *= 1 - must
    return wins, safe, stuck, 1 - spared


@helper
def _weigh_hand(view: KernelView, outlook: Floats, summary: Floats, fates: Floats) -> None:
    """Judge each card as a lead, which also shows its worth for later tricks."""
    for suit in range(SUIT_COUNT):
        at = _OVERALL + slot_of(view, suit) * _SUIT_WIDTH
        cards = held = view.hand & suit_mask(suit)
        while cards:
            card = lowest_bit(cards)
            wins, safe, stuck, spoils = _fate(view, card, suit, view.players - 1, outlook)
            fates[card, _WINS] = wins
            fates[card, _SPOILS] = spoils
            fates[card, _SAFE] = fates[card, _SAFE_LATER] = safe
            fates[card, _STUCK] = fates[card, _STUCK_LATER] = stuck
            if cards == held:
                summary[at + _LOWEST] = safe
                summary[at + _LOWEST + 1] = stuck
            summary[at + _HIGHEST] = safe
            summary[at + _HIGHEST + 1] = stuck
            summary[at + _WHOLE_SUIT] += safe
            summary[at + _WHOLE_SUIT + 1] += stuck
            for index in (_WINS, _SAFE, _STUCK):
                summary[_HAND + index] += fates[card, index] / 3
            cards &= cards - 1


@helper
def _weigh_trick(view: KernelView, outlook: Floats, summary: Floats, fates: Floats) -> None:
    """Judge each legal card in this trick. A lead keeps its fate from `_weigh_hand`."""
    to_play = view.players - 1 - view.trick_size
    spoils_if_ducked = 0.0
    if view.trick_size:
        stands, safe, stuck, spoils_if_ducked = _fate(
            view, view.best_card, view.led, to_play, outlook
        )
        summary[_HEAD + _WINS] = stands
        summary[_HEAD + _SAFE] = safe
        summary[_HEAD + _STUCK] = stuck
        if still_needs(view, view.best_seat) == 0:
            spoils_if_ducked += stands
    cards = view.legal
    summary[_LEAST_WINS] = 1.0
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        if view.trick_size:
            fate = 0.0, 0.0, 0.0, spoils_if_ducked
            if (beats(view.best_card, view.trump) >> card) & 1:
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
    weights: BeliefWeights,
    inputs: Int8s,
    traits: Int8s,
) -> None:
    players = rules.players
    clues = np.empty((MAX_CLUES, 3), np.int64)
    chances = np.empty((players, FULL_DECK))
    outlook = np.empty((players, SUIT_COUNT, _ONLY_TRUMPS + 1))
    summaries = np.empty((2, _SUMMARY))
    fates = np.empty((2, FULL_DECK, _FATES))
    for decision in range(len(rows)):
        view = read_view(words, rows[decision], rules)
        count = list_clues(view, words, rows[decision], clues)
        summaries[:] = 0.0
        for with_clues in range(2):  # without the clues, and then with them
            believe(view, clues[: count if with_clues else 0], weights, chances)
            for steps in range(1, players):
                _survey(view, steps, chances, outlook, summaries[with_clues])
            _weigh_hand(view, outlook, summaries[with_clues], fates[with_clues])
            if not is_bidding(view):
                _weigh_trick(view, outlook, summaries[with_clues], fates[with_clues])
        for index in range(_OVERALL):
            inputs[decision, _SUMMARY + index] = scaled(2 * summaries[1, index])
        for index in range(_SUMMARY):
            change = summaries[1, index] - summaries[0, index]
            inputs[decision, index] = scaled(_MAGNIFIED * change)
        for choice in range(CARD_CHOICES):
            card = moves[rows[decision], choice]
            if card >= 0:
                for index in range(_FATES):
                    informed = fates[1, card, index]
                    change = informed - fates[0, card, index]
                    traits[decision, choice, index] = scaled(2 * informed)
                    traits[decision, choice, _FATES + index] = scaled(_MAGNIFIED * change)
