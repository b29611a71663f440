"""A tournament's result as one page."""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import attrs

from ..engine.rules import Rules
from ..errors import unknown
from ..players.names import unused_name
from ..reporting.pages import Chart, legend, line_style, render
from ..reporting.tables import Table
from ..reporting.text import printable_lines, without_folders
from .folders import SetAside
from .overall import EventResult
from .result import Ranking, TournamentResult, breakdown_tables, gap, position_name, ranked_only
from .standings import Standing

R = TypeVar("R", bound=Ranking)

_LONGEST_STEM = 100
_MOST_CHARTED = 8  # entrants, or tables; with more, their charts do not fit one page


def report_page(result: Ranking) -> str:
    """The page for everyone. It holds no path, no source and not the seed."""
    result = _without_paths(result)
    ranked = ranked_only(result)
    head_to_head: dict[tuple[str, str], dict[str, Any]] = {}
    for each in result.differences:
        opposite = gap(each).negated()
        head_to_head[each.first, each.second] = {"gap": gap(each), "significant": each.significant}
        head_to_head[each.second, each.first] = {"gap": opposite, "significant": each.significant}
    return _page("report.html", result, ranked, head_to_head=head_to_head)


def author_page(result: Ranking, name: str) -> str:
    """One entrant's page, with its own faults in full and nobody else's."""
    if name not in page_names(result):
        raise unknown("bot", name, page_names(result))
    own = _without_paths(_only(result, name))
    ranked = ranked_only(result)
    about: dict[str, Any] = {"name": without_folders(name), "entrants": len(ranked)}
    about["history"] = _history_table(result, name)
    return _page(
        "author.html", own, ranked_only(own), log=printable_lines(result.log(name)), **about
    )


def _only(result: R, name: str) -> R:
    """Give `result` with nothing of any entrant but one."""
    result = _with_each_table(result, lambda table: _only(table, name))
    return attrs.evolve(
        result,
        standings=tuple(each for each in result.standings if each.name == name),
        set_aside=tuple(each for each in result.set_aside if each.name == name),
        passed_over=(),
        repeatable=name not in result.unrepeatable,
        unrepeatable={bot: why for bot, why in result.unrepeatable.items() if bot == name},
    )


def _with_each_table(result: R, change: Callable[[TournamentResult], TournamentResult]) -> R:
    """Apply `change` to each table's result, if `result` is an event's."""
    if not isinstance(result, EventResult):
        return result
    return cast(R, attrs.evolve(result, results=tuple(map(change, result.by_rules.values()))))


def page_names(result: Ranking) -> dict[str, str]:
    """Give the name of each author's page, by entrant, the withdrawn and set aside included."""
    names = [each.name for each in result.standings] + [each.name for each in result.set_aside]
    stems = {name: re.sub(r"[^\w#-]+", "_", name)[:_LONGEST_STEM] for name in names}
    uses = Counter(stem.casefold() for stem in stems.values())  # as some file systems compare them
    pages = {}
    for name, stem in stems.items():
        if uses[stem.casefold()] > 1:
            stem += "-" + hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
        pages[name] = f"report-{stem}.html"
    return pages


def _history_table(result: Ranking, name: str) -> Table:
    rows = []
    for number, earlier in enumerate(result.earlier, 1):
        for place in earlier.places:
            if place.name == name:
                rank = f"{place.rank} of {len(earlier.places)}"
                score = format(place.mean_score, result.score_format)
                rows.append([str(number), rank, score, f"{place.win_rate:.1%}"])
    headings = ["League round", "Rank", f"Score a {result.SCORE_UNIT}", "Wins"]
    return Table(title="Earlier rounds", headings=headings, rows=rows)


def _page(template: str, result: Ranking, ranked: list[Standing], **more: Any) -> str:
    return render(
        Path(__file__).with_name(template),
        result=result,
        ranked=ranked,
        are_few=len(ranked) <= _MOST_CHARTED,
        standings=result.standings_table(shows_seed=False),
        bars=_bars(ranked, result.rank_by, result.score_format),
        **_breakdowns(result),
        **more,
    )


def _breakdowns(result: Ranking) -> dict[str, Any]:
    """Give what `figures.html` shows: an event's standings by table, and each table's rounds."""
    if not isinstance(result, EventResult):
        assert isinstance(result, TournamentResult)
        return {"by_table": None, "by_kind_of_round": [_by_kind_of_round(result, "")]}
    tables = list(result.by_rules.values())
    in_full = tables if len(tables) <= _MOST_CHARTED else []
    return {
        "by_table": result.tables_by_rules(),
        "by_kind_of_round": [_by_kind_of_round(table, f": {table.rules}") for table in in_full],
    }


def _by_kind_of_round(result: TournamentResult, heading_suffix: str) -> dict[str, Any]:
    ranked = ranked_only(result)
    are_few = len(ranked) <= _MOST_CHARTED
    return {
        "heading_suffix": heading_suffix,
        "ranked": ranked,
        "are_few": are_few,
        "legend": legend([each.name for each in ranked]),
        "by_hand_size": are_few and _bids_made(ranked, result.rules, "by_hand_size", "Hand size"),
        "by_position": are_few
        and _bids_made(ranked, result.rules, "by_position", "Bidding position"),
        "breakdowns": breakdown_tables(result),
    }


def _without_paths(result: R) -> R:
    """Take the folders out of the bots' names. An unnamed bot goes by its spec, path and all."""
    names: dict[str, str] = {}
    for name in result.names:
        names[name] = unused_name(without_folders(name), names.values())
    result = _with_each_table(result, lambda table: _without_paths(table))
    return attrs.evolve(
        result,
        standings=tuple(attrs.evolve(each, name=names[each.name]) for each in result.standings),
        differences=tuple(
            attrs.evolve(each, first=names[each.first], second=names[each.second])
            for each in result.differences
        ),
        unrepeatable={names[name]: why for name, why in result.unrepeatable.items()},
        field=tuple(names[name] for name in result.field),
        set_aside=tuple(
            SetAside(each.name, without_folders(each.reason)) for each in result.set_aside
        ),
    )


def _bars(ranked: list[Standing], rank_by: str, score_format: str) -> list[dict[str, Any]]:
    """Each interval and its mean, as percentages of the width that all of them span."""
    spans = [
        (each.win_low, each.win_rate, each.win_high)
        if rank_by == "wins"
        else (each.low, each.mean_score, each.high)
        for each in ranked
    ]
    finite = [value for span in spans for value in span if math.isfinite(value)]
    least = min(finite, default=0)
    most = max(finite, default=0)
    return [
        {
            "name": each.name,
            "text": format(span[1], ".1%" if rank_by == "wins" else score_format),
            "span": [100 * min(max((value - least) / (most - least or 1), 0), 1) for value in span],
        }
        for each, span in zip(ranked, spans, strict=True)
    ]


def _bids_made(ranked: list[Standing], rules: Rules, breakdown: str, title: str) -> Chart:
    chart = Chart()
    with chart.axes() as axes:
        for index, each in enumerate(ranked):
            groups = getattr(each, breakdown)
            axes.plot(
                list(groups), [100 * g.hit_rate.mean for g in groups.values()], **line_style(index)
            )
            is_by_position = breakdown == "by_position"
            names = [position_name(key, rules) if is_by_position else key for key in groups]
            axes.set_xticks(list(groups), names)
        axes.set(xlabel=title, ylabel="Bids made, %", ylim=(0, 100))
    return chart
