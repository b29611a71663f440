"""A chart's numbers, how they give a bid, and its file."""

from __future__ import annotations

from typing import Any, TypeAlias

import attrs
import numpy as np

from ...batch.bits import Ints
from ...batch.views import ViewBatch
from ...engine.rules import Rules
from ...engine.scoring import MAX_HAND
from ...engine.view import View
from ...errors import BadInput, unknown, whole_number
from ...storage.files import PathLike
from ...storage.formats import read_versioned
from .counts import LINES, NEVER, ONE_CARD_KINDS, SITUATIONS, counts_in, one_card_in

FORMAT, VERSION = "ascenseur-chart", 2
A_TRICK = 10  # in the chart's units
_MOST = 1_000  # units

OneCardTable: TypeAlias = dict[str, dict[str, int]]  # by situation and kind: the least to bid 1 on


@attrs.frozen(kw_only=True)
class Column:
    """For hands of `smallest` to `largest` cards, with or without trumps."""

    smallest: int
    largest: int
    trumps: bool
    values: dict[str, int]  # by line
    hook: int | None = None  # go up from a barred bid if the total is at least this far above it

    def bids(self, counts: Ints, legal: Ints) -> Ints:
        values = np.array([self.values.get(line, 0) for line in LINES])
        return bids_for(counts @ values, legal, self.hook or 0)


def bids_for(totals: Ints, legal: Ints, hook: int) -> Ints:
    """The nearest number of tricks, and the lower of two as near; or its neighbour, if barred."""
    highest = np.frexp(legal)[1] - 1
    bids = ((totals + A_TRICK // 2 - 1) // A_TRICK).clip(0, highest)
    goes_up = (totals - A_TRICK * bids >= hook) | (bids == 0)
    chosen: Ints = np.where(legal >> bids & 1, bids, np.where(goes_up, bids + 1, bids - 1))
    return chosen


@attrs.frozen(kw_only=True)
class Numbers:
    """All that a chart's bids follow from. Call it with a view, or with a `ViewBatch`."""

    rules: Rules
    columns: list[Column]
    one_card: OneCardTable

    takes_batches, __name__ = True, "chart"

    def __attrs_post_init__(self) -> None:
        for column in self.columns:
            whole_number("a column's largest hand", column.largest, 2, MAX_HAND)
            whole_number("its smallest hand", column.smallest, 2, column.largest)
            whole_number("its hook", column.hook or 0, -_MOST, _MOST)
            for line, value in column.values.items():
                whole_number(_known("line", line, LINES), value, -_MOST, _MOST)
        for situation, by_kind in self.one_card.items():
            _known("situation", situation, SITUATIONS)
            for kind, least in by_kind.items():
                whole_number(_known("kind of card", kind, ONE_CARD_KINDS), least, 0, NEVER)

    def __call__(self, views: ViewBatch | View) -> Any:
        if isinstance(views, View):
            return int(self(ViewBatch.from_views([views]))[0])
        bids, rounds = np.zeros(len(views), np.int64), 2 * views.hand_size + (views.trump >= 0)
        for size, trumps in (divmod(each, 2) for each in np.unique(rounds).tolist()):
            some = views[rows := rounds == 2 * size + trumps]
            if size == 1:
                bids[rows] = self._one_card_bids(some, bool(trumps))
            else:
                bids[rows] = self.column_for(size, bool(trumps)).bids(counts_in(some), some.legal)
        return bids

    def column_for(self, size: int, trumps: bool) -> Column:
        for column in self.columns:
            if column.trumps == trumps and column.smallest <= size <= column.largest:
                return column
        raise self._not_covered(size, trumps)

    def _one_card_bids(self, views: ViewBatch, trumps: bool) -> Ints:
        if views.rules.blind != self.rules.blind or not any(
            (kind != "no_trumps") == trumps for each in self.one_card.values() for kind in each
        ):
            raise self._not_covered(1, trumps)
        table = [
            [self.one_card.get(s, {}).get(k, NEVER) for k in ONE_CARD_KINDS] for s in SITUATIONS
        ]
        situation, kind, strength = one_card_in(views)
        return bids_for(A_TRICK * (strength >= np.array(table)[situation, kind]), views.legal, 0)

    def _not_covered(self, size: int, trumps: bool) -> BadInput:
        return BadInput(
            f"the chart has nothing for this round (hands of {size}, {'with' if trumps else 'no'} "
            f"trumps), as it was made for {self.rules}; make one for your rules"
        )

    @property
    def count(self) -> int:
        in_columns = sum(len(each.values) + (each.hook is not None) for each in self.columns)
        return in_columns + sum(map(len, self.one_card.values()))

    @classmethod
    def read(cls, path: PathLike) -> Numbers:
        return read_versioned(path, FORMAT, VERSION, cls)


def _known(kind: str, name: str, known: tuple[str, ...]) -> str:
    if name not in known:
        raise unknown(kind, name, known)
    return name
