"""What the bench finds."""

import math

import attrs

from ..engine.rules import Rules
from ..tournament.statistics import Estimate
from ..tournament.tables import Table, Tabular

FIGURES = ("points", "hit_rate", "bias", "mean_error", "regret")
Figures = dict[str, Estimate]


@attrs.frozen(kw_only=True)
class CostlyHand:
    hand: str
    bid: int
    better_bid: int
    points_lost: float


@attrs.frozen(kw_only=True)
class BidderResult:
    """One bidder's figures, a round. A bidder that failed has an `error`, and NaN for each."""

    name: str
    points: float = math.nan
    hit_rate: float = math.nan
    bias: float = math.nan  # the bid less the tricks taken: positive for an overbidder
    mean_error: float = math.nan
    regret: float = math.nan
    rounded: int = 0  # answers that were not whole numbers
    redirected: int = 0  # answers whose nearest whole number was not a legal bid
    error: str | None = None
    intervals: Figures = attrs.field(factory=dict, repr=False)
    behind: Estimate | None = attrs.field(default=None, repr=False)  # the best bidder, paired
    breakdowns: dict[str, dict[int | str, Figures]] = attrs.field(factory=dict, repr=False)
    calibration: dict[int, Estimate] = attrs.field(factory=dict, repr=False)  # tricks, by bid
    costliest: tuple[CostlyHand, ...] = attrs.field(default=(), repr=False)
    by_player: dict[str, Estimate] = attrs.field(factory=dict, repr=False)  # points


@attrs.frozen(kw_only=True, repr=False)
class BenchResult(Tabular):
    rules: tuple[Rules, ...]
    field: str
    players: tuple[str, ...]  # the card players; every figure but `by_player` is for the first
    seed: int
    rounds: int
    regret_hands: int
    samples: int
    bidders: tuple[BidderResult, ...]  # best first

    def tables(self) -> list[Table]:
        from .display import matrix_table, summary_table

        return [summary_table(self), *([matrix_table(self)] if len(self.players) > 1 else [])]
