"""From a `ViewBatch` to the `View`s that plain Python bots read, a column at a time for speed."""

from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import DECK, Suit
from ..engine.view import View
from . import layout as at
from .bits import ONE_SUIT, Ints
from .kernels import list_plays
from .views import ViewBatch, by_seat

Objects = NDArray[np.object_]


def _objects(values: list[Any]) -> Objects:
    return np.fromiter(values, object, len(values))


# Index −1 finds the None at the end.
_CARDS = _objects([*DECK, None])
_SUITS = _objects([*Suit, None])
_BIDS = _objects([*range(18), None])
_PLAYS = _objects([(seat, card) for seat in range(7) for card in DECK])


def unpacked(views: ViewBatch) -> Iterator[View]:
    """Each row as a `View`, which holds nothing of the other rows."""
    players = views.rules.players
    fields = zip(
        repeat(views.rules),
        views.seat.tolist(),
        views.dealer.tolist(),
        views.hand_size.tolist(),
        _card_tuples(views.hand),
        _CARDS[views.turned].tolist(),
        _SUITS[views.trump].tolist(),
        _row_tuples(_BIDS[by_seat(views.words[at.BIDS], players)]),
        _row_tuples(by_seat(views.words[at.WON], players)),
        _play_tuples(views),
        map(_bid_tuple, views.legal_bids.tolist()),
        _card_tuples(views.legal_cards),
        views.round_index.tolist(),
        _row_tuples(views.totals),
        views.key.tolist(),
        strict=False,
    )
    return map(tuple.__new__, repeat(View), fields)


def view_at(views: ViewBatch, row: int) -> View:
    return next(unpacked(views[row : row + 1]))


def _row_tuples(matrix: NDArray[Any]) -> Iterator[tuple[Any, ...]]:
    return zip(*matrix.T.tolist(), strict=True) if matrix.shape[1] else repeat(())


def _play_tuples(views: ViewBatch) -> Iterator[tuple[Any, ...]]:
    lengths = np.maximum(views.moves_made - views.rules.players, 0)
    width = int(lengths.max(initial=0))
    plays = list_plays(views.words, views.rules.players, width)
    rows = _row_tuples(_PLAYS[plays[..., 0] * np.int64(52) + plays[..., 1]])
    if (lengths == width).all():
        return rows
    return (row[:length] for row, length in zip(rows, lengths.tolist(), strict=False))


def _card_tuples(masks: Ints) -> list[tuple[Any, ...]]:
    parts = [table[masks >> 13 * suit & ONE_SUIT] for suit, table in enumerate(_holdings())]
    joined: list[tuple[Any, ...]] = (parts[0] + parts[1] + (parts[2] + parts[3])).tolist()
    return joined


@cache
def _holdings() -> list[Objects]:
    """For each suit, the tuple of cards that each of its 13-bit masks stands for."""
    tables = []
    for suit in Suit:
        table: list[tuple[Any, ...]] = [()]
        for card in DECK[13 * suit : 13 * suit + 13]:
            table += [(*lower, card) for lower in table]
        tables.append(_objects(table))
    return tables


@cache
def _bid_tuple(mask: int) -> tuple[int, ...]:
    return tuple(bid for bid in range(mask.bit_length()) if mask >> bid & 1)
