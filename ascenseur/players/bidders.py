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

_HUGE = 1e300  # a larger int may not fit a float


def batch_bidder(function: F) -> F:
    """Mark a bidder that answers for many hands at once. It is used as a decorator.

    Args:
        function: It takes a `ViewBatch`, and returns a bid or an estimate for each row.

    Returns:
        The same function.
    """
    function.takes_batches = True  # type: ignore[attr-defined]
    return function


class Bidder(NamedTuple):
    """A bidder of any kind. Its estimates are finite numbers, but need not be legal bids."""

    ask: Callable[[Any], Any]
    in_batches: bool

    def estimate(self, view: View) -> float:
        """Ask a plain bidder about one view, and raise `BadInput` unless it gives a number."""
        answer = self.ask(view)
        is_number = isinstance(answer, numbers.Real) and abs(answer) < _HUGE  # type: ignore[operator]
        if not is_number or isinstance(answer, bool | Card | Enum):
            raise BadInput(f"it returned {shown(answer)}, where a finite number is needed")
        return float(answer)

    def estimates(self, views: ViewBatch) -> Floats:
        """Ask about each row, and raise `BadInput` unless each gets a finite number."""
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
        """Give each row the legal bid that is nearest to its estimate."""
        return nearest_legal(self.estimates(views), views.legal)


def nearest_legal(estimates: Floats, legal: Ints) -> Ints:
    """Give the bid in each `legal` mask that is nearest its estimate, or the lower of two."""
    bids = np.arange(MAX_HAND + 1)
    distances = np.abs(bids - estimates.clip(-1, MAX_HAND + 1)[:, None])
    is_legal = (legal[:, None] >> bids) & 1
    nearest: Ints = np.where(is_legal, distances, np.inf).argmin(axis=1)
    return nearest
