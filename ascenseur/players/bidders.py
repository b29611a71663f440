"""Bidders apart from card play: functions, batch functions, or any bot's bidding."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from ..engine.cards import Card
from ..engine.scoring import MAX_HAND
from ..engine.view import View
from ..errors import BadInput, shown

if TYPE_CHECKING:  # a plain bidder's process never loads the compiler
    from ..batch.bits import Floats, Ints
    from ..batch.views import ViewBatch

F = TypeVar("F", bound=Callable[..., Any])


def batch_bidder(function: F) -> F:
    """Mark a function that takes a `ViewBatch` and returns a bid or an estimate for each row."""
    function.takes_batches = True  # type: ignore[attr-defined]
    return function


class Bidder(NamedTuple):
    """Any kind of bidder. Its estimates are finite numbers, but need not be legal bids."""

    ask: Callable[[Any], Any]
    in_batches: bool

    def estimate(self, view: View) -> float:
        answer = self.ask(view)
        is_number = isinstance(answer, numbers.Real) and -1e300 < answer < 1e300  # type: ignore[operator]
        if not is_number or isinstance(answer, bool | Card | Enum):
            raise BadInput(f"it returned {shown(answer)}, where a finite number is needed")
        return float(answer)

    def estimates(self, views: ViewBatch) -> Floats:
        if not self.in_batches:
            from ..batch.unpacking import unpacked

            return np.array([self.estimate(view) for view in unpacked(views)], np.float64)
        answer = np.asarray(self.ask(views))
        if answer.shape != (len(views),) or answer.dtype.kind not in "iuf":
            raise BadInput(f"it returned {shown(answer)}, where one number a row is needed")
        if not np.isfinite(answer).all():
            raise BadInput(f"it returned {shown(answer)}, where finite numbers are needed")
        return answer.astype(np.float64)

    def bids(self, views: ViewBatch) -> Ints:
        return nearest_legal(self.estimates(views), views.legal)


def nearest_legal(estimates: Floats, legal: Ints) -> Ints:
    """The legal bid nearest to each estimate; of two as near, the lower."""
    bids = np.arange(MAX_HAND + 1)
    distances = np.abs(bids - estimates.clip(-1, MAX_HAND + 1)[:, None])
    nearest: Ints = np.where(legal[:, None] >> bids & 1, distances, np.inf).argmin(axis=1)
    return nearest
