"""What the bench finds."""

import math
from typing import Any

import attrs

from ..engine.rules import Rules
from ..reporting.tables import Table, Tabular
from ..stats import Estimate, Gap

FIGURES = ("points", "hit_rate", "bias", "mean_error", "regret")
FIGURE_HEADINGS = ["Points", "Bids made", "Bias", "Mean error", "Regret"]
_FORMATS = [".2f", ".1%", "+.2f", ".2f", ".2f"]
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
    differences: tuple[Gap, ...] = ()  # of every pair

    def rows(self) -> list[dict[str, Any]]:
        unknown = Estimate(math.nan, math.nan, math.nan)
        return [
            {
                "name": each.name,
                **{
                    k: v
                    for name in FIGURES
                    for k, v in each.intervals.get(name, unknown).columns(name).items()
                },
                "error": each.error,
            }
            for each in self.bidders
        ]

    def tables(self) -> list[Table]:
        return [summary_table(self), *([matrix_table(self)] if len(self.players) > 1 else [])]


def standing(result: BenchResult) -> list[BidderResult]:
    return [each for each in result.bidders if not each.error]


def figure_cells(figures: Figures) -> list[str]:
    return [format(figures[name], spec) for name, spec in zip(FIGURES, _FORMATS, strict=True)]


def summary_table(result: BenchResult) -> Table:
    notes = [
        f"The opponents are {result.field}, and {result.players[0]} plays the bidder's cards.",
        "Figures are for one round, with 95% intervals.",
    ]
    if result.regret_hands:
        notes.append(
            f"Regret is a lower bound: {result.regret_hands:,} hands, {result.samples:,} samples "
            f"or more to choose a bid and {result.samples:,} to value it."
        )
    for each in result.bidders:
        if each.error:
            notes.append(f"{each.name} failed: {each.error}")
        elif each.rounded or each.redirected:
            notes.append(
                f"{each.name}: {each.rounded:,} estimates were rounded, and "
                f"{each.redirected:,} moved to a legal bid. That costs no penalty."
            )
    return Table(
        title=f"{result.rounds:,} rounds: {' / '.join(map(str, result.rules))}; seed {result.seed}",
        headings=["Bidder", *FIGURE_HEADINGS],
        rows=[[each.name, *figure_cells(each.intervals)] for each in standing(result)],
        notes=notes,
    )


def matrix_table(result: BenchResult) -> Table:
    return Table(
        title="Points a round, by who plays the cards",
        headings=["Bidder", *result.players],
        rows=[[b.name, *(f"{e:.2f}" for e in b.by_player.values())] for b in standing(result)],
    )
