"""A bench's observations, hand by hand, and the figures drawn from them."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..batch.bits import Floats, Ints
from ..batch.rules import bidding_places
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..reporting.views import describe
from ..search.judge import Judge, Suspect
from ..stats import Differences, Estimate
from .results import BidderResult, CostlyHand, Figures

COSTLIEST, _SUSPECTS = 5, 8
_GROUP_NAMES = {"trumps": ("no trumps", "trumps"), "hook": ("all bids open", "a bid forbidden")}


class Circumstances:
    """What the figures are broken down by, for each hand."""

    def __init__(self, hands: int) -> None:
        names = ("hand_size", "table_size", "position", "trumps", "hook")
        self.points_range = 0  # the widest in any of the rounds
        self.columns = {name: np.zeros(hands, np.int8) for name in names}

    def note(self, numbers: Ints, views: ViewBatch) -> None:
        self.points_range = max(
            self.points_range, views.rules.points_range(int(views.hand_size[0]))
        )
        is_hooked = views.legal != (2 << views.hand_size) - 1
        values: tuple[ArrayLike, ...] = (
            views.hand_size,
            views.rules.players,
            bidding_places(views.rules)[views.dealer, views.seat] + 1,
            views.trump >= 0,
            is_hooked,
        )
        for column, value in zip(self.columns.values(), values, strict=True):
            column[numbers] = value


class BidderOutcomes:
    """One bidder's. `regrets` covers only the first hands."""

    def __init__(self, name: str, hands: int, regret_hands: int, players: int) -> None:
        self.name = name
        self.bids, self.tricks = np.zeros(hands, np.int8), np.zeros(hands, np.int8)
        self.points = np.zeros((players, hands), np.int32)
        self.regrets = np.zeros(regret_hands)
        self.error: str | None = None
        self._rounded = self._redirected = 0
        self._suspects: list[Suspect] = []
        self._costliest: list[CostlyHand] = []

    def note_bids(self, numbers: Ints, estimates: Floats, bids: Ints) -> None:
        self.bids[numbers] = bids
        self._rounded += int(np.count_nonzero(estimates != np.rint(estimates)))
        self._redirected += int(np.count_nonzero(np.abs(estimates - bids) > 0.5))

    def note_regrets(self, numbers: Ints, views: ViewBatch, best: Ints, regrets: Floats) -> None:
        self.regrets[numbers] = regrets
        suspects = [
            Suspect(
                regrets[row], views[row : row + 1], int(self.bids[numbers[row]]), int(best[row])
            )
            for row in np.argsort(-regrets, kind="stable")[:_SUSPECTS]
            if regrets[row] > 0
        ]
        self._suspects = heapq.nlargest(_SUSPECTS, self._suspects + suspects, lambda s: s.lost)

    def note_mistakes(self, judge: Judge) -> None:
        self._costliest = [
            CostlyHand(
                hand=describe(view_at(each.views, 0)),
                bid=each.made,
                better_bid=each.better,
                points_lost=each.lost,
            )
            for each in judge.mistakes_among(self._suspects)[:COSTLIEST]
        ]

    def result(
        self, circumstances: Circumstances, players: list[str], best: "BidderOutcomes"
    ) -> BidderResult:
        if self.error:
            return BidderResult(name=self.name, error=self.error)
        overall = self._figures(np.ones(len(self.bids), np.bool_))
        means: dict[str, Any] = {name: estimate.mean for name, estimate in overall.items()}
        breakdowns = {
            name: {
                _GROUP_NAMES[name][group] if name in _GROUP_NAMES else group: self._figures(
                    column == group
                )
                for group in np.unique(column).tolist()
            }
            for name, column in circumstances.columns.items()
        }
        return BidderResult(
            name=self.name,
            **means,
            rounded=self._rounded,
            redirected=self._redirected,
            intervals=overall,
            behind=self.behind(best, circumstances),
            breakdowns=breakdowns,
            calibration={
                b: Estimate.of(self.tricks[self.bids == b]) for b in np.unique(self.bids).tolist()
            },
            costliest=tuple(self._costliest),
            by_player={
                name: Estimate.of(points) for name, points in zip(players, self.points, strict=True)
            },
        )

    def behind(self, other: "BidderOutcomes", circumstances: Circumstances) -> Estimate:
        """In points a round, paired by hand."""
        largest = 0 if other is self else circumstances.points_range
        return Differences.of(other.points[0] - self.points[0], largest).estimate

    def _figures(self, chosen: NDArray[np.bool_]) -> Figures:
        errors = self.bids[chosen] - self.tricks[chosen]
        return {
            "points": Estimate.of(self.points[0, chosen]),
            "hit_rate": Estimate.of(errors == 0),
            "bias": Estimate.of(errors),
            "mean_error": Estimate.of(np.abs(errors)),
            "regret": Estimate.of(self.regrets[chosen[: len(self.regrets)]]),
        }
