"""What the bench finds, and the tables, the CSV and the page that show it."""

import math
from itertools import chain
from pathlib import Path
from typing import Any

import attrs

from ...engine.rules import Rules
from ...reporting.pages import Chart, legend, line_style, render
from ...reporting.tables import Table, Tabular, csv_text
from ...stats import Estimate, Gap

FIGURES = ("points", "hit_rate", "bias", "mean_error", "regret")
FIGURE_HEADINGS = ["Points", "Bids made", "Bias", "Mean error", "Regret"]
_FORMATS = [".2f", ".1%", "+.2f", ".2f", ".2f"]
# The calibration chart leaves out a bid so rare that its interval is this many tricks wide.
_WIDEST_INTERVAL = 1.0
Figures = dict[str, Estimate]


@attrs.frozen(kw_only=True)
class CostlyHand:
    """A hand on which a bidder clearly lost points."""

    hand: str
    bid: int
    better_bid: int
    points_lost: float


@attrs.frozen(kw_only=True)
class BidderResult:
    """A bidder's figures per round. If it failed, it has an `error`, and each figure is NaN.

    Attributes:
        name: The bidder's name.
        points: Its mean score.
        hit_rate: The share of its bids that were made.
        bias: The bid less the tricks taken, which is positive for an overbidder.
        mean_error: The same, without its sign.
        regret: The points that it loses against the best legal bid. This is a lower bound.
        intervals: An `Estimate` for each of those five figures, by name.
        behind: An `Estimate` of how far it trails the best bidder, on the same hands.
        error: Why it failed, or None.
    """

    name: str
    points: float = math.nan
    hit_rate: float = math.nan
    bias: float = math.nan
    mean_error: float = math.nan
    regret: float = math.nan
    rounded: int = 0  # answers that were not whole numbers
    redirected: int = 0  # answers whose nearest whole number was not a legal bid
    error: str | None = None
    intervals: Figures = attrs.field(factory=dict, repr=False)
    behind: Estimate | None = attrs.field(default=None, repr=False)
    breakdowns: dict[str, dict[int | str, Figures]] = attrs.field(factory=dict, repr=False)
    calibration: dict[int, Estimate] = attrs.field(factory=dict, repr=False)  # tricks, by bid
    costliest: tuple[CostlyHand, ...] = attrs.field(default=(), repr=False)
    by_player: dict[str, Estimate] = attrs.field(factory=dict, repr=False)  # points


@attrs.frozen(kw_only=True, repr=False)
class BenchResult(Tabular):
    """What the bidding bench found.

    Attributes:
        bidders: A `BidderResult` for each bidder, the best first.
        differences: A `Gap` for each pair.
        rules: The rules of each table that was tried.
        field: The bot in the other seats.
        rounds: How many hands each bidder was given.
        seed: The seed that fixed the deals.
    """

    rules: tuple[Rules, ...]
    field: str
    players: tuple[str, ...]  # the card players; every figure but `by_player` is for the first
    seed: int
    rounds: int
    regret_hands: int
    samples: int
    bidders: tuple[BidderResult, ...]
    differences: tuple[Gap, ...] = ()

    def rows(self) -> list[dict[str, Any]]:
        """Give a row for each bidder, with the ends of each figure's interval."""
        unknown = Estimate(math.nan, math.nan, math.nan)
        rows = []
        for bidder in self.bidders:
            row: dict[str, Any] = {"name": bidder.name}
            for figure in FIGURES:
                row |= bidder.intervals.get(figure, unknown).columns(figure)
            rows.append(row | {"error": bidder.error})
        return rows

    def tables(self) -> list[Table]:
        tables = [summary_table(self)]
        if len(self.players) > 1:
            tables.append(matrix_table(self))
        return tables


def standing(result: BenchResult) -> list[BidderResult]:
    """List the bidders that did not fail, best first."""
    return [each for each in result.bidders if not each.error]


def figure_cells(figures: Figures) -> list[str]:
    """Write a set of figures, in the order of `FIGURE_HEADINGS`."""
    return [format(figures[name], spec) for name, spec in zip(FIGURES, _FORMATS, strict=True)]


def summary_table(result: BenchResult) -> Table:
    """Give each bidder's overall figures."""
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
    """Give each bidder's points with each card player."""
    return Table(
        title="Points a round, by who plays the cards",
        headings=["Bidder", *result.players],
        rows=[
            [bidder.name, *(f"{points:.2f}" for points in bidder.by_player.values())]
            for bidder in standing(result)
        ],
    )


def behind_table(result: BenchResult) -> Table:
    """Give how far each bidder trails the best."""
    best, *others = standing(result)
    return Table(
        title=f"Points a round behind {best.name}, paired by hand",
        headings=["Bidder", "Behind"],
        rows=[[each.name, f"{each.behind:.2f}"] for each in others],
    )


def pairs_table(result: BenchResult) -> Table:
    """Give the difference between every two bidders."""
    return Table(
        title="Every pair, in points a round",
        headings=["Bidder", "Over", "Difference"],
        rows=[
            [gap.first, gap.second, f"{Estimate(gap.mean, gap.low, gap.high):+.2f}"]
            for gap in result.differences
        ],
        text_columns=2,
    )


def breakdown_table(bidder: BidderResult) -> Table:
    """Give one bidder's figures by hand size, place in the bidding and so on."""
    return Table(
        title=f"{bidder.name}, by circumstance, for one round",
        headings=["", *FIGURE_HEADINGS],
        rows=[
            [
                group if isinstance(group, str) else f"{by.replace('_', ' ')} {group}",
                *figure_cells(figures),
            ]
            for by, groups in bidder.breakdowns.items()
            for group, figures in groups.items()
        ],
    )


def costliest_table(bidder: BidderResult, most: int | None = None) -> Table:
    """Give a bidder's costliest hands, or only the `most` costly."""
    return Table(
        title=f"The costliest hands of {bidder.name}",
        headings=["Position", "Bid", "Better", "Lost that round"],
        rows=[
            [each.hand, str(each.bid), str(each.better_bid), f"{each.points_lost:.1f}"]
            for each in bidder.costliest[:most]
        ],
    )


def bench_csv(result: BenchResult) -> str:
    """Give CSV with a row for each bidder overall, and one for each group of each breakdown."""
    figures = [name + end for name in FIGURES for end in ("", "_low", "_high")]
    rows: list[list[object]] = []
    for each in result.bidders:
        if each.error:
            rows.append([each.name, "all", "all", *[None] * len(figures), each.error])
            continue
        for by, groups in ({"all": {"all": each.intervals}} | each.breakdowns).items():
            for group, found in groups.items():
                numbers = chain.from_iterable(map(attrs.astuple, found.values()))
                rows.append([each.name, by, group, *numbers, None])
    return csv_text(["bidder", "by", "group", *figures, "error"], rows)


def bench_page(result: BenchResult) -> str:
    """Give the whole result as a web page, with charts."""
    bidders = standing(result)
    return render(
        Path(__file__).with_name("bench.html"),
        result=result,
        bidders=bidders,
        summary=result.tables(),
        behind_table=behind_table,
        breakdown_table=breakdown_table,
        costliest_table=costliest_table,
        legend=legend([each.name for each in bidders]),
        calibration=_calibration(bidders),
        by_hand_size=_by_hand_size(bidders, "regret" if result.regret_hands else "points"),
    )


def _calibration(bidders: list[BidderResult]) -> Chart:
    chart = Chart(height=3.8)
    with chart.axes() as axes:
        axes.axline((0, 0), slope=1, color="#999999", linewidth=1)
        for index, each in enumerate(bidders):
            known = {
                bid: tricks
                for bid, tricks in each.calibration.items()
                if tricks.high - tricks.low < _WIDEST_INTERVAL
            }
            means = [tricks.mean for tricks in known.values()]
            reaches = [tricks.high - tricks.mean for tricks in known.values()]
            axes.errorbar(list(known), means, reaches, **line_style(index))
        axes.set(xlabel="Bid", ylabel="Tricks taken, on average")
    return chart


def _by_hand_size(bidders: list[BidderResult], figure: str) -> Chart:
    chart = Chart(height=3.8)
    with chart.axes() as axes:
        for index, each in enumerate(bidders):
            groups = each.breakdowns["hand_size"]
            axes.plot(
                list(groups), [found[figure].mean for found in groups.values()], **line_style(index)
            )
            axes.set_xticks(list(groups))
        axes.set(xlabel="Hand size", ylabel=f"{figure.title()} a round")
    return chart
