"""From a `ViewBatch` to the `View`s that plain Python bots read, by way of `packed.py`."""

import pickle
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import FULL_DECK
from ..engine.view import View
from . import layout as at
from .bits import Ints, byte, card_mask, count_in, lowest_bit, pick, popcount
from .jit import helper, kernel
from .kernels import list_plays
from .packed import (
    CARDS,
    HAND,
    NOTHING_SHOWN,
    PLAYS,
    RECENT,
    ROWS_A_PICKLE,
    RULES,
    SUITS,
    PackedViews,
)
from .views import Bytes, ViewBatch

Pickles = NDArray[np.uint8]

_FRAME, _STOP, _MARK, _TUPLE, _NONE = (
    pickle.FRAME + pickle.STOP + pickle.MARK + pickle.TUPLE + pickle.NONE
)
_BYTE, _LONG, _PUT, _GET, _FAR_GET = (
    pickle.BININT1 + pickle.LONG1 + pickle.BINPUT + pickle.BINGET + pickle.LONG_BINGET
)
_NOT_NEGATIVE = 2**62 - 1  # a mask that spares the compiler its check for an index from the end
(_FAR_PUT,) = pickle.LONG_BINPUT
_RECENT, _NO_WORD = 1021, 100  # how many tuples by seat are remembered, and what none of them is
_MOST_A_ROW, _MOST_A_PLAY = 320, 5  # bytes


def packed(views: ViewBatch) -> PackedViews:
    players = views.rules.players
    width = int(views.moves_made.max(initial=players)) - players
    plays = list_plays(views.words, views.kernel_rules, width)
    out = np.empty(len(views) * (_MOST_A_ROW + _MOST_A_PLAY * width), np.uint8)
    recent = np.full(_RECENT, _NO_WORD, np.int64)  # not 32 bits, as numpy 1 has it on Windows
    size = _write_pickles(views.words, plays, players, out, recent)
    return PackedViews(views.rules, out[:size].tobytes(), len(views))


def unpacked(views: ViewBatch) -> Iterator[View]:
    """Each row as a `View`, which holds nothing of the other rows."""
    return iter(packed(views))


def view_at(views: ViewBatch, row: int) -> View:
    (view,) = unpacked(views[row : row + 1])
    return view


@kernel
def _write_pickles(words: Ints, plays: Bytes, players: int, out: Pickles, recent: Ints) -> int:
    """Like each helper below, which writes at `n`, it returns where its bytes end."""
    n, rows = 0, words.shape[1]
    for first in range(0, rows, ROWS_A_PICKLE):
        length_at = _put(out, n, _FRAME)
        n = _put(out, length_at + 8, _MARK)
        for row in range(first, min(first + ROWS_A_PICKLE, rows)):
            n = _view(out, n, words, row, plays, players, recent)
        n = _put(out, _put(out, n, _TUPLE), _STOP)
        _word(out, length_at, n - length_at - 8)
    return n


@helper
def _view(
    out: Pickles, n: int, words: Ints, row: int, plays: Bytes, players: int, recent: Ints
) -> int:
    """A tuple of the row's fields, in the order of `View`."""
    setup, turn, shown = words[at.SETUP, row], words[at.TURN, row], words[at.SHOWN, row]
    hand, legal, played = words[at.HAND, row], words[at.LEGAL, row], byte(turn, at.STEP) - players
    n = _thing(out, _put(out, n, _MARK), RULES, 0)
    for number in (byte(turn, at.SEAT), byte(setup, at.DEALER), byte(setup, at.HAND_SIZE)):
        n = _count(out, n, number)
    n = _put(out, _put(out, _listed(out, n, hand, _GET, CARDS), _PUT), HAND)
    n = _thing(out, n, CARDS, byte(setup, at.TURNED))
    n = _thing(out, n, SUITS, byte(setup, at.TRUMP))
    for by_seat in (words[at.BIDS, row], words[at.WON, row]):
        n = _by_seat(out, n, by_seat, players, recent)
    n = _put(out, n, _MARK)
    for index in range(played):
        seat, card = int(plays[row, index, 0]), int(plays[row, index, 1])
        n = _thing(out, n, PLAYS, FULL_DECK * seat + card)
    n = _listed(out, _put(out, n, _TUPLE), pick(played < 0, legal, 0), _BYTE, 0)
    cards = pick(played < 0, 0, legal)
    n = _thing(out, n, HAND, 0) if cards == hand else _listed(out, n, cards, _GET, CARDS)
    n = _put(out, _number(out, n, setup >> 8 * at.ROUND_INDEX), _MARK)
    for seat in range(players):
        n = _number(out, n, words[at.TOTALS + seat, row])
    n = _number(out, _put(out, n, _TUPLE), words[at.KEY, row])
    if shown == -1:
        return _put(out, _thing(out, n, NOTHING_SHOWN, 0), _TUPLE)
    n = _put(out, n, _MARK)
    for seat in range(players):
        n = _listed(out, n, card_mask(byte(shown, seat)), _GET, CARDS)
    return _put(out, _put(out, n, _TUPLE), _TUPLE)


@helper
def _by_seat(out: Pickles, n: int, word: int, players: int, recent: Ints) -> int:
    """Many rows have the same bids or tricks, and share one tuple."""
    slot = (word & _NOT_NEGATIVE) % _RECENT
    if recent[slot] == word:
        return _thing(out, n, RECENT, slot)
    n, recent[slot] = _put(out, n, _MARK), word
    for seat in range(players):
        n = _count(out, n, byte(word, seat))
    return _word(out, _put(out, _put(out, n, _TUPLE), _FAR_PUT), RECENT + slot) - 4


@helper
def _listed(out: Pickles, n: int, mask: int, opcode: int, first: int) -> int:
    n = _put(out, n, _MARK)
    for _ in range(popcount(mask)):
        n = _put(out, _put(out, n, opcode), first + lowest_bit(mask))
        mask &= mask - 1
    return _put(out, n, _TUPLE)


@helper
def _thing(out: Pickles, n: int, kind: int, which: int) -> int:
    """One of the objects in the memo, or None for −1."""
    if which < 0:
        return _put(out, n, _NONE)
    place = kind + which
    if place < 256:
        return _put(out, _put(out, n, _GET), place)
    return _word(out, _put(out, n, _FAR_GET), place) - 4  # it takes four bytes


@helper
def _count(out: Pickles, n: int, count: int) -> int:
    """A small number, or None for −1."""
    return _put(out, n, _NONE) if count < 0 else _put(out, _put(out, n, _BYTE), count)


@helper
def _number(out: Pickles, n: int, number: int) -> int:
    if 0 <= number < 256:
        return _count(out, n, number)
    return _word(out, _put(out, _put(out, n, _LONG), 8), number)


@helper
def _word(out: Pickles, n: int, word: int) -> int:
    for index in range(8):
        _put(out, n + index, count_in(word, index))
    return n + 8


@helper
def _put(out: Pickles, n: int, value: int) -> int:
    out[n & _NOT_NEGATIVE] = value
    return n + 1
