"""From a `ViewBatch` to the `View`s that plain Python bots read.

A kernel writes the views as pickles, opcode by opcode, and `packed.py` reads them back. A tuple is
written as a mark, its items and the opcode TUPLE. Cards, suits and plays are not written out: the
pickle refers to objects that the reader keeps in its memo.
"""

import pickle
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import FULL_DECK
from ..engine.view import View
from . import layout
from .bits import (
    BYTE_BITS,
    BYTE_MASK,
    WORD_BYTES,
    Ints,
    byte,
    card_mask,
    lowest_bit,
    pick,
    popcount,
    unsigned_byte,
)
from .jit import helper, kernel
from .kernels import list_plays
from .packed import (
    CARDS,
    HAND,
    NOTHING_SHOWN,
    PLAYS,
    RECENT,
    ROWS_PER_PICKLE,
    RULES,
    SUITS,
    PackedViews,
)
from .views import Bytes, ViewBatch

Pickles = NDArray[np.uint8]

# Pickle's opcodes, as numbers.
_FRAME = ord(pickle.FRAME)
_STOP = ord(pickle.STOP)
_MARK = ord(pickle.MARK)
_TUPLE = ord(pickle.TUPLE)
_NONE = ord(pickle.NONE)
_BYTE = ord(pickle.BININT1)
_LONG = ord(pickle.LONG1)
_PUT = ord(pickle.BINPUT)  # stores in the memo, at an index that fits one byte
_GET = ord(pickle.BINGET)
_FAR_PUT = ord(pickle.LONG_BINPUT)  # the same, at an index that takes four bytes
_FAR_GET = ord(pickle.LONG_BINGET)
_FAR_PLACE_BYTES = 4

_NOT_NEGATIVE = 2**62 - 1  # a mask that spares the compiler its check for an index from the end
_RECENT_SLOTS = 1021  # the size of a hash table of the memo's words of bids or of tricks
_EMPTY_SLOT = 100  # no word of bids or of tricks has this value
_MOST_BYTES_PER_ROW = 320
_MOST_BYTES_PER_PLAY = 5


def packed(views: ViewBatch) -> PackedViews:
    """Pack a batch's views for a plain bot's process."""
    players = views.rules.players
    width = int(views.moves_made.max(initial=players)) - players
    plays = list_plays(views.words, views.kernel_rules, width)
    out = np.empty(len(views) * (_MOST_BYTES_PER_ROW + _MOST_BYTES_PER_PLAY * width), np.uint8)
    recent = np.full(_RECENT_SLOTS, _EMPTY_SLOT, np.int64)
    size = _write_pickles(views.words, plays, players, out, recent)
    return PackedViews(views.rules, out[:size].tobytes(), len(views))


def unpacked(views: ViewBatch) -> Iterator[View]:
    """Give each row as a `View`, which holds nothing of the other rows."""
    return iter(packed(views))


def view_at(views: ViewBatch, row: int) -> View:
    """Give one row as a `View`."""
    (view,) = unpacked(views[row : row + 1])
    return view


# Each function below writes into `out`. The helpers start at `at`, and give where they end.


@kernel
def _write_pickles(words: Ints, plays: Bytes, players: int, out: Pickles, recent: Ints) -> int:
    """Write a pickle for every `ROWS_PER_PICKLE` rows, and give the length of them all."""
    at = 0
    rows = words.shape[1]
    for first in range(0, rows, ROWS_PER_PICKLE):
        length_at = _put(out, at, _FRAME)
        start = length_at + WORD_BYTES
        at = _put(out, start, _MARK)
        for row in range(first, min(first + ROWS_PER_PICKLE, rows)):
            at = _write_view(out, at, words, row, plays, players, recent)
        at = _put_two(out, at, _TUPLE, _STOP)
        _put_word(out, length_at, at - start)
    return at


@helper
def _write_view(
    out: Pickles, at: int, words: Ints, row: int, plays: Bytes, players: int, recent: Ints
) -> int:
    """Write a tuple of the row's fields, in the order of `View`."""
    setup = words[layout.SETUP, row]
    turn = words[layout.TURN, row]
    shown = words[layout.SHOWN, row]
    hand = words[layout.HAND, row]
    legal = words[layout.LEGAL, row]
    cards_played = byte(turn, layout.STEP) - players  # negative during the bidding
    legal_bids = pick(cards_played < 0, legal, 0)
    legal_cards = pick(cards_played < 0, 0, legal)

    at = _put(out, at, _MARK)
    at = _write_from_memo(out, at, RULES, 0)
    at = _write_count(out, at, byte(turn, layout.SEAT))
    at = _write_count(out, at, byte(setup, layout.DEALER))
    at = _write_count(out, at, byte(setup, layout.HAND_SIZE))
    at = _write_mask(out, at, hand, _GET, CARDS)
    at = _put_two(out, at, _PUT, HAND)
    at = _write_from_memo(out, at, CARDS, byte(setup, layout.TURNED))
    at = _write_from_memo(out, at, SUITS, byte(setup, layout.TRUMP))
    for by_seat in (words[layout.BIDS, row], words[layout.WON, row]):
        at = _write_by_seat(out, at, by_seat, players, recent)

    at = _put(out, at, _MARK)
    for index in range(cards_played):
        seat = int(plays[row, index, 0])
        card = int(plays[row, index, 1])
        at = _write_from_memo(out, at, PLAYS, FULL_DECK * seat + card)
    at = _put(out, at, _TUPLE)

    at = _write_mask(out, at, legal_bids, _BYTE, 0)
    if legal_cards == hand:
        at = _write_from_memo(out, at, HAND, 0)
    else:
        at = _write_mask(out, at, legal_cards, _GET, CARDS)
    at = _write_number(out, at, setup >> (BYTE_BITS * layout.ROUND_INDEX))

    at = _put(out, at, _MARK)
    for seat in range(players):
        at = _write_number(out, at, words[layout.TOTALS + seat, row])
    at = _put(out, at, _TUPLE)

    at = _write_number(out, at, words[layout.KEY, row])
    if shown == -1:
        at = _write_from_memo(out, at, NOTHING_SHOWN, 0)
    else:
        at = _put(out, at, _MARK)
        for seat in range(players):
            at = _write_mask(out, at, card_mask(byte(shown, seat)), _GET, CARDS)
        at = _put(out, at, _TUPLE)
    return _put(out, at, _TUPLE)


@helper
def _write_by_seat(out: Pickles, at: int, word: int, players: int, recent: Ints) -> int:
    """Write a tuple of bids or of tricks. Rows with equal tuples share one, through the memo."""
    slot = (word & _NOT_NEGATIVE) % _RECENT_SLOTS
    if recent[slot] == word:
        return _write_from_memo(out, at, RECENT, slot)
    recent[slot] = word
    at = _put(out, at, _MARK)
    for seat in range(players):
        at = _write_count(out, at, byte(word, seat))
    at = _put_two(out, at, _TUPLE, _FAR_PUT)
    return _put_far_place(out, at, RECENT + slot)


@helper
def _write_mask(out: Pickles, at: int, mask: int, opcode: int, first: int) -> int:
    """Write a tuple with an item for each bit: `opcode`, applied to `first` plus its index."""
    at = _put(out, at, _MARK)
    for _ in range(popcount(mask)):
        at = _put_two(out, at, opcode, first + lowest_bit(mask))
        mask &= mask - 1
    return _put(out, at, _TUPLE)


@helper
def _write_from_memo(out: Pickles, at: int, first: int, index: int) -> int:
    """Write the object that the memo has at `first + index`, or None if `index` is −1."""
    if index < 0:
        return _put(out, at, _NONE)
    place = first + index
    if place <= BYTE_MASK:
        return _put_two(out, at, _GET, place)
    at = _put(out, at, _FAR_GET)
    return _put_far_place(out, at, place)


@helper
def _write_count(out: Pickles, at: int, count: int) -> int:
    """Write a number that fits a byte, or None for −1."""
    if count < 0:
        return _put(out, at, _NONE)
    return _put_two(out, at, _BYTE, count)


@helper
def _write_number(out: Pickles, at: int, number: int) -> int:
    if 0 <= number <= BYTE_MASK:
        return _write_count(out, at, number)
    at = _put_two(out, at, _LONG, WORD_BYTES)
    return _put_word(out, at, number)


@helper
def _put_far_place(out: Pickles, at: int, place: int) -> int:
    _put_word(out, at, place)  # the next write overwrites this word's upper half
    return at + _FAR_PLACE_BYTES


@helper
def _put_word(out: Pickles, at: int, word: int) -> int:
    for index in range(WORD_BYTES):
        _put(out, at + index, unsigned_byte(word, index))
    return at + WORD_BYTES


@helper
def _put_two(out: Pickles, at: int, first: int, second: int) -> int:
    at = _put(out, at, first)
    return _put(out, at, second)


@helper
def _put(out: Pickles, at: int, value: int) -> int:
    out[at & _NOT_NEGATIVE] = value
    return at + 1
