"""From a `ViewBatch` to the `View`s that plain Python bots read."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from ..engine.cards import DECK, FULL_DECK, Suit
from ..engine.rules import MAX_PLAYERS
from ..engine.scoring import MAX_HAND
from ..engine.view import View
from . import layout as at
from .bits import Ints, byte, card_mask, count_in, lowest_bit, popcount
from .jit import helper, object_kernel
from .kernels import list_plays
from .objects import Held, again, finished, item_of, lent, new_int, new_tuple, put
from .views import Bytes, ViewBatch

# Every small object that a view can hold. Each kind has a None before it, for −1.
_THINGS = (
    *(None, *range(MAX_HAND + 1)),
    *(None, *Suit),
    *(None, *DECK),
    *((seat, card) for seat in range(MAX_PLAYERS) for card in DECK),
)
_NUMBERS, _SUITS, _CARDS = (index + 1 for index, thing in enumerate(_THINGS) if thing is None)
_PLAYS = _CARDS + FULL_DECK
_FIELDS = len(View._fields)
_ROWS_AT_ONCE = 80  # few enough tuples that the garbage collector is not woken


def unpacked(views: ViewBatch) -> Iterator[View]:
    """Each row as a `View`, which holds nothing of the other rows."""
    rules, players = views.rules, views.rules.players
    width = int(views.moves_made.max(initial=players)) - players
    plays, common = list_plays(views.words, views.kernel_rules, width), (rules, ((),) * players)
    parts = (
        _fields_of(views.words, plays, players, first, lent(_THINGS), lent(common))
        for first in range(0, len(views), _ROWS_AT_ONCE)
    )
    return map(tuple.__new__, repeat(View), chain.from_iterable(parts))


def view_at(views: ViewBatch, row: int) -> View:
    return next(unpacked(views[row : row + 1]))


@object_kernel
def _fields_of(
    words: Ints, plays: Bytes, players: int, first: int, things: Any, common: Any
) -> Held:
    """A tuple of each row's fields, in the order of `View`."""
    count = min(words.shape[1] - first, _ROWS_AT_ONCE)
    rows = new_tuple(count)
    for row in range(first, first + count):
        setup, turn, legal = words[at.SETUP, row], words[at.TURN, row], words[at.LEGAL, row]
        played, hand = byte(turn, at.STEP) - players, _listed(words[at.HAND, row], things, _CARDS)
        fields = new_tuple(_FIELDS)
        n = put(fields, 0, item_of(common, 0))
        for number in (byte(turn, at.SEAT), byte(setup, at.DEALER), byte(setup, at.HAND_SIZE)):
            n = put(fields, n, item_of(things, _NUMBERS + number))
        n = put(fields, n, hand)
        n = put(fields, n, item_of(things, _CARDS + byte(setup, at.TURNED)))
        n = put(fields, n, item_of(things, _SUITS + byte(setup, at.TRUMP)))
        n = put(fields, n, _by_seat(words[at.BIDS, row], players, things))
        n = put(fields, n, _by_seat(words[at.WON, row], players, things))
        n = put(fields, n, _plays_in(plays, row, max(played, 0), things))
        n = put(fields, n, _listed(legal * (played < 0), things, _NUMBERS))
        legal *= played >= 0
        n = put(
            fields,
            n,
            again(hand) if legal == words[at.HAND, row] else _listed(legal, things, _CARDS),
        )
        n = put(fields, n, new_int(setup >> 8 * at.ROUND_INDEX))
        n = put(fields, n, _totals_in(words, row, players))
        n = put(fields, n, new_int(words[at.KEY, row]))
        shown = words[at.SHOWN, row]
        put(fields, n, item_of(common, 1) if shown == -1 else _shown(shown, players, things))
        put(rows, row - first, finished(fields))
    return finished(rows)


@helper
def _listed(mask: int, things: Any, kind: int) -> Held:
    listed = new_tuple(popcount(mask))
    for index in range(popcount(mask)):
        put(listed, index, item_of(things, kind + lowest_bit(mask)))
        mask &= mask - 1
    return finished(listed)


@helper
def _by_seat(word: int, players: int, things: Any) -> Held:
    numbers = new_tuple(players)
    for seat in range(players):
        put(numbers, seat, item_of(things, _NUMBERS + byte(word, seat)))
    return finished(numbers)


@helper
def _plays_in(plays: Bytes, row: int, count: int, things: Any) -> Held:
    pairs = new_tuple(count)
    for index in range(count):
        seat, card = plays[row, index, 0], plays[row, index, 1]
        put(
            pairs,
            index,
            item_of(things, _PLAYS + FULL_DECK * count_in(seat, 0) + count_in(card, 0)),
        )
    return finished(pairs)


@helper
def _totals_in(words: Ints, row: int, players: int) -> Held:
    totals = new_tuple(players)
    for seat in range(players):
        put(totals, seat, new_int(words[at.TOTALS + seat, row]))
    return finished(totals)


@helper
def _shown(word: int, players: int, things: Any) -> Held:
    hands = new_tuple(players)
    for seat in range(players):
        put(hands, seat, _listed(card_mask(byte(word, seat)), things, _CARDS))
    return finished(hands)
