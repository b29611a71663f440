"""Bidders apart from card play: functions, batch functions, or any bot's bidding."""

import numbers
from collections.abc import Callable
from enum import Enum
from typing import Any, Protocol, TypeVar

import numpy as np

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.unpacking import unpacked, view_at
from ..batch.views import ViewBatch
from ..engine.cards import Card
from ..engine.scoring import MAX_HAND
from ..engine.view import View
from ..errors import AscenseurError, BadInput, shown
from .monitor import UNMONITORED, Monitor, reason_of

F = TypeVar("F", bound=Callable[..., Any])


def batch_bidder(function: F) -> F:
    """Mark a function that takes a `ViewBatch` and returns a bid or an estimate for each row."""
    function.takes_batches = True  # type: ignore[attr-defined]
    return function


class BidderFailed(AscenseurError):
    """A bidder raised or returned nonsense. `view` is the hand that caused it."""

    def __init__(self, reason: str, view: View) -> None:
        super().__init__(reason, view)
        self.reason, self.view = reason, view

    def __str__(self) -> str:
        return self.reason


class Estimator(Protocol):
    """A `Bidder`, wherever it is."""

    def estimates(self, views: ViewBatch) -> Floats: ...


class Bidder:
    """Any kind of bidder, behind one method."""

    def __init__(self, ask: Callable[[Any], Any], in_batches: bool) -> None:
        self._ask, self._in_batches = ask, in_batches

    def estimates(self, views: ViewBatch, monitor: Monitor = UNMONITORED) -> Floats:
        """What the bidder answers for each row, legal or not."""
        if not self._in_batches:
            rows = enumerate(unpacked(views))
            return np.array([self._estimate(view, row, monitor) for row, view in rows], np.float64)
        try:
            return self._batch_estimates(views)
        except (Exception, SystemExit) as error:
            failure, row = error, 0
        for each in range(len(views)):
            monitor.thinking[0] = each
            try:
                self._batch_estimates(views[each : each + 1])
            except (Exception, SystemExit) as error:
                failure, row = error, each
                break
        raise BidderFailed(reason_of(failure), view_at(views, row)) from failure

    def bids(self, views: ViewBatch) -> Ints:
        return nearest_legal(self.estimates(views), views.legal)

    def _estimate(self, view: View, row: int, monitor: Monitor) -> float:
        monitor.thinking[0] = row
        try:
            answer = self._ask(view)
            is_number = isinstance(answer, numbers.Real) and -1e300 < answer < 1e300  # type: ignore[operator]
            if not is_number or isinstance(answer, bool | Card | Enum):
                raise BadInput(f"it returned {shown(answer)}, where a finite number is needed")
            return float(answer)
        except (Exception, SystemExit) as error:
            raise BidderFailed(reason_of(error), view) from error

    def _batch_estimates(self, views: ViewBatch) -> Floats:
        answer = np.asarray(self._ask(views))
        if answer.shape != (len(views),) or answer.dtype.kind not in "iuf":
            raise BadInput(f"it returned {shown(answer)}, where one number a row is needed")
        if not np.isfinite(answer).all():
            raise BadInput(f"it returned {shown(answer)}, where finite numbers are needed")
        return answer.astype(np.float64)


def nearest_legal(estimates: Floats, legal: Ints) -> Ints:
    """The legal bid nearest to each estimate; of two as near, the lower."""
    distances = np.abs(np.arange(MAX_HAND + 1) - estimates.clip(-1, MAX_HAND + 1)[:, None])
    bids: Ints = np.where(bit_matrix(legal, MAX_HAND + 1), distances, np.inf).argmin(axis=1)
    return bids
