"""Who is likely to hold each unseen card, from what the opponents have bid and played.

Every bid and play is a clue about some cards in its maker's hand. A table of tells, learned from
finished rounds, says how much each kind of clue raises the log-odds of holding each rank. The odds
are then scaled until every card is in one place and every hand has its size.
"""

import math

import numpy as np

from ascenseur.botkit import (
    FULL_DECK,
    Floats,
    Ints,
    KernelView,
    above,
    beats,
    bidder_at,
    byte,
    cards_held,
    helper,
    in_byte,
    is_void,
    left_of,
    lowest_bit,
    move_at,
    opening_leader,
    popcount,
    still_needs,
    suit_mask,
    suit_of,
)

from .features import Int8s

Tells = Int8s  # [kind of clue, rank], in units of 1 / STEPS of the log-odds

STEPS = 24
MAX_CLUES = 6 * FULL_DECK + 8 * 6
# How many kinds of clue there are. A play: manner, aim, place, height and cards concerned.
_PLAYS = 11 * 5 * 2 * 4 * 6
# A bid has four readings, each about trumps, plain suits, or the suits of a round without trumps.
_BIDS, _PRESSURES, _SHOWN, _NEEDS = 5 * 11 * 7, 5 * 4 * 4, 4 * 3 * 6 * 4, 5 * 6 * 3
SHAPE = _PLAYS + 3 * (_BIDS + _PRESSURES + _SHOWN + _NEEDS), 13

_WIDEST = 5 * STEPS
# From a table, since exponentials round differently between processors.
_ODDS = np.array([round(math.exp(n / STEPS), 6) for n in range(-_WIDEST, _WIDEST + 1)])
_SCALINGS = 3


@helper
def list_clues(view: KernelView, words: Ints, row: int, clues: Ints) -> int:
    """Fill `clues[n]` with (steps to the left, unseen cards concerned, kind); return how many."""
    players, trumps = view.players, suit_mask(view.trump)
    count = won = trumps_shown = honours_shown = led = best = best_seat = 0
    leader, unplayed = opening_leader(view.rules, view.dealer, view.bids), view.rules.deck
    for index in range(view.step - players):
        card, place = move_at(words, row, players, players + index), index % players
        seat = left_of(leader, place, players)
        if place == 0:
            led, best, best_seat = suit_of(card), card, seat
        if seat != view.seat:
            aim = _aim(byte(view.bids, seat) - byte(won, seat), view.hand_size - index // players)
            kind = 5 * _manner(view, card, led, best) + aim
            kind = 2 * kind + (place == players - 1 or index == 0)
            higher = popcount(unplayed & suit_mask(suit_of(card)) & above(card))
            kind = 4 * kind + (higher > 0) + (higher > 2) + (higher > 6)
            count = _add_play(view, seat, card, best, 6 * kind, clues, count)
        if beats(best, view.trump) >> card & 1:
            best, best_seat = card, seat
        unplayed &= ~(1 << card)
        if trumps >> card & 1:
            trumps_shown += in_byte(1, seat)
        elif card % 13 >= 11:
            honours_shown += in_byte(1, seat)
        if place == players - 1:
            leader, won = best_seat, won + in_byte(1, best_seat)
    return _add_bids(view, trumps_shown, honours_shown, clues, count)


@helper
def _manner(view: KernelView, card: int, led: int, best: int) -> int:
    """Leads are 0 and 1, following suit 2 to 6, ruffs 7 and 8, and discards 9 and 10."""
    if card == best:
        return int(led == view.trump)
    wins, ruffed = beats(best, view.trump) >> card & 1, suit_of(best) != led
    if suit_of(card) == led:
        return 2 if ruffed else 3 + wins + 2 * (led == view.trump)
    return 7 + wins if suit_of(card) == view.trump else 9 + ruffed


@helper
def _aim(needs: int, left: int) -> int:
    """0 for a lost bid, 1 for a full one, then 2 to 4 as tricks grow urgent."""
    if needs < 0 or needs > left:
        return 0
    return 1 + (needs > 0) + (3 * needs > left) + (needs == left)


@helper
def _add(view: KernelView, seat: int, cards: int, kind: int, clues: Ints, count: int) -> int:
    clues[count, 0] = left_of(seat, view.players - view.seat, view.players)
    clues[count, 1], clues[count, 2] = cards & view.unseen, kind
    return count + 1


@helper
def _add_play(
    view: KernelView, seat: int, card: int, best: int, kind: int, clues: Ints, count: int
) -> int:
    suit, winners = suit_mask(suit_of(card)), beats(best, view.trump)
    mark = best if suit >> best & 1 else card
    over_one, over_both = suit & above(min(card, mark)), suit & above(max(card, mark))
    trumps = suit_mask(view.trump) & ~suit
    groups = (
        suit & ~over_one,
        over_one & ~over_both,
        over_both,
        trumps & winners,
        trumps & ~winners,
        ~(suit | trumps),
    )
    for group in range(6):
        count = _add(view, seat, groups[group], kind + group, clues, count)
    return count


@helper
def _add_bids(
    view: KernelView, trumps_shown: int, honours_shown: int, clues: Ints, count: int
) -> int:
    """A bid is read beside the bids before it, and beside what its maker has since shown."""
    players, size, trumps, bid_sum = view.players, view.hand_size, suit_mask(view.trump), 0
    for place in range(min(view.step, players)):
        seat = bidder_at(view.rules, view.dealer, place)
        bid, left = byte(view.bids, seat), cards_held(view, seat)
        excess = (2 * (bid_sum * players - place * size) + players) // (2 * players)
        barred = size - bid_sum - bid if place == players - 1 else 0
        stance = 1 if barred == 1 else 2 if barred == -1 else 3 * (place == 0)
        bid_sum += bid
        if seat == view.seat:
            continue
        shown = 3 * min(byte(trumps_shown, seat), 3) + min(byte(honours_shown, seat), 2)
        needs = min(max(still_needs(view, seat), -1), 3) + 1
        alone = ((players - 3) * 11 + min(size, 11) - 1) * 7 + min(bid, 6)
        pressed = ((min(max(excess, -2), 2) + 2) * 4 + stance) * 4 + min(bid, 3)
        spent = (shown * 6 + min(bid, 5)) * 4 + min((size - left) // 2, 3)
        short = (needs * 6 + min(left, 5)) * 3 + min(bid, 2)
        for reading in (
            alone,
            _BIDS + pressed,
            _BIDS + _PRESSURES + spent,
            _BIDS + _PRESSURES + _SHOWN + short,
        ):
            kind = _PLAYS + 3 * reading
            count = _add(view, seat, trumps, kind, clues, count)
            count = _add(view, seat, ~trumps, kind + 1 + (trumps == 0), clues, count)
    return count


@helper
def believe(view: KernelView, clues: Ints, tells: Tells, chances: Floats) -> None:
    """Fill `chances[steps to the left, card]`. The stock takes the place of the seat itself."""
    players = view.players
    for steps in range(players):
        for card in range(FULL_DECK):
            chances[steps, card] = 0.0
    for clue in range(len(clues)):
        steps, cards, kind = clues[clue, 0], clues[clue, 1], clues[clue, 2]
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            chances[steps, card] += tells[kind, card % 13]
    for steps in range(players):
        seat = left_of(view.seat, steps, players)
        for suit in range(4):
            cards = view.unseen if steps == 0 or not is_void(view, seat, suit) else 0
            for card in range(13 * suit, 13 * suit + 13):
                log_odds = min(max(int(chances[steps, card]), -_WIDEST), _WIDEST)
                chances[steps, card] = _ODDS[log_odds + _WIDEST] * (cards >> card & 1)
    for _ in range(_SCALINGS):
        _scale(view, chances)


@helper
def _scale(view: KernelView, chances: Floats) -> None:
    """One round of iterative proportional fitting: to the hands' sizes, then one place a card."""
    in_stock = popcount(view.unseen)
    for steps in range(view.players - 1, -1, -1):
        held = cards_held(view, left_of(view.seat, steps, view.players)) if steps else in_stock
        in_stock -= held
        total = 1e-9
        for rank in range(13):
            red = chances[steps, rank + 13] + chances[steps, rank + 26]
            total += red + (chances[steps, rank] + chances[steps, rank + 39])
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
