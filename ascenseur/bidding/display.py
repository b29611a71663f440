"""The tables that go with the bench's summary."""

from ..reporting.tables import Table, csv_text
from ..stats import Estimate
from .results import (
    FIGURE_HEADINGS,
    FIGURES,
    BenchResult,
    BidderResult,
    figure_cells,
    standing,
)


def behind_table(result: BenchResult) -> Table:
    best, *others = standing(result)
    return Table(
        title=f"Points a round behind {best.name}, paired by hand",
        headings=["Bidder", "Behind"],
        rows=[[each.name, f"{each.behind:.2f}"] for each in others],
    )


def pairs_table(result: BenchResult) -> Table:
    return Table(
        title="Every pair, in points a round",
        headings=["Bidder", "Over", "Difference"],
        rows=[
            [g.first, g.second, f"{Estimate(g.mean, g.low, g.high):+.2f}"]
            for g in result.differences
        ],
        text_columns=2,
    )


def breakdown_table(bidder: BidderResult) -> Table:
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
    return Table(
        title=f"The costliest hands of {bidder.name}",
        headings=["Position", "Bid", "Better", "Lost that round"],
        rows=[
            [each.hand, str(each.bid), str(each.better_bid), f"{each.points_lost:.1f}"]
            for each in bidder.costliest[:most]
        ],
    )


def bench_csv(result: BenchResult) -> str:
    """A row for each bidder overall, and one for each group of each breakdown."""
    figures = [name + end for name in FIGURES for end in ("", "_low", "_high")]
    rows: list[list[object]] = []
    for each in result.bidders:
        if each.error:
            rows.append([each.name, "all", "all", *[None] * len(figures), each.error])
            continue
        for by, groups in ({"all": {"all": each.intervals}} | each.breakdowns).items():
            for group, found in groups.items():
                numbers = (n for e in found.values() for n in (e.mean, e.low, e.high))
                rows.append([each.name, by, group, *numbers, None])
    return csv_text(["bidder", "by", "group", *figures, "error"], rows)
