"""A tournament's result as one page."""

from pathlib import Path
from typing import Any

from ..reporting.charts import Chart, label, legend, line_style
from ..reporting.pages import render
from ..stats import Estimate
from .display import breakdown_tables, gap, position_name, ranked_only
from .result import TournamentResult, standings_table
from .standings import Standing


def report_page(result: TournamentResult) -> str:
    ranked = ranked_only(result)
    head_to_head: dict[tuple[str, str], dict[str, Any]] = {}
    for each in result.differences:
        opposite = Estimate(-each.mean, -each.high, -each.low)
        head_to_head[each.first, each.second] = {"gap": gap(each), "significant": each.significant}
        head_to_head[each.second, each.first] = {"gap": opposite, "significant": each.significant}
    return render(
        Path(__file__).with_name("report.html"),
        result=result,
        ranked=ranked,
        standings=standings_table(result),
        scores=_scores(ranked),
        head_to_head=head_to_head,
        legend=legend([each.name for each in ranked]),
        by_hand_size=_bids_made(ranked, "by_hand_size", "Hand size"),
        by_position=_bids_made(ranked, "by_position", "Bidding position"),
        breakdowns=breakdown_tables(result),
    )


def _scores(ranked: list[Standing]) -> Chart:
    chart = Chart(height=0.8 + 0.3 * len(ranked))
    with chart.axes() as axes:
        for place, each in enumerate(ranked):
            axes.plot(
                [each.low, each.high], [place, place], color="#0072b2", marker="|", markersize=9
            )
            axes.plot(each.mean_score, place, "o", color="#0072b2", markersize=4)
        axes.set_yticks(range(len(ranked)), [label(each.name) for each in ranked])
        axes.set(xlabel="Points a game, with 95% interval", ylim=(len(ranked) - 0.4, -0.6))
    return chart


def _bids_made(ranked: list[Standing], breakdown: str, title: str) -> Chart:
    chart = Chart()
    with chart.axes() as axes:
        for index, each in enumerate(ranked):
            groups = getattr(each, breakdown)
            axes.plot(
                list(groups), [100 * g.hit_rate.mean for g in groups.values()], **line_style(index)
            )
            names = [position_name(key, len(groups)) for key in groups]
            axes.set_xticks(list(groups), names if breakdown == "by_position" else list(groups))
        axes.set(xlabel=title, ylabel="Bids made, %", ylim=(0, 100))
    return chart
