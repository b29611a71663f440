"""The bench's result as one page."""

from pathlib import Path

from ..reporting.pages import Chart, legend, line_style, render
from . import display
from .results import BenchResult, BidderResult, standing

_WIDEST_INTERVAL = 1.0  # tricks; a bid made too seldom for this says nothing about calibration


def bench_page(result: BenchResult) -> str:
    bidders = standing(result)
    return render(
        Path(__file__).with_name("bench.html"),
        result=result,
        bidders=bidders,
        summary=result.tables(),
        display=display,
        legend=legend([each.name for each in bidders]),
        calibration=_calibration(bidders),
        by_hand_size=_by_hand_size(bidders, "regret" if result.regret_hands else "points"),
    )


def _calibration(bidders: list[BidderResult]) -> Chart:
    chart = Chart(height=3.8)
    with chart.axes() as axes:
        axes.axline((0, 0), slope=1, color="#999999", linewidth=1)
        for index, each in enumerate(bidders):
            known = {b: e for b, e in each.calibration.items() if e.high - e.low < _WIDEST_INTERVAL}
            means = [e.mean for e in known.values()]
            reaches = [e.high - e.mean for e in known.values()]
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
