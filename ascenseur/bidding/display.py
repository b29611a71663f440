"""The bench's result as tables."""

from ..tournament.tables import Table, csv_text
from .results import FIGURES, BenchResult, BidderResult, Figures

_HEADINGS = ["Points", "Bids made", "Bias", "Mean error", "Regret"]
_FORMATS = [".2f", ".1%", "+.2f", ".2f", ".2f"]


def standing(result: BenchResult) -> list[BidderResult]:
    return [each for each in result.bidders if not each.error]


def _cells(figures: Figures) -> list[str]:
    return [format(figures[name], spec) for name, spec in zip(FIGURES, _FORMATS, strict=True)]


def summary_table(result: BenchResult) -> Table:
    notes = [
        f"Field {result.field}, cards played by {result.players[0]}. A round, with 95% intervals."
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
                f"{each.name}: {each.rounded:,} answers rounded, "
                f"{each.redirected:,} moved to a legal bid."
            )
    return Table(
        title=f"{result.rounds:,} rounds: {' / '.join(map(str, result.rules))}; seed {result.seed}",
        headings=["Bidder", *_HEADINGS],
        rows=[[each.name, *_cells(each.intervals)] for each in standing(result)],
        notes=notes,
    )


def behind_table(result: BenchResult) -> Table:
    best, *others = standing(result)
    return Table(
        title=f"Points a round behind {best.name}, paired by hand",
        headings=["Bidder", "Behind"],
        rows=[[each.name, f"{each.behind:.2f}"] for each in others],
    )


def matrix_table(result: BenchResult) -> Table:
    return Table(
        title="Points a round, by who plays the cards",
        headings=["Bidder", *result.players],
        rows=[[b.name, *(f"{e:.2f}" for e in b.by_player.values())] for b in standing(result)],
    )


def breakdown_table(bidder: BidderResult) -> Table:
    return Table(
        title=f"{bidder.name}, by circumstance",
        headings=["", *_HEADINGS],
        rows=[
            [
                group if isinstance(group, str) else f"{by.replace('_', ' ')} {group}",
                *_cells(figures),
            ]
            for by, groups in bidder.breakdowns.items()
            for group, figures in groups.items()
        ],
    )


def costliest_table(bidder: BidderResult, most: int | None = None) -> Table:
    return Table(
        title=f"The costliest hands of {bidder.name}",
        headings=["Position", "Bid", "Better", "Lost"],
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
