"""From a `ViewBatch` to the `View`s that plain Python bots read, a column at a time for speed."""

from collections.abc import Iterator
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.cards import DECK, FULL_DECK, Suit
from ..engine.rules import MAX_PLAYERS
from ..engine.scoring import MAX_HAND
from ..engine.view import View
from . import layout as at
from .bits import ONE_SUIT, Ints
from .kernels import list_plays
from .rules import has_more_duties
from .views import ViewBatch, by_seat

Objects = NDArray[np.object_]


def _objects(values: list[Any]) -> Objects:
    return np.fromiter(values, object, len(values))


# Index −1 finds the None at the end.
_CARDS = _objects([*DECK, None])
_SUITS = _objects([*Suit, None])
_BIDS = _objects([*range(MAX_HAND + 1), None])
_PLAYS = _objects([(seat, card) for seat in range(MAX_PLAYERS) for card in DECK])


def unpacked(views: ViewBatch) -> Iterator[View]:
    """Each row as a `View`, which holds nothing of the other rows."""
    players, hands = views.rules.players, _card_tuples(views.hand)
    fields = zip(
        repeat(views.rules),
        views.seat.tolist(),
        views.dealer.tolist(),
        views.hand_size.tolist(),
        hands.tolist(),
        _CARDS[views.turned].tolist(),
        _SUITS[views.trump].tolist(),
        _row_tuples(_BIDS[by_seat(views.words[at.BIDS], players)]),
        _row_tuples(by_seat(views.words[at.WON], players)),
        _play_tuples(views),
        map(_bid_tuple, views.legal_bids.tolist()),
        _legal_card_tuples(views, hands).tolist(),
        views.round_index.tolist(),
        _row_tuples(views.totals),
        views.key.tolist(),
        _shown_tuples(views),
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
    plays = list_plays(views.words, views.kernel_rules, width)
    rows = _row_tuples(_PLAYS[plays[..., 0].astype(np.int64) * FULL_DECK + plays[..., 1]])
    if (lengths == width).all():
        return rows
    return (row[:length] for row, length in zip(rows, lengths.tolist(), strict=False))


def _shown_tuples(views: ViewBatch) -> Iterator[tuple[Any, ...]]:
    if not views.rules.blind:
        return repeat(((),) * views.rules.players)
    return _row_tuples(_card_tuples(views.shown))


def _card_tuples(masks: Ints) -> Objects:
    parts = [table[masks >> 13 * suit & ONE_SUIT] for suit, table in enumerate(_holdings())]
    joined: Objects = parts[0] + parts[1] + (parts[2] + parts[3])
    return joined


def _legal_card_tuples(views: ViewBatch, hands: Objects) -> Objects:
    """They are mostly the whole hand or its cards of the suit led, which need no new tuple."""
    if has_more_duties(views.kernel_rules):
        return _card_tuples(views.legal_cards)
    legal, led = views.legal_cards, views.words[at.TURN] >> 8 * at.LED & 3
    return np.where(legal == views.hand, hands, _holdings()[led, legal >> 13 * led & ONE_SUIT])


@cache
def _holdings() -> Objects:
    """`[suit, mask]`: the tuple of cards that 13 bits stand for."""
    tables = []
    for suit in Suit:
        table: list[tuple[Any, ...]] = [()]
        for card in DECK[13 * suit : 13 * suit + 13]:
            table += [(*lower, card) for lower in table]
        tables.append(_objects(table))
    return np.stack(tables)


@cache
def _bid_tuple(mask: int) -> tuple[int, ...]:
    return tuple(bid for bid in range(mask.bit_length()) if mask >> bid & 1)
